import type { ReactNode } from 'react';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { call } from '../api/call.ts';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ChatParams } from './useTimeline.ts';

export function InterruptionPanel({ chat }: { chat: ChatParams }): ReactNode {
  const { busy, problem, run } = useAction();
  return (
    <section id="card-interruption" className="panel waiting stack" aria-label="Interruption">
      <Status tone="waiting">Interrupted</Status>
      <p>
        Hallvi quit, or lost contact with the server, with work unfinished. <strong>Continue</strong> collects the
        result of a command that had started, without running it again, and carries on. <strong>Stop</strong> ends that
        command and drops what is queued.
      </p>
      <Problem text={problem} />
      <div className="row">
        <button
          type="button"
          className="button primary"
          disabled={busy}
          onClick={() => run(() => call(conversationRoutes.continue, chat))}
        >
          Continue
        </button>
        <button
          type="button"
          className="button"
          disabled={busy}
          onClick={() => run(() => call(conversationRoutes.stop, chat))}
        >
          Stop
        </button>
      </div>
    </section>
  );
}
