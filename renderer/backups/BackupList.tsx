import { type ReactNode, useState } from 'react';
import { type Backup, type BackupRun, latestBackup, type ObservedBackups } from '../../controller/contract/backups.ts';
import { size } from '../../controller/contract/text.ts';
import { Moment } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';

const pageSize = 10;

export function BackupList({
  seen: { copies, runs },
  onRestore,
}: {
  seen: ObservedBackups;
  onRestore?(backup: Backup): void;
}): ReactNode {
  const [count, setCount] = useState(pageSize);
  if (copies.length === 0) return null;
  const lastFull = latestBackup(copies)?.lost?.full;
  return (
    <section className="stack" aria-label="Backups">
      <h2>Backups</h2>
      <ul className="list">
        {copies
          .filter(({ id }, index) => index < count || id === lastFull)
          .map((backup) => {
            const trial = runs.find(
              (run) => run.copy === backup.id && (run.kind === 'drill' || (run.kind === 'restore' && run.ok)),
            );
            const facts = [
              backup.kind === 'safety' && 'Safety backup, before a restore',
              backup.id === lastFull && 'The last full backup',
              backup.release !== null && `Release ${backup.release}`,
              backup.bytes !== null && size(backup.bytes),
            ];
            return (
              <li key={backup.id} className="row backup-row">
                <Moment at={backup.at} />
                <code>{backup.id}</code>
                <span className="grow soft small">{facts.filter(Boolean).join(' · ')}</span>
                <Verdict backup={backup} trial={trial} />
                <button
                  type="button"
                  className="button small"
                  aria-label={`Restore ${backup.id}`}
                  disabled={!onRestore}
                  onClick={() => onRestore?.(backup)}
                >
                  Restore
                </button>
              </li>
            );
          })}
      </ul>
      {copies.length > count && (
        <div>
          <button type="button" className="button" onClick={() => setCount(copies.length)}>
            Show all {copies.length}
          </button>
        </div>
      )}
    </section>
  );
}

function Verdict({ backup: { unusable, lost }, trial }: { backup: Backup; trial: BackupRun | undefined }): ReactNode {
  if (trial && !trial.ok) return <Status tone="bad">Failed its drill</Status>;
  if (unusable || lost) return <Status tone="warning">{unusable ?? 'Has lost data'}</Status>;
  return trial && <Status tone="good">Restored and checked</Status>;
}
