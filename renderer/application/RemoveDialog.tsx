import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { call } from '../api/call.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function RemoveDialog({ application, onClose }: ApplicationProps & { onClose(): void }): ReactNode {
  const { id, name, conversations, sampleCommand } = application;
  const [, navigate] = useLocation();
  const [typed, setTyped] = useState('');
  const stopping = useAction();
  const unfinished = conversations.filter(({ status }) => status !== 'idle');
  const stop = () =>
    Promise.all(unfinished.map((chat) => call(conversationRoutes.stop, { applicationId: id, chatId: chat.id })));
  // A page shows a run of spaces as one, so that is how the owner will type it.
  const asRead = (text: string) => text.normalize().replace(/\s+/g, ' ').trim();

  return (
    <Dialog title={`Remove ${name}`} onClose={onClose}>
      {isPreview(application) && (
        <p className="panel waiting">
          This leaves the preview on its server, and it no longer ends by itself. While that server can be reached,
          choose End preview instead.
        </p>
      )}
      <p>
        Hallvi forgets this application: its conversations, records, variables and secrets. That cannot be undone. If it
        has backups, copy their password from the Backups screen first.
      </p>
      <p>
        <strong>Its history stays on this computer.</strong> The ledger deletes nothing, so it keeps a summary of each
        request, command and record, with secrets hidden. Export it from History first if you want it at hand.
      </p>
      {sampleCommand ? (
        <p>The guestbook is stopped, and its files are deleted.</p>
      ) : (
        <p>
          <strong>The server is left alone.</strong> Unless you tear it down first, whatever runs there keeps running,
          scheduled jobs and alerts included, and its data stays. A public domain stays public, and a rented server goes
          on being billed. Home then lists them, and offers to take them down.
        </p>
      )}
      <Form
        submit="Remove application"
        danger
        disabled={asRead(typed) !== asRead(name) || unfinished.length > 0}
        onSubmit={() =>
          call(applicationRoutes.remove, { applicationId: id }).then(() => navigate('/', { replace: true }))
        }
        onCancel={onClose}
      >
        <Field label={`Type “${name}” to confirm`} value={typed} onChange={setTyped} />
        {unfinished.length > 0 && (
          <div className="panel waiting row">
            <p className="grow">It has unfinished work, which has to end first.</p>
            <button type="button" className="button" disabled={stopping.busy} onClick={() => stopping.run(stop)}>
              Stop the work
            </button>
          </div>
        )}
        <Problem text={stopping.problem} />
      </Form>
    </Dialog>
  );
}
