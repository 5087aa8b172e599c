import type { ReactNode } from 'react';
import type { AgentActivity, HandoffDelivery, HandoffItem } from '../../controller/contract/handoffs.ts';
import { handoffRoutes } from '../../controller/contract/routes/handoffs.ts';
import { call } from '../api/call.ts';
import { ExactText } from '../components/ExactText.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';

// None is green: that the text arrived, or that the agent stopped, says nothing of the fix.
const deliveries: Record<HandoffDelivery, [Tone, string]> = {
  'by-hand': ['waiting', 'Copy the text to a coding agent'],
  'not-sent': ['bad', 'Not sent'],
  unknown: ['unknown', 'Unknown'],
  submitted: ['unknown', 'The Hub took it'],
  queued: ['unknown', 'In the agent’s queue'],
  delivered: ['unknown', 'Reached the agent'],
};

const activities: Record<AgentActivity, [Tone, string]> = {
  working: ['busy', 'Working'],
  asking: ['waiting', 'Waits for your approval in HAPI'],
  idle: ['unknown', 'Idle'],
  ended: ['unknown', 'Its session has ended'],
  gone: ['unknown', 'Its session is no longer on the Hub'],
};

/** Rows of a `.facts` list: where a handoff went, how far it got, and what the agent was last seen doing. */
export function Progress({ handoff }: { handoff: HandoffItem }): ReactNode {
  const { recipient, delivery, problem, sending, sessionId, decision } = handoff;
  const [tone, words] = sending ? (['busy', 'Sending'] as const) : deliveries[delivery];
  if (decision && !recipient) return null;
  return (
    <>
      {recipient && (
        <>
          <dt>To</dt>
          <dd>
            <ExactText text={`${recipient.agent} on ${recipient.machineName}, in ${recipient.folder}`} />{' '}
            {sessionId && (
              <a
                href={`${recipient.hubUrl}/sessions/${encodeURIComponent(sessionId)}`}
                target="_blank"
                rel="noreferrer"
              >
                Open in HAPI
              </a>
            )}
          </dd>
        </>
      )}
      <dt>Delivery</dt>
      <dd>
        <Status tone={tone}>{words}</Status>
        {problem && !sending && <p className="soft">{problem}</p>}
      </dd>
      {sessionId && !decision && !sending && <Activity handoff={handoff} />}
    </>
  );
}

function Activity({ handoff: { id, applicationId, sighting } }: { handoff: HandoffItem }): ReactNode {
  const { busy, problem, run } = useAction();
  const [tone, words] = sighting?.activity ? activities[sighting.activity] : (['unknown', 'Unknown'] as const);
  return (
    <>
      <dt>Activity</dt>
      <dd>
        <div className="row">
          <Status tone={tone}>{words}</Status>
          {sighting && (
            <span className="soft small">
              <Age at={sighting.at} />
            </span>
          )}
          <button
            type="button"
            className="button quiet small"
            disabled={busy}
            onClick={() => run(() => call(handoffRoutes.checkNow, { applicationId, handoffId: id }))}
          >
            Check now
          </button>
        </div>
        <Problem text={problem ?? sighting?.problem} />
      </dd>
    </>
  );
}
