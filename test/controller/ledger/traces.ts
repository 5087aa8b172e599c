import { spawnSync } from 'node:child_process';
import Database from 'better-sqlite3';
import { appendEvent } from '../../../controller/ledger/append.ts';
import { handleOf } from '../../../controller/ledger/handle.ts';
import { ledgerTables } from '../../../controller/store/migrations/008-ledger.ts';
import { clearedEnvironment, scratchFolder } from '../../support/scratch.ts';

/** HALO's worked example, e1 to e10. */
export const example = [
  { session: 'mon', kind: 'observe', uses: [] },
  { session: 'mon', kind: 'remember', uses: ['e1'] },
  { session: 'tue', kind: 'recall', uses: ['e2'] },
  { session: 'tue', kind: 'observe', uses: ['e3'] },
  { session: 'tue', kind: 'act', uses: ['e4', 'e3'], trigger: 'self' },
  { session: 'tue', kind: 'outcome', uses: ['e5'], about: 'e5' },
  { session: 'tue', kind: 'remember', uses: ['e5', 'e6'] },
  { session: 'tue', kind: 'revise', uses: ['e7'], target: 'timing', made_by: 'agent', governance: 'bounded' },
  { session: 'wed', kind: 'observe', uses: [] },
  { session: 'wed', kind: 'act', uses: ['e9', 'e8'], trigger: 'request' },
].map((event, at) => ({ summary: `Step ${at + 1}`, ...event }));

export const append = (ledger, event) =>
  appendEvent(ledger, { agent: 'a', session: '', kind: 'observe', summary: 'Seen', uses: [], client: '', ...event });

export function ledgerOf(events) {
  const ledger = handleOf(new Database(':memory:').exec(ledgerTables('')));
  for (const event of events) append(ledger, event);
  return ledger;
}

/** Runs SQL with Python's own SQLite, as HALO does, and gives the last statement's rows. */
export function python(file, ...statements) {
  const program = `import json, sqlite3, sys
db = sqlite3.connect(sys.argv[1])
for sql in sys.argv[2:]: rows = db.execute(sql).fetchall(); db.commit()
print(json.dumps(rows))`;
  const { status, stdout, stderr } = spawnSync('/usr/bin/python3', ['-c', program, file, ...statements], {
    env: clearedEnvironment(scratchFolder()),
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
