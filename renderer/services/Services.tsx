import { type ReactNode, useState } from 'react';
import type { ServiceItem } from '../../controller/contract/releases.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { useRead } from '../api/useRead.ts';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useCommand } from '../conversation/useCommand.tsx';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { ScaleDialog } from './ScaleDialog.tsx';
import { ServiceRow } from './ServiceRow.tsx';

const readEveryMs = 10_000;
const readUnkeptEveryMs = 120_000;

/** The containers of the running release. */
export function Services({ application }: ApplicationProps): ReactNode {
  const { id, downtimes } = application;
  const { submit, progress } = useCommand(application);
  const [scaling, setScaling] = useState<ServiceItem | null>(null);
  // A container can end at any time, and nothing tells Hallvi.
  const { answer, problem, readAgain } = useRead(
    releaseRoutes.services,
    { applicationId: id },
    { everyMs: readEveryMs },
  );

  const unkept = useRead(releaseRoutes.unkeptData, { applicationId: id }, { everyMs: readUnkeptEveryMs });
  const checkAgain = () => {
    readAgain();
    unkept.readAgain();
  };

  const failure = problem ?? answer?.problem ?? null;
  const isStopped = downtimes.some(({ kind }) => kind === 'down');
  const canScale = ({ role, state }: ServiceItem) =>
    (role === 'web' || role === 'process') && state !== 'unknown' && !isStopped && !failure && !isPreview(application);

  return (
    <section className="stack" aria-label="Services">
      <header className="row wraps">
        <h2 className="grow">Services</h2>
        {answer?.observedAt && (
          <span className="soft small">
            Seen on the server <Age at={answer.observedAt} />
          </span>
        )}
        <button type="button" className="button small" onClick={checkAgain}>
          Check again
        </button>
      </header>
      <Problem
        text={failure ?? (unkept.problem && `Hallvi could not look for data outside the volumes. ${unkept.problem}`)}
      />
      {progress}
      {scaling && (
        <ScaleDialog
          service={scaling}
          onScale={(replicas) => submit('scale', { replicas })}
          onClose={() => setScaling(null)}
        />
      )}
      {!answer && !failure && <Status tone="busy">Checking the server</Status>}
      {answer?.services.length === 0 && !failure && <p className="soft">No release is running.</p>}
      {answer && answer.services.length > 0 && (
        <ul className="list">
          {answer.services.map((service) => (
            <ServiceRow
              key={service.name}
              service={service}
              stale={failure !== null}
              isStopped={isStopped}
              onScale={canScale(service) ? () => setScaling(service) : undefined}
              unkept={unkept.problem ? undefined : unkept.answer?.unkept.filter((it) => it.service === service.name)}
            />
          ))}
        </ul>
      )}
    </section>
  );
}
