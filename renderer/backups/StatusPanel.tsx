import type { ReactNode } from 'react';
import { type BackupStatus, latestBackup, type ObservedBackups } from '../../controller/contract/backups.ts';
import { ago } from '../../controller/contract/time.ts';
import { Age, Moment } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';

const underWay = { backup: 'Backing up', drill: 'Running a drill', restore: 'Restoring' };

export function StatusPanel({
  status,
  seen,
  stale,
  children,
}: {
  status: BackupStatus;
  seen: ObservedBackups;
  stale: boolean;
  /** Buttons that take the next step. */
  children?: ReactNode;
}): ReactNode {
  const { tone, text, nextStep } = status;
  const newest = latestBackup(seen.copies);
  const proof = seen.runs.find(({ kind, ok }) => kind !== 'backup' && ok);
  return (
    <section className="panel stack backup-status" aria-label="State">
      {nextStep && (
        <div>
          <Status tone={tone}>{text}</Status>
          <p className="soft">{nextStep}</p>
        </div>
      )}
      <div className="backup-next row wraps">{children}</div>
      <div className="row">
        <div className="grow">
          <Status tone={tone === 'good' && !stale ? 'good' : 'unknown'}>
            {proof
              ? `Restored and checked ${ago(Date.now() - Date.parse(proof.at))}`
              : 'No backup has ever been restored'}
          </Status>
        </div>
        {seen.running && !stale && <Status tone="busy">{underWay[seen.running]}</Status>}
      </div>
      <dl className="facts">
        <dt>Newest backup</dt>
        <dd>{newest ? <Age at={newest.at} /> : 'None yet'}</dd>
        {stale && <dt>Server last seen</dt>}
        {stale && (
          <dd>
            <Age at={seen.observedAt} />
          </dd>
        )}
        {seen.nextAt && seen.scheduled && !seen.awaitsRestore && (
          <>
            <dt>Next backup</dt>
            <dd>
              <Moment at={seen.nextAt} />
            </dd>
          </>
        )}
      </dl>
    </section>
  );
}
