import './backups.css';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type Backup, unacceptedLoss } from '../../controller/contract/backups.ts';
import { backupRoutes } from '../../controller/contract/routes/backups.ts';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { ConfirmButton } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { showPageTop } from '../components/show-page-top.ts';
import { useAction } from '../components/useAction.ts';
import { ApprovalCard } from '../conversation/ApprovalCard.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { BackupList } from './BackupList.tsx';
import { DataMounts } from './DataMounts.tsx';
import { PlanFacts } from './PlanFacts.tsx';
import { PlanForm, type Proposal } from './PlanForm.tsx';
import { RestoreDialog } from './RestoreDialog.tsx';
import { Runs } from './Runs.tsx';
import { StatusPanel } from './StatusPanel.tsx';

const readEveryMs = 15_000;

export function BackupsScreen({ application }: ApplicationProps): ReactNode {
  const { id, approvals, status } = application;
  const [planning, setPlanning] = useState(false);
  const [proposal, setProposal] = useState<Proposal>();
  const [restoring, setRestoring] = useState<Backup | 'latest' | null>(null);
  const command = useAction();
  const send = (name: 'back_up' | 'drill_backup') =>
    command.run(() => sendCommand(application, name, {}).then(showPageTop));
  // The server takes backups by itself, and tells nobody.
  const { answer, problem } = useRead(backupRoutes.read, { applicationId: id }, { everyMs: readEveryMs });

  const idle = status === 'idle' && !command.busy;
  const { plan, stoppedPlan, seen, standing, holdings: dataMounts = [] } = answer ?? {};
  const inForce = plan?.onThisServer && !seen?.awaitsRestore && !seen?.erased;
  const hasBackups = Boolean(seen?.copies.length);
  const lost = seen && unacceptedLoss(seen);
  const lastFull = seen?.copies.find((copy) => copy.id === lost?.full);
  const button = (label: string, onClick: () => void, kind = '') => (
    <button type="button" className={`button ${kind}`} disabled={!idle} onClick={onClick}>
      {label}
    </button>
  );
  // In Bypass no approval follows, so these ask here.
  const confirmed = (label: string, name: 'accept_backup' | 'stop_backups', consequence: string, kind = '') => (
    <ConfirmButton
      label={label}
      className={`button ${kind}`}
      disabled={!idle}
      title={name === 'stop_backups' ? 'Turn backups off?' : `${label}?`}
      onConfirm={() => sendCommand(application, name, {}).then(showPageTop)}
    >
      <p>{consequence}</p>
    </ConfirmButton>
  );
  const actions = inForce ? (
    <>
      {button('Run a drill', () => send('drill_backup'))}
      {button('Back up now', () => send('back_up'), 'primary')}
    </>
  ) : (
    (plan || standing?.awaitsData) && button('Restore the newest backup here', () => setRestoring('latest'), 'primary')
  );

  return (
    <Page title="Backups" lead="A backup counts once it has been restored." actions={actions} wide>
      <Problem text={problem ?? command.problem ?? answer?.problem ?? answer?.lastFailure} />
      {approvals.map((approval) => (
        <ApprovalCard key={approval.executionId} approval={approval} />
      ))}
      {!answer && !problem && <Status tone="busy">Checking the server</Status>}
      {status !== 'idle' && approvals.length === 0 && (
        <p className="panel waiting">
          {status === 'interrupted' ? 'Work was interrupted.' : 'Work is under way.'}{' '}
          <Link href={`/applications/${id}`}>Open the conversation</Link>
        </p>
      )}
      {answer && !plan && approvals.length === 0 && (
        <Empty
          title={hasBackups ? 'Backups are off' : 'Nothing is backed up'}
          action={dataMounts.length > 0 && button('Set up backups', () => setPlanning(true), 'primary')}
        >
          {dataMounts.length > 0
            ? 'A plan runs on the server, so it goes on while this computer is shut.'
            : 'Once a release with a volume, a bind mount or a database is running, Hallvi proposes a plan here.'}
        </Empty>
      )}
      {seen && standing && (
        <StatusPanel status={standing} seen={seen} stale={Boolean(answer?.problem)}>
          {!plan &&
            confirmed('Go on without that data', 'accept_backup', 'Hallvi stops waiting for that data to be restored.')}
          {lost && plan?.onThisServer && (
            <>
              {lastFull && button('Restore the last full backup', () => setRestoring(lastFull))}
              {confirmed(
                'Accept the loss',
                'accept_backup',
                'The last backup that has the lost data is no longer kept.',
              )}
            </>
          )}
        </StatusPanel>
      )}
      {(plan || hasBackups) && (
        <PlanFacts applicationId={id} plan={plan ?? stoppedPlan} inForce={Boolean(plan)}>
          {plan && button('Change', () => setPlanning(true), 'small')}
          {plan?.onThisServer &&
            confirmed(
              'Turn off',
              'stop_backups',
              'No more backups are taken. Those that were taken stay.',
              'small quiet',
            )}
        </PlanFacts>
      )}
      {dataMounts.length > 0 && <DataMounts dataMounts={dataMounts} />}
      {seen && <BackupList seen={seen} onRestore={idle ? setRestoring : undefined} />}
      {seen && <Runs runs={seen.runs} />}
      {planning && (
        <Dialog title="Backup plan" wide onClose={() => setPlanning(false)}>
          <PlanForm
            application={application}
            settings={(plan ?? stoppedPlan)?.settings}
            dataMounts={dataMounts}
            failed={answer?.lastFailure ? proposal : undefined}
            onProposed={(sent) => {
              setProposal(sent);
              setPlanning(false);
            }}
            onCancel={() => setPlanning(false)}
          />
        </Dialog>
      )}
      {restoring && <RestoreDialog application={application} backup={restoring} onClose={() => setRestoring(null)} />}
    </Page>
  );
}
