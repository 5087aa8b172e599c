import { type ReactNode, useState } from 'react';
import type { HandoffDecision, HandoffItem } from '../../controller/contract/handoffs.ts';
import { handoffRoutes } from '../../controller/contract/routes/handoffs.ts';
import { call } from '../api/call.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { ExactText } from '../components/ExactText.tsx';
import { Moment } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import { Progress } from './Progress.tsx';

export function HandoffCard({ handoff }: { handoff: HandoffItem }): ReactNode {
  const { title, criteria, text, claim, decision, delivery, sending, need, createdAt } = handoff;
  const status = need === 'stopped' ? 'Yours to judge' : need ? 'Needs you' : 'Open';
  return (
    <section className="handoff panel stack" aria-label={title}>
      <header className="row">
        <h2 className="grow">{title}</h2>
        <span className="soft small">
          <Moment at={createdAt} />
        </span>
        {!decision && <Status tone={need ? 'waiting' : 'unknown'}>{status}</Status>}
        {decision?.verdict === 'accepted' && <Status tone="good">You accepted it</Status>}
        {decision?.verdict === 'rejected' && <Status tone="bad">You rejected it</Status>}
        {decision?.verdict === 'closed' && <Status tone="unknown">You closed it</Status>}
      </header>
      <dl className="facts">
        <Progress handoff={handoff} />
        <dt>Accept when</dt>
        <dd>
          <ol>
            {criteria.map((criterion, at) => (
              <li key={at}>{criterion}</li>
            ))}
          </ol>
        </dd>
        {claim && (
          <>
            <dt>The agent claims</dt>
            <dd>
              <blockquote>{claim.text}</blockquote>
              <p className="soft small">
                Said <Moment at={claim.at} />. Hallvi has not checked it.
              </p>
            </dd>
          </>
        )}
        {decision && (
          <>
            <dt>Decided</dt>
            <dd>
              <Moment at={decision.at} />
              {decision.note && `: ${decision.note}`}
            </dd>
          </>
        )}
      </dl>
      <div className="handoff-text row">
        <details className="grow" open={delivery === 'by-hand' && !decision}>
          <summary>The text of the handoff</summary>
          <pre>
            <ExactText text={text} />
          </pre>
        </details>
        <CopyButton label="Copy text" text={text} />
      </div>
      {!decision && !sending && <Decide handoff={handoff} />}
    </section>
  );
}

/** Not a form, so that Enter in the note decides nothing. */
function Decide({ handoff: { id, applicationId } }: { handoff: HandoffItem }): ReactNode {
  const [note, setNote] = useState('');
  const { busy, problem, run } = useAction();
  const decide = (verdict: HandoffDecision['verdict']) => () =>
    run(() => call(handoffRoutes.decide, { applicationId, handoffId: id, body: { verdict, note } }));
  return (
    <>
      <Problem text={problem} />
      <div className="row">
        <button type="button" className="button" disabled={busy} onClick={decide('accepted')}>
          Accept
        </button>
        <button type="button" className="button" disabled={busy} onClick={decide('rejected')}>
          Reject
        </button>
        <button type="button" className="button quiet" disabled={busy} onClick={decide('closed')}>
          Close without a verdict
        </button>
        <input
          className="grow"
          aria-label="Note"
          placeholder="What you checked, or what is wrong"
          maxLength={2_000}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
      </div>
    </>
  );
}
