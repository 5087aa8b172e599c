import fc from 'fast-check';
import { expect, test } from 'vitest';
import { reportMarkdown } from '../../../controller/ledger/report/markdown.ts';
import { reportOn } from '../../../controller/ledger/report/report.ts';
import { naiveReport } from './naive-report.ts';
import { append, example, ledgerOf } from './traces.ts';

const reportOf = (events, session = '') => reportOn(ledgerOf(events), { agent: 'a', session });
const changed = (changes) => example.map((event, at) => ({ ...event, ...changes[`e${at + 1}`] }));

/** Each row's evidence by its name, after a "!" if it is not observed. */
const rowsOf = ({ channels, steps, levels }) =>
  Object.fromEntries(
    [...channels, ...steps, ...levels].map(({ name, observed, evidence }) => [
      name.replace(/^(L\d) .*| \(basic\)/, '$1'),
      (observed ? '' : '!') + evidence.join(', '),
    ]),
  );

const exampleRows = {
  'S→A': 'e4→e5, e9→e10',
  'S→M': 'e1→e2, e6→e7',
  'M→A': 'e3→e5',
  'A→S': 'e5→e6',
  'M→S': 'e3→e4',
  'A→M': 'e5→e7',
  record: 'e5→e7',
  outcome: 'e6→e7',
  attribution: 'e5⇠e6→e8',
  revision: 'e8',
  'later use': 'e8→e10',
  L0: 'e1',
  L1: 'e2→e3',
  L2: 'e2→e4',
  L3: 'e5',
  L4: 'e5⇠e6→e8',
  L5: 'e8',
};
const chain = ['e5', 'e6', 'e8', 'e10'];
const absent = (...names) => Object.fromEntries(names.map((name) => [name, '!']));

test.each([
  ['as it stands', example, '', { events: 10, sessions: 3, level: 5, chain }, {}],
  [
    'up to e6',
    example.slice(0, 6),
    '',
    { level: 3, chain: null },
    {
      'S→A': 'e4→e5',
      'S→M': 'e1→e2',
      ...absent('A→M', 'record', 'outcome', 'attribution', 'revision', 'later use', 'L4', 'L5'),
    },
  ],
  ['with no governance', changed({ e8: { governance: 'none' } }), '', { level: 4, chain }, absent('L5')],
  [
    'revised by the user',
    changed({ e8: { made_by: 'user' } }),
    '',
    { level: 4, chain: null },
    absent('revision', 'later use', 'L5'),
  ],
  ['with e5 requested', changed({ e5: { trigger: 'request' } }), '', { level: 2, chain }, absent('L3')],
  [
    'with no link from e5',
    changed({ e6: { uses: [] }, e7: { uses: ['e6'] } }),
    '',
    { level: 3 },
    { ...absent('A→S', 'A→M', 'record'), L4: '!e5⇠e6→e8' },
  ],
  [
    'in one session',
    example.map((event) => ({ ...event, session: 'mon' })),
    '',
    { level: 0, sessions: 1 },
    absent('L1', 'L2'),
  ],
  [
    'for the session tue',
    example,
    'tue',
    { events: 6, level: 0, chain: null },
    { L0: 'e3', 'S→A': 'e4→e5', 'S→M': 'e6→e7', ...absent('later use', 'L1', 'L2', 'L5') },
  ],
])('the worked example %s', async (_, events, session, figures, differences) => {
  const report = await reportOf(events, session);
  expect(report).toMatchObject(figures);
  expect(rowsOf(report)).toEqual({ ...exampleRows, ...differences });
});

test('the worked example gives its level and its note after each event', async () => {
  const ledger = ledgerOf([]);
  const [levels, channels] = [[], []];
  for (const event of example) {
    channels.push(/ Channels: (.*)\.$/.exec(append(ledger, event).note)?.[1] ?? '');
    levels.push((await reportOn(ledger, { agent: 'a', session: '' })).level);
  }
  expect(levels).toEqual([0, 0, 1, 2, 3, 3, 3, 4, 4, 5]);
  expect(channels).toEqual(['', 'S→M', '', 'M→S', 'M→A, S→A', 'A→S', 'A→M, S→M', '', '', 'S→A']);
});

