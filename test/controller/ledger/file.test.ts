import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { openToAppend, openToRead, verifyChain } from '../../../controller/ledger/entry.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { runCli } from '../../support/hallvi.ts';
import { machineNode } from '../../support/mcp.ts';
import { describeWith } from '../../support/needs.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { append, example, python } from './traces.ts';

function fileOf(events, file = join(scratchFolder(), 'ledger.sqlite')) {
  const ledger = openToAppend(file);
  ledger.write(() => events.map((event) => append(ledger, event)));
  ledger.close();
  return file;
}

function verify(file, expected) {
  const ledger = openToRead(file);
  cleanUp(ledger.close);
  return verifyChain(ledger, { soleWriter: false, ...expected });
}

/** What someone with the file in their hands can do. */
function tamper(file, sql) {
  const db = new Database(file);
  for (const name of db.prepare(`SELECT name FROM sqlite_master WHERE type = 'trigger'`).pluck().all())
    db.exec(`DROP TRIGGER ${name}`);
  db.exec(sql).close();
}

test.each([
  `UPDATE events SET summary = 'Other'`,
  'DELETE FROM events',
  `REPLACE INTO events (seq, ts, agent, kind, summary) VALUES (3, '', 'a', 'observe', 'Other')`,
  `INSERT INTO events (seq, ts, agent, kind, summary) VALUES (3, '', 'a', 'observe', '') ON CONFLICT DO UPDATE SET summary = ''`,
  `UPDATE event_chain SET hash = ''`,
  'DELETE FROM event_chain WHERE seq = 10',
  `REPLACE INTO event_chain VALUES (10, 0, '')`,
])('the database refuses %s', (sql) => {
  const db = new Database(fileOf(example));
  cleanUp(() => db.close());
  expect(() => db.exec(sql)).toThrow('The ledger only appends');
});

describe('verify', () => {
  const both = (where) => `DELETE FROM events WHERE ${where}; DELETE FROM event_chain WHERE ${where}`;
  const columns = 'ts agent session kind summary uses "trigger" form about target made_by governance client'.split(' ');

  test.each([
    ...columns.map((column) => [`UPDATE events SET ${column} = 'x' WHERE seq IN (4, 7)`, 'altered', 'e4']),
    ['UPDATE event_chain SET adopted = 1 WHERE seq = 2', 'altered', 'e2'],
    ['DELETE FROM event_chain WHERE seq = 6', 'altered', 'e6'],
    ['DELETE FROM events WHERE seq IN (5, 6)', 'missing', 'e5'],
    [both('seq IN (5, 6)'), 'missing', 'e5'],
    [both('seq = 1'), 'missing', 'e1'],
    [both('seq > 8'), 'missing', 'e9'],
    [`INSERT INTO events (seq, ts, agent, kind, summary) VALUES (0, '', 'a', 'observe', 'x')`, 'foreign', 'e0'],
  ])('after %s, names the first event: %s %s', (sql, kind, id) => {
    const file = fileOf(example);
    tamper(file, sql);
    expect(verify(file).problem).toEqual({ kind, id });
  });

  test('a cut-off end is still named after more is appended, and only a kept hash shows a careful one', () => {
    const [file, careful] = [fileOf(example), fileOf(example)];
    const { hash } = verify(careful).head;
    expect(verify(fileOf([{}], careful), { hash }).problem).toBeNull();
    tamper(file, both('seq > 8'));
    tamper(careful, `${both('seq > 8')}; UPDATE sqlite_sequence SET seq = 8`);

    expect(verify(fileOf([{}], file)).problem).toEqual({ kind: 'missing', id: 'e9' });
    expect(verify(careful).problem).toBeNull();
    expect(verify(careful, { hash }).problem).toEqual({ kind: 'rewritten', id: null });
  });

  test('events that another process chains meanwhile are not taken for altered', () => {
    const file = fileOf(example);
    const doubled = 'INSERT INTO events (ts, agent, kind, summary) SELECT ts, agent, kind, summary FROM events;';
    tamper(file, doubled.repeat(6));
    const ledger = openToRead(file);
    cleanUp(ledger.close);
    let batches = 0;
    function all(...query) {
      if (++batches === 2) openToAppend(file).close();
      return ledger.all(...query);
    }
    expect(verifyChain({ ...ledger, all }, {})).toMatchObject({ verified: 10, unchained: 630, problem: null });
    expect(verify(file)).toMatchObject({ verified: 640, problem: null });
  });

  test('text that SQLite does not keep as it was given still verifies', () => {
    expect(verify(fileOf([{ summary: 'half \ud83d, nul \0 and 😀' }]))).toMatchObject({ verified: 1, problem: null });
  });
});

