import type { ReactNode } from 'react';
import type { BackupRun } from '../../controller/contract/backups.ts';
import { Explanation } from '../components/Explanation.tsx';
import { Moment } from '../components/Moment.tsx';
import { Status } from '../components/Status.tsx';

const names = { backup: 'Backup', drill: 'Drill', restore: 'Restore' };

export function Runs({ runs }: { runs: BackupRun[] }): ReactNode {
  if (runs.length === 0) return null;
  return (
    <section className="stack" aria-label="Recent runs">
      <h2>Recent runs</h2>
      <ul className="list">
        {runs.slice(0, 10).map(({ kind, ok, at, text }) => (
          <li key={at} className="backup-row backup-run">
            <Moment at={at} />
            <Status tone={ok ? 'good' : 'bad'}>{ok ? names[kind] : `${names[kind]} failed`}</Status>
            <Explanation className="soft small" text={text} />
          </li>
        ))}
      </ul>
    </section>
  );
}
