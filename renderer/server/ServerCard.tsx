import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { serverRoutes } from '../../controller/contract/routes/servers.ts';
import { isIdleRental, type ServerItem, type ServerUsage } from '../../controller/contract/servers.ts';
import { call } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { ConditionStatus, Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import { priced } from './LeftCosts.tsx';
import { Meters } from './Meters.tsx';
import { DeleteServerDialog, EditServerDialog, ForgetServerDialog } from './ServerDialogs.tsx';

const readEveryMs = 30_000;

type Task = 'Edit' | 'Forget' | 'Delete';

/** `primary` is the first server of its cluster, if it is in one. */
export function ServerCard({ server, primary }: { server: ServerItem; primary: ServerItem | undefined }): ReactNode {
  const { id, name, label, host, privateAddress, costs } = server;
  const { answer, problem, readAgain } = useRead(
    serverRoutes.usage,
    { serverId: id },
    { everyMs: readEveryMs, dependsOn: host },
  );
  const usage = problem ? null : answer;
  const signIn = useAction();
  const signInAgain = () => signIn.run(() => call(serverRoutes.check, { body: host }).finally(readAgain));
  const [open, setOpen] = useState<Task | null>(null);
  const applications = useOverview().applications.filter((each) => server.applications.some((it) => it.id === each.id));
  const isIdle = server.applications.length === 0 && !primary?.applications.length;
  const title = name ?? label;
  const button = (task: Task) => (
    <button type="button" className="button quiet small" aria-label={`${task} ${title}`} onClick={() => setOpen(task)}>
      {task}…
    </button>
  );
  const dialog = { server, onClose: () => setOpen(null) };
  return (
    <li className="server stack" aria-label={title}>
      <div className="row wraps">
        <div className="grow">
          <h2>{title}</h2>
          <p className="soft small">
            {[name && label, privateAddress && `Private address ${privateAddress}`].filter(Boolean).join(' · ')}
          </p>
        </div>
        {isIdleRental(server) && <Status tone="warning">Still billed</Status>}
        {!problem && <Answering usage={usage} />}
        {usage?.failure?.refused && (
          <button type="button" className="button small" disabled={signIn.busy} onClick={signInAgain}>
            Try again
          </button>
        )}
        {button('Edit')}
        {isIdle && button('Forget')}
        {isIdle && host.kind === 'ssh' && host.serverId && button('Delete')}
      </div>
      <Problem text={problem ?? usage?.failure?.message} />
      {!problem && !usage?.failure && <Meters usage={usage} />}
      <dl className="facts">
        <dt>Applications</dt>
        {applications.length === 0 && <dd>{isIdle ? 'No application' : 'Replicas of its cluster’s, once scaled'}</dd>}
        {applications.map((application) => (
          <dd key={application.id} className="server-application row">
            <Link href={`/applications/${application.id}/overview`}>{application.name}</Link>
            {(usage?.failure || (usage?.dockerAnswers === false && application.release)) &&
            application.condition.tone === 'live' ? (
              <Status tone="unknown">Not known now</Status>
            ) : (
              <ConditionStatus condition={application.condition} />
            )}
          </dd>
        ))}
        {host.kind === 'ssh' && (
          <>
            <dt>Cluster</dt>
            <dd>
              <ClusterRole server={server} primary={primary} />
            </dd>
            <dt>Cost</dt>
            {costs.length === 0 && <dd className="soft">Not known, since Hallvi did not rent it</dd>}
            {costs.map((cost) => (
              <dd key={cost.resource}>{priced(cost)}</dd>
            ))}
          </>
        )}
      </dl>
      {open === 'Edit' && <EditServerDialog {...dialog} />}
      {open === 'Forget' && <ForgetServerDialog {...dialog} />}
      {open === 'Delete' && <DeleteServerDialog {...dialog} />}
    </li>
  );
}

function Answering({ usage }: { usage: ServerUsage | null }): ReactNode {
  if (!usage) return <Status tone="busy">Checking</Status>;
  const [tone, word] = statusOf(usage);
  return (
    <span className="condition row">
      <Status tone={tone}>{word}</Status>
      {/* A refusal may be one that Hallvi remembers. */}
      {!usage.failure?.refused && (
        <span className="soft small">
          <Age at={usage.observedAt} />
        </span>
      )}
    </span>
  );
}

function statusOf({ failure, dockerAnswers, disk }: ServerUsage): [Tone, string] {
  if (failure) return failure.refused ? ['warning', 'Cannot sign in'] : ['bad', 'No answer'];
  if (dockerAnswers === false) return ['bad', 'Docker does not answer'];
  if (!disk) return ['warning', 'Its disk cannot be read'];
  return disk.status === 'failed' ? ['bad', 'Its disk is full'] : ['good', 'Answers'];
}

function ClusterRole({ server, primary }: { server: ServerItem; primary: ServerItem | undefined }): ReactNode {
  const [application] = (primary ?? server).applications;
  const role =
    primary === server ? 'First server of its cluster' : `In the cluster of ${primary?.name ?? primary?.label}`;
  return (
    <>
      {primary ? role : 'None'}
      {application && ' · '}
      {application && (
        <Link href={`/applications/${application.id}/settings/server`}>
          {primary ? 'See the cluster' : 'Start one'}
        </Link>
      )}
    </>
  );
}
