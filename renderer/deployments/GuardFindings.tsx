import type { ReactNode } from 'react';
import type { GuardReport } from '../../controller/contract/guard.ts';
import { describeEvidence } from '../../controller/contract/guard-evidence.ts';
import { useSend } from '../api/useSend.ts';
import { Moment } from '../components/Moment.tsx';
import { Output } from '../components/Output.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

const statuses: Record<GuardReport['status'], [Tone, string]> = {
  watching: ['busy', 'Under guard'],
  passed: ['unknown', 'No regression found'],
  regressed: ['bad', 'Regression'],
  'rolled-back': ['bad', 'Rolled back'],
  'rollback-failed': ['bad', 'Rollback failed'],
  ended: ['unknown', 'No verdict'],
};

export const guardStatus = ({ status, tooFewRequests }: GuardReport): [Tone, string] =>
  tooFewRequests ? ['unknown', 'Too few requests to judge'] : statuses[status];

/** `canHandOff` is for the latest regression, the only one that can be handed to a coding agent. */
export function GuardFindings({
  application,
  guard,
  canHandOff,
}: ApplicationProps & { guard: GuardReport; canHandOff?: boolean }): ReactNode {
  const { status, summary, at, evidence } = guard;
  const [tone, word] = guardStatus(guard);
  const send = useSend(application);
  const { busy, problem, run } = useAction();
  return (
    <div className="stack">
      <div className="row">
        <Status tone={tone}>{word}</Status>
        <span className="grow soft small">
          {status === 'watching' ? 'until' : 'at'} <Moment at={at} />
        </span>
        {evidence && canHandOff && (
          <button
            type="button"
            className="button small"
            disabled={busy}
            onClick={() => run(() => send('hand_off_regression', {}))}
          >
            Hand off to a coding agent
          </button>
        )}
      </div>
      <Problem text={problem} />
      {status !== 'watching' && <p>{summary}</p>}
      {evidence && <pre>{describeEvidence(evidence).join('\n')}</pre>}
      {evidence?.log && <Output text={evidence.log} />}
    </div>
  );
}
