import './deployments.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { migrationWarning, type RecipeSaved } from '../../controller/contract/releases.ts';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { AdoptDialog } from '../adoption/AdoptDialog.tsx';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { BranchControls } from '../branch/BranchControls.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { showPageTop } from '../components/show-page-top.ts';
import { useAction } from '../components/useAction.ts';
import { ApprovalCard } from '../conversation/ApprovalCard.tsx';
import { DowntimeDialog } from '../downtime/DowntimeDialog.tsx';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { DataAtRisk } from './DataAtRisk.tsx';
import { DeploymentRow } from './DeploymentRow.tsx';
import { FilesForm } from './FilesForm.tsx';
import { GuardFindings } from './GuardFindings.tsx';
import { ImagesPanel } from './ImagesPanel.tsx';
import { NothingDeployed } from './NothingDeployed.tsx';
import { RecipeChoices } from './RecipeChoices.tsx';
import { RecipeForm } from './RecipeForm.tsx';
import { RunningRelease } from './RunningRelease.tsx';

const pageSize = 20;

export function DeploymentsScreen({ application }: ApplicationProps): ReactNode {
  const { id, host, repositoryUrl, approvals } = application;
  const [count, setCount] = useState(pageSize);
  const [rollingBackTo, setRollingBackTo] = useState<number | null>(null);
  const [editing, setEditing] = useState<'recipe' | 'files' | 'adopt' | 'stop' | null>(null);
  const [{ movedToSecrets: moved = [], warnings = [] }, setSaved] = useState<RecipeSaved>({});
  const close = () => setEditing(null);
  const command = useAction();
  const send = (name: 'deploy' | 'restart') => command.run(() => sendCommand(application, name, {}));
  const { answer, problem } = useRead(releaseRoutes.deployments, { applicationId: id, query: { count } });
  // A preview gets its releases from its parent, and can only restart.
  const releases = !isPreview(application);
  const idle = application.status === 'idle' && !command.busy;

  const hasFiles = !repositoryUrl && Boolean(answer?.recipe.files?.length);
  const guard = (answer?.current?.byGuard ? answer.history.find((each) => each.guard?.evidence) : answer?.current)
    ?.guard;
  const canAdopt = Boolean(host && answer && !answer.current);

  const actions = (
    <>
      {canAdopt && (
        <button type="button" className="button" disabled={!idle} onClick={() => setEditing('adopt')}>
          Adopt a running stack
        </button>
      )}
      {hasFiles && (
        <button type="button" className="button" onClick={() => setEditing('files')}>
          Edit files
        </button>
      )}
      <button type="button" className="button" disabled={!answer} onClick={() => setEditing('recipe')}>
        Recipe
      </button>
      <button
        type="button"
        className="button primary"
        disabled={!idle || !host || !(repositoryUrl || hasFiles)}
        onClick={() => send('deploy')}
      >
        Deploy
      </button>
    </>
  );

  return (
    <Page
      title="Deployments"
      lead={
        releases
          ? 'A release takes traffic only once it is healthy.'
          : 'A preview is updated from the project’s screen.'
      }
      actions={releases && actions}
      wide
    >
      <Problem text={problem ?? command.problem ?? answer?.refusal} />
      {answer && answer.choices.length > 0 && (
        <RecipeChoices applicationId={id} recipe={answer.recipe} choices={answer.choices} />
      )}
      {moved.length > 0 && (
        <p className="panel" role="status">
          The file’s passwords are now the <Link href={`/applications/${id}/settings/variables`}>secrets</Link>{' '}
          {moved.join(', ')}.
        </p>
      )}
      {warnings.map((warning) => (
        <p key={warning} className="panel waiting" role="status">
          {warning}
        </p>
      ))}
      {approvals.map((approval) => (
        <ApprovalCard key={approval.executionId} approval={approval} />
      ))}
      {application.status === 'interrupted' && (
        <p className="panel waiting">
          The conversation was interrupted. <Link href={`/applications/${id}`}>Continue or stop it</Link> first.
        </p>
      )}
      {releases && idle && answer?.history[0] && answer.dataAtRisk.length > 0 && (
        <DataAtRisk application={application} deployment={answer.history[0]} risks={answer.dataAtRisk} />
      )}
      {answer?.current && (
        <RunningRelease deployment={answer.current} link={answer.link} endpoints={answer.endpoints}>
          <button type="button" className="button small" disabled={!idle} onClick={() => send('restart')}>
            Restart
          </button>
          {releases && !application.downtimes.some(({ kind }) => kind === 'down') && (
            <button type="button" className="button small" disabled={!idle} onClick={() => setEditing('stop')}>
              Stop application
            </button>
          )}
          {releases && answer.rollsBackTo !== null && (
            <button
              type="button"
              className="button small"
              disabled={!idle}
              onClick={() => setRollingBackTo(answer.rollsBackTo)}
            >
              Roll back
            </button>
          )}
        </RunningRelease>
      )}
      {guard && (guard.status === 'watching' || guard.evidence) && (
        <section className="panel" aria-label="Guard">
          <GuardFindings application={application} guard={guard} canHandOff />
        </section>
      )}
      {releases && answer?.history.length === 0 && approvals.length === 0 && (
        <NothingDeployed application={application} hasFiles={hasFiles} />
      )}
      {releases && answer && (repositoryUrl || hasFiles) && (
        <ImagesPanel application={application} isRunning={answer.current !== null} />
      )}
      {releases && repositoryUrl && <BranchControls applicationId={id} />}
      {answer && answer.history.length > 0 && (
        <section className="stack" aria-label="Releases">
          <h2>Releases</h2>
          <div className="calls">
            {answer.history.map((deployment) => (
              <DeploymentRow
                key={deployment.id}
                application={application}
                deployment={deployment}
                onRollBack={
                  releases && idle && deployment.canRollBackTo ? () => setRollingBackTo(deployment.release) : undefined
                }
              />
            ))}
          </div>
          {answer.hasEarlier && (
            <div>
              <button type="button" className="button" onClick={() => setCount(count + pageSize)}>
                Show earlier
              </button>
            </div>
          )}
        </section>
      )}
      {rollingBackTo !== null && (
        <Confirm
          title={`Roll back to release ${rollingBackTo}?`}
          submit="Roll back"
          danger={false}
          onClose={() => setRollingBackTo(null)}
          onConfirm={() => sendCommand(application, 'rollback', { release: rollingBackTo }).then(showPageTop)}
        >
          <p>It starts without a build, and takes traffic once it is healthy. {migrationWarning}</p>
        </Confirm>
      )}
      {editing === 'adopt' && canAdopt && <AdoptDialog application={application} onClose={close} />}
      {editing === 'stop' && <DowntimeDialog kind="down" application={application} onClose={close} onSent={close} />}
      {editing === 'recipe' && answer && (
        <Dialog title="Recipe" wide onClose={close}>
          <RecipeForm applicationId={id} recipe={answer.recipe} hasRepository={repositoryUrl !== null} onDone={close} />
        </Dialog>
      )}
      {editing === 'files' && answer && (
        <Dialog title="Files" wide onClose={close}>
          <FilesForm
            applicationId={id}
            recipe={answer.recipe}
            onCancel={close}
            onSaved={(saved) => {
              setSaved(saved);
              close();
            }}
          />
        </Dialog>
      )}
    </Page>
  );
}