describeWith(['python'], 'beside HALO', () => {
  const haloTables = [
    `CREATE TABLE IF NOT EXISTS events (seq INTEGER PRIMARY KEY AUTOINCREMENT, ts TEXT NOT NULL, agent TEXT NOT NULL,
     session TEXT NOT NULL DEFAULT '', kind TEXT NOT NULL, summary TEXT NOT NULL, uses TEXT NOT NULL DEFAULT '[]', trigger TEXT,
     form TEXT, about TEXT, target TEXT, made_by TEXT, governance TEXT, client TEXT NOT NULL DEFAULT '')`,
    'CREATE INDEX IF NOT EXISTS events_agent ON events(agent, seq)',
  ];
  const haloAppends = (count) => `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO events (ts, agent, kind, summary, uses, trigger) SELECT '2026-11-01T09:30:00+00:00', 'a', 'act', 'Sent', '[]', 'self' FROM n`;

  test('its file opens, grows from both sides, and verifies for what the chain has seen', () => {
    const file = join(scratchFolder(), 'halo.sqlite');
    python(file, ...haloTables, haloAppends(1_201), 'DELETE FROM events WHERE seq = 7');
    expect(verify(file)).toMatchObject({ verified: 0, unchained: 1_200, problem: null });

    const ledger = openToAppend(file);
    cleanUp(ledger.close);
    expect(append(ledger, { kind: 'outcome', about: 'e1', uses: ['e1'] }).id).toBe('e1202');
    python(file, ...haloTables, haloAppends(2));
    expect(verify(file)).toMatchObject({ verified: 1_201, adopted: 1_200, unchained: 2, problem: null });
    append(ledger, { uses: ['e1204'] });
    expect(verify(file)).toMatchObject({ verified: 1_204, adopted: 1_202, unchained: 0, problem: null });
    expect(verify(file, { soleWriter: true }).problem).toEqual({ kind: 'foreign', id: 'e1' });

    tamper(file, `UPDATE events SET summary = 'Other' WHERE seq = 1203`);
    expect(verify(file).problem).toEqual({ kind: 'altered', id: 'e1203' });
  });

  test('its queries work on our file, whose table is the same as its own', () => {
    const [ours, theirs] = [fileOf(example), join(scratchFolder(), 'halo.sqlite')];
    const shape = `SELECT *, (SELECT group_concat(name) FROM pragma_index_info('events_agent')) FROM pragma_table_info('events')`;
    expect(python(ours, shape)).toEqual(python(theirs, ...haloTables, shape));
    expect(
      python(
        ours,
        ...haloTables,
        haloAppends(1),
        `SELECT seq, ts, uses, trigger FROM events WHERE agent = 'a' AND kind = 'act' ORDER BY seq`,
      ),
    ).toEqual([
      [5, expect.stringMatching(/^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\+00:00$/), '["e4","e3"]', 'self'],
      [10, expect.any(String), '["e9","e8"]', 'request'],
      [11, '2026-11-01T09:30:00+00:00', '[]', 'self'],
    ]);
  });
});

test('a new file is private, and a file that is no ledger is refused and left as it was', () => {
  const folder = scratchFolder();
  expect(statSync(fileOf([], join(folder, 'new/ledger.sqlite'))).mode & 0o777).toBe(0o600);
  const [text, other] = [join(folder, 'notes.txt'), join(folder, 'other.db')];
  writeFileSync(text, 'My notes, which are no database at all.');
  new Database(other).exec('CREATE TABLE events (title TEXT)').close();
  for (const [file, cause] of [
    [text, 'not a database'],
    [other, 'no such column'],
  ]) {
    const before = readFileSync(file);
    expect(() => openToAppend(file)).toThrow(new RegExp(`cannot be used as a ledger: .*${cause}`));
    expect(readFileSync(file)).toEqual(before);
  }
  for (const open of [openToRead, openToAppend]) expect(() => open(folder)).toThrow('it is a folder');
});

test('trace and verify read the default file, on the machine’s own Node and with no controller', async () => {
  const home = scratchFolder();
  const file = fileOf([...example, { agent: 'b', summary: '\x1b[2JSeen' }], join(home, '.halo/ledger.sqlite'));
  const ledger = (args, options) => runCli(['ledger', ...args.split(' ')], { home, ...options });
  const [agents, list, other, report, intact, missing] = await Promise.all([
    ledger('trace', { node: machineNode }),
    ledger('trace list a --session tue --last 4'),
    ledger('trace list b', { home: scratchFolder(), env: { HALO_LEDGER: file } }),
    ledger('trace report a --db ~/.halo/ledger.sqlite'),
    ledger('verify'),
    ledger('verify --db nothing.sqlite'),
  ]);
  expect(agents).toMatchObject({ code: 0, stdout: 'a 10 events\nb 1 events\n' });
  expect(list.stdout).toMatch(/^e5 tue act Step 5 uses e4, e3\ne6 .*\ne7 .*\ne8 tue revise Step 8 uses e7\n$/);
  expect(other.stdout).toBe('e11 - observe Seen\n');
  expect(report.stdout).toContain('**The trace supports L5 (Governed revision).**');
  expect(intact).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/chain: 11\.\n {2}Head: e11 [0-9a-f]{64}\n$/),
  });
  expect(missing).toMatchObject({ code: 1, stderr: expect.stringContaining('There is no ledger at') });

  tamper(file, `UPDATE events SET summary = 'Other' WHERE seq = 3`);
  expect(await ledger('verify')).toMatchObject({ code: 1, stdout: expect.stringContaining('e3 was altered') });
});
