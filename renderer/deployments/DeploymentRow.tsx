import '../conversation/calls.css';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { downtimeLabels } from '../../controller/contract/downtime.ts';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import type { DeploymentItem, DeploymentStep } from '../../controller/contract/releases.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { duration } from '../../controller/contract/time.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Elapsed } from '../components/Elapsed.tsx';
import { Explanation } from '../components/Explanation.tsx';
import { Moment } from '../components/Moment.tsx';
import { Output } from '../components/Output.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { GuardFindings, guardStatus } from './GuardFindings.tsx';

const statuses: Record<DeploymentItem['status'], [Tone, string]> = {
  running: ['busy', 'Under way'],
  live: ['unknown', 'Replaced'],
  failed: ['bad', 'Failed'],
  stopped: ['unknown', 'Stopped'],
  interrupted: ['waiting', 'Interrupted'],
  unknown: ['unknown', 'Cut off'],
};

/** That a deployment is the current one does not say that it is serving. */
function currentStatus({ downtimes: [downtime], troubles, condition }: OwnerApplication): [Tone, string] {
  if (downtime) return ['unknown', downtimeLabels[downtime.kind]];
  const outage = troubles.find(({ kind }) => kind === 'outage');
  if (outage) return [outage.tone, 'Failing'];
  return condition.tone === 'live' ? ['good', 'Live'] : ['unknown', 'Current'];
}

const verbs = { deploy: 'Release', rollback: 'Back to', restart: 'Restart of' };

interface RowProps extends ApplicationProps {
  deployment: DeploymentItem;
  onRollBack: (() => void) | undefined;
}

export function DeploymentRow(props: RowProps): ReactNode {
  const { kind, release, commit, subject, status, current, startedAt, finishedAt, refused, byGuard, guard } =
    props.deployment;
  const [open, setOpen] = useState(status === 'running');
  const [tone, word]: [Tone, string] = guard?.evidence
    ? guardStatus(guard)
    : current
      ? currentStatus(props.application)
      : statuses[status];
  return (
    <details className="call deployment" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <ChevronRight size={14} aria-hidden />
        <strong>{refused ? 'Automatic' : `${verbs[kind]} ${release}`}</strong>
        <code className="soft">{commit.slice(0, 7)}</code>
        <span className="grow clip">{byGuard ? 'Rolled back by the server' : subject}</span>
        <span className="soft small">
          <Moment at={startedAt} />
        </span>
        {status !== 'interrupted' && !refused && !byGuard && <Elapsed from={startedAt} to={finishedAt} />}
        <Status tone={tone}>{word}</Status>
      </summary>
      {open && <DeploymentBody {...props} />}
    </details>
  );
}

function DeploymentBody({ application, deployment, onRollBack }: RowProps): ReactNode {
  const { id, mainChatId } = application;
  const running = deployment.status === 'running';
  const stopping = useAction();
  const { answer, problem } = useRead(releaseRoutes.deployment, { applicationId: id, deploymentId: deployment.id });
  const summary = answer?.summary ?? '';
  const ending = deployment.refused ? summary : (summary.split('\n')[0] ?? '');
  const stop = () => stopping.run(() => call(conversationRoutes.stop, { applicationId: id, chatId: mainChatId }));
  return (
    <div className="stack">
      <Problem text={problem ?? stopping.problem} />
      {running && summary && <p className="panel waiting">{summary}</p>}
      <ol className="deployment-steps">
        {answer?.steps.map((step, at) => (
          <Step key={at} step={step} running={running} />
        ))}
      </ol>
      {deployment.guard && <GuardFindings application={application} guard={deployment.guard} />}
      <div className="row">
        <Explanation text={running ? '' : ending} className="grow soft" />
        {running && (
          <button type="button" className="button small" disabled={stopping.busy} onClick={stop}>
            Stop
          </button>
        )}
        {onRollBack && (
          <button type="button" className="button small" onClick={onRollBack}>
            Roll back to release {deployment.release}
          </button>
        )}
      </div>
    </div>
  );
}

function Step({
  step: { name, status, seconds, output },
  running,
}: {
  step: DeploymentStep;
  running: boolean;
}): ReactNode {
  const tones: Record<typeof status, Tone> = {
    done: 'good',
    failed: 'bad',
    stopped: 'unknown',
    open: running ? 'busy' : 'unknown',
  };
  const time = seconds === null ? '' : seconds === 0 ? 'under 1 s' : duration(seconds * 1_000).replace('.0', '');
  const heading = (
    <>
      <Status tone={tones[status]}>{name}</Status>
      <span className="soft small">
        {status === 'failed' || status === 'stopped' ? `${status} after ${time}` : time}
      </span>
    </>
  );
  if (!output) return <li className="row">{heading}</li>;
  return (
    <li>
      <details open={status !== 'done'}>
        <summary className="row">
          {heading}
          <ChevronRight size={12} aria-hidden />
        </summary>
        <Output text={output} />
      </details>
    </li>
  );
}
