import { type ReactNode, useState } from 'react';
import { autoDeployRoutes } from '../../controller/contract/routes/auto-deploy.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import { HowToDeployForm } from './HowToDeployForm.tsx';

/** Which branch is deployed, and whether by itself. */
export function BranchControls({ applicationId }: { applicationId: string }): ReactNode {
  const reading = useRead(autoDeployRoutes.read, { applicationId });
  const { busy, problem, run } = useAction();
  const [changing, setChanging] = useState(false);
  if (!reading.answer) return <Problem text={reading.problem} />;

  const { mode, branch, paused, watching, latest, blocked, isIntended } = reading.answer;
  const from = branch ? <code>{branch}</code> : 'the default branch';
  const button = (label: string, onClick: () => void) => (
    <button type="button" className="button small" aria-disabled={busy} onClick={busy ? undefined : onClick}>
      {label}
    </button>
  );

  return (
    <section
      className={blocked && !isIntended ? 'panel waiting stack' : 'panel stack'}
      aria-label="Automatic deployment"
    >
      <div className="row">
        <div className="grow">
          <h2>Automatic deployment is {mode !== 'automatic' ? 'off' : paused ? 'paused' : 'on'}</h2>
          <p className="soft">
            {watching ? <>Each new commit on {from} is deployed.</> : <>Releases come from {from}, when you ask.</>}
            {latest && (
              <>
                {' '}
                The newest seen is <code>{latest.slice(0, 7)}</code>.
              </>
            )}
          </p>
        </div>
        {watching && button('Check now', () => run(() => call(autoDeployRoutes.checkNow, { applicationId })))}
        {mode === 'automatic' &&
          button(paused ? 'Resume' : 'Pause', () =>
            run(() => call(autoDeployRoutes.change, { applicationId, body: { paused: !paused } })),
          )}
        {button('Change', () => setChanging(true))}
      </div>
      {blocked && (
        <div>
          {isIntended ? <Status tone="unknown">Rolled back</Status> : <Status tone="waiting">Held up</Status>}
          <p>{blocked}</p>
        </div>
      )}
      <Problem text={problem} />
      {changing && (
        <Dialog title="How to deploy" onClose={() => setChanging(false)}>
          <HowToDeployForm applicationId={applicationId} current={reading.answer} onDone={() => setChanging(false)} />
        </Dialog>
      )}
    </section>
  );
}
