import { type ReactNode, useMemo, useState } from 'react';
import { useLocation } from 'wouter';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { call } from '../api/call.ts';
import { awaitApproval } from '../api/requested.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { describeMode } from '../conversation/ModeButton.tsx';
import type { CommandEntry } from './entries.ts';

/** Sends a command to an application's conversation, and leaves what is unsent there alone. */
export function CommandDialog({ command, onClose }: { command: CommandEntry; onClose(): void }): ReactNode {
  const { title, help, application } = command;
  const [, navigate] = useLocation();
  const [rest, setRest] = useState('');
  const message = `${title} ${rest}`.trim();
  // One key for one text, so that sending again after a lost answer cannot do the work twice.
  const body = useMemo(() => ({ message, requestKey: crypto.randomUUID() }), [message]);

  async function send(): Promise<void> {
    awaitApproval(body.requestKey);
    await call(conversationRoutes.send, { applicationId: application.id, chatId: application.mainChatId, body });
    onClose();
    navigate(`/applications/${application.id}`);
  }

  return (
    <Dialog title={`${title} on ${application.name}`} onClose={onClose}>
      <p>{help}</p>
      <Form submit="Send" onSubmit={send} onCancel={onClose}>
        <Field
          label={`After ${title}`}
          hint={`Leave it empty if the command needs nothing more. The mode is ${describeMode(application)}.`}
          value={rest}
          onChange={setRest}
          // The Enter that chose the command may still be held down.
          onKeyDown={(event) => event.repeat && event.key === 'Enter' && event.preventDefault()}
        />
      </Form>
    </Dialog>
  );
}
