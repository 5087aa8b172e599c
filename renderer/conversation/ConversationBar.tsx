import { Archive, ChevronDown, MessageSquarePlus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { pagePath } from '../../controller/contract/addresses.ts';
import type { ConversationItem } from '../../controller/contract/owner.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { call } from '../api/call.ts';
import { readOverview } from '../api/overview.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Menu, MenuItem } from '../components/Menu.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import type { ConversationProps } from './Conversation.tsx';

const titleOf = ({ kind, title }: ConversationItem) => (kind === 'main' ? 'Main conversation' : title);

/** Moves between an application's conversations, and starts and archives side ones. */
export function ConversationBar({ application, conversation }: ConversationProps): ReactNode {
  const [, navigate] = useLocation();
  const [asking, setAsking] = useState(false);
  const { problem, run } = useAction();
  const open = (chatId: string) => navigate(pagePath(application.id, chatId));
  const listed = application.conversations.toSorted((a, b) => Number(!!a.archivedAt) - Number(!!b.archivedAt));

  async function archive(): Promise<void> {
    await call(conversationRoutes.archive, { applicationId: application.id, chatId: conversation.id });
    open(application.mainChatId);
  }

  const picker = (
    <button type="button" className="button quiet small">
      <span className="clip">{titleOf(conversation)}</span>
      <ChevronDown size={12} aria-hidden />
    </button>
  );
  return (
    <>
      <div className="conversation-bar row">
        <Menu button={picker}>
          {listed.map((each) => (
            <MenuItem key={each.id} chosen={each.id === conversation.id} onSelect={() => open(each.id)}>
              <span className="grow clip">{titleOf(each)}</span>
              {each.status === 'interrupted' && <Status tone="waiting">Interrupted</Status>}
              {each.archivedAt && <span className="soft small">Archived</span>}
            </MenuItem>
          ))}
        </Menu>
        <span className="grow" />
        {conversation.kind === 'side' && !conversation.archivedAt && (
          <button type="button" className="button quiet small" onClick={() => run(archive)}>
            <Archive size={13} aria-hidden />
            Archive
          </button>
        )}
        <button type="button" className="button quiet small" onClick={() => setAsking(true)}>
          <MessageSquarePlus size={13} aria-hidden />
          New side conversation
        </button>
      </div>
      <Problem text={problem} />
      {asking && <AskAside application={application} onOpen={open} onClose={() => setAsking(false)} />}
    </>
  );
}

interface AskAsideProps extends ApplicationProps {
  onOpen(chatId: string): void;
  onClose(): void;
}

function AskAside({ application, onOpen, onClose }: AskAsideProps): ReactNode {
  const [message, setMessage] = useState('');
  async function ask(): Promise<void> {
    const first = { message, requestKey: crypto.randomUUID() };
    const { id } = await call(conversationRoutes.startSide, { applicationId: application.id, body: first });
    await readOverview();
    onClose();
    onOpen(id);
  }
  return (
    <Dialog title="New side conversation" onClose={onClose}>
      <p className="soft">
        Ask Pi without waiting for the main conversation. Here it can only read, so it runs no command and never asks
        for approval.
      </p>
      <Form submit="Ask" onSubmit={ask} onCancel={onClose}>
        <Field label="Question" required spellCheck value={message} onChange={setMessage} />
      </Form>
    </Dialog>
  );
}