test('the Markdown has HALO’s layout, its notes, and names as text', async () => {
  const markdown = async (events, trace) =>
    reportMarkdown(await reportOf(events), { agent: 'a', session: '', ...trace });
  const whole = (await markdown(example)).split('\n\n');
  expect(whole.map((block) => block.split('\n')[0])).toEqual([
    '# HALO report: a',
    expect.stringMatching(/^10 events in 3 session\(s\), from [\d-]{10}T\d\d:\d\d to [\d-]{10}T\d\d:\d\d UTC\.$/),
    expect.stringMatching(/^\*\*The trace supports L5 \(Governed revision\)\.\*\* .*lower bound/),
    '## Channels',
    '| Channel | In this trace | Evidence |',
    '## Evidence for self-evolution',
    '| Step | In this trace | Evidence |',
    'One connected chain: e5 → e6 → e8 → e10 (action, outcome, revision, later action).',
    '## Levels',
    '| Level | Condition in this trace | Evidence |',
    expect.stringContaining('own account'),
  ]);
  expect(whole[4]).toContain('| S→A (basic) | observed | e4→e5, e9→e10 |');

  const early = await markdown(example.slice(0, 6), { agent: '<b>\n# x', session: 'a`b' });
  for (const part of [
    '# HALO report: \\<b> # x\n',
    'Scope: session `` a`b ``',
    '| record | not observed |  |',
    '| outcome | not observed | there are outcomes, and none was remembered |',
    '| attribution | not observed | there are outcomes, and nothing later used them |',
    'One connected chain: none,',
    '| L4 Attributed outcomes | not observed | needs ',
    'To support L4, the trace needs ',
  ])
    expect(early).toContain(part);
  expect(await markdown(changed({ e8: { made_by: 'user' } }))).toContain(
    '| revision | not observed | a revision by the user',
  );
  expect(await markdown([])).toMatch(/^No events logged for a yet\. .*halo_guide.*\n$/);
});

test('it agrees with a naive version on random traces', async () => {
  const step = fc.record({
    agent: fc.constantFrom('a', 'a', 'a', 'a', 'b'),
    session: fc.constantFrom('', 'mon', 'mon', 'tue'),
    kind: fc.constantFrom('observe', 'remember', 'recall', 'act', 'act', 'outcome', 'revise'),
    back: fc.array(fc.nat(8), { maxLength: 3 }),
    pick: fc.nat(5),
  });
  const levels = new Set();
  const property = fc.asyncProperty(
    fc.array(step, { maxLength: 60, size: 'max' }),
    fc.constantFrom('', '', 'mon'),
    async (steps, session) => {
      const events = [];
      for (const { back, pick, ...event } of steps) {
        const own = events.filter(({ agent }) => agent === event.agent);
        const about = own.filter(({ kind }) => kind === 'act').at(-1 - (pick % 2))?.id;
        const extras = {
          act: { trigger: pick === 0 ? 'self' : 'request' },
          outcome: about ? { about } : { kind: 'observe' },
          revise: {
            target: 'x',
            made_by: pick % 2 ? 'user' : 'agent',
            governance: ['none', 'approved', 'bounded'][pick % 3],
          },
        };
        const uses = [...new Set(back.flatMap((n) => own.at(-1 - n)?.id ?? []))];
        events.push({ ...event, ...extras[event.kind], id: `e${events.length + 1}`, uses });
      }
      const report = await reportOf(events, session);
      const input = events.filter((event) => event.agent === 'a' && (!session || event.session === session));
      expect({ level: report.level, chain: report.chain, rows: rowsOf(report) }).toEqual(naiveReport(input));
      levels.add(report.level);
    },
  );
  await fc.assert(property, { seed: 8, numRuns: 400 });
  expect([...levels].sort()).toEqual([0, 1, 2, 3, 4, 5]);
});

test('a chain longer than a batch is followed from end to end', async () => {
  const middle = Array.from({ length: 1_500 }, (_, at) => ({ kind: 'recall', uses: [`e${at + 8}`] }));
  const report = await reportOf([
    ...example.slice(0, 8),
    ...middle,
    { kind: 'act', trigger: 'request', uses: ['e1508'] },
  ]);
  expect(report).toMatchObject({ events: 1_509, level: 5, chain: ['e5', 'e6', 'e8', 'e1509'] });
});
