import { Fragment, type ReactNode } from 'react';
import { type DataMount, dataMountWords } from '../../controller/contract/backups.ts';

export function DataMounts({ holdings }: { holdings: DataMount[] }): ReactNode {
  return (
    <section className="stack" aria-label="What holds data">
      <h2>What holds data</h2>
      <dl className="facts">
        {holdings.map(({ mount, how, sqlite }) => (
          <Fragment key={mount}>
            <dt>
              <code>{mount}</code>
            </dt>
            <dd>
              {dataMountWords[how]}
              {sqlite > 0 && `, with ${sqlite} SQLite ${sqlite === 1 ? 'database' : 'databases'}`}
            </dd>
          </Fragment>
        ))}
      </dl>
    </section>
  );
}
