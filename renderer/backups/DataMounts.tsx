import { Fragment, type ReactNode } from 'react';
import { type DataMount, dataMountWords } from '../../controller/contract/backups.ts';
import { Status } from '../components/Status.tsx';

export function DataMounts({ dataMounts }: { dataMounts: DataMount[] }): ReactNode {
  return (
    <section className="stack" aria-label="What holds data">
      <h2>What holds data</h2>
      <dl className="facts">
        {dataMounts.map(({ mount, how, sqlite, unmounted }) => (
          <Fragment key={mount}>
            <dt>
              <code>{mount}</code>
            </dt>
            <dd>
              {how === 'missing' || how === 'running' ? (
                <Status tone="warning">{dataMountWords[how]}</Status>
              ) : (
                dataMountWords[how]
              )}
              {sqlite > 0 && `, with ${sqlite} SQLite ${sqlite === 1 ? 'database' : 'databases'}`}
              {unmounted && <div className="soft small">It is in no volume, and goes when its container does.</div>}
            </dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}
