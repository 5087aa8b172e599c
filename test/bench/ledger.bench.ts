import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { expect, test } from 'vitest';
import { openToAppend, reportOn } from '../../controller/ledger/entry.ts';
import { exportFormats } from '../../controller/ledger/history/export.ts';
import { historyPage, wholeHistory } from '../../controller/ledger/history/read.ts';
import { whyOf } from '../../controller/ledger/history/why.ts';
import { openStore } from '../../controller/store/store.ts';
import { append } from '../controller/ledger/traces.ts';
import { cleanUp } from '../support/clean-up.ts';
import { scratchFolder } from '../support/scratch.ts';
import { medians, report, timed } from './measure.ts';

/**
 * One chain through all the events, each also using one half way back. In a single session no memory ever settles L1,
 * so every event's ancestors matter to the end, which is the report's worst case.
 */
function fill(ledger, count) {
  ledger.run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ${count})
    INSERT INTO events (ts, agent, session, kind, summary, uses, "trigger", about, made_by, governance)
    SELECT '2026-11-01T09:30:00+00:00', 'a', 'one', '["act", "outcome", "remember", "revise"]' ->> ((i - 1) % 4),
      'Measured the disk, time ' || i, iif(i < 3, '[]', json_array('e' || (i - 1), 'e' || (i / 2))),
      iif(i % 4 = 1, 'self', NULL), iif(i % 4 = 2, 'e' || (i - 1), NULL), iif(i % 4 = 0, 'agent', NULL), iif(i % 4 = 0, 'bounded', NULL)
    FROM n`);
}

function fileOf(count) {
  const ledger = openToAppend(join(scratchFolder(), 'ledger.sqlite'));
  cleanUp(ledger.close);
  fill(ledger, count);
  // This also chains what was filled in.
  append(ledger, {});
  return ledger;
}

const ms = (value) => `${value.toFixed(value < 10 ? 2 : 0)} ms`;

test('appending at a thousand events and at a million', async () => {
  const [small, large] = [fileOf(1_000), fileOf(1_000_000)];
  const appendTo = (ledger) => () =>
    timed(() => append(ledger, { kind: 'outcome', about: 'e501', uses: ['e501', 'e999'] }));
  const { few, many } = await medians(300, { few: appendTo(small), many: appendTo(large) });
  report({
    what: 'A durable append at 1,000,000 events, against one at 1,000',
    measured: `${(many / few).toFixed(2)}x (${ms(many)} against ${ms(few)})`,
    target: 'within 1.5x',
    met: many / few <= 1.5,
  });
});

test('the report at 10,000 events and at 100,000', async () => {
  const reportOf = (ledger) => () =>
    timed(async () => expect((await reportOn(ledger, { agent: 'a', session: '' })).chain).toHaveLength(4));
  const { few, many } = await medians(5, { few: reportOf(fileOf(10_000)), many: reportOf(fileOf(100_000)) });
  report({
    what: 'The report’s time per event on one chain of 100,000, against one of 10,000',
    measured: `${(many / few / 10).toFixed(2)}x (${ms(many)} against ${ms(few)} in all)`,
    target: 'linear, within 1.5x',
    met: many / few / 10 <= 1.5,
  });
});

test('History at a thousand events and at a million', async () => {
  const [small, large] = [1_000, 1_000_000].map((count) => {
    const store = openStore(scratchFolder());
    cleanUp(store.close);
    fill(store, count);
    store.run(`INSERT INTO eventSubjects SELECT seq, agent, iif(seq <= 100, 'release', 'result'), seq FROM events`);
    store.run('INSERT INTO eventEffects SELECT seq - 1, seq FROM events');
    return store;
  });
  const browse = (store) => () =>
    timed(async () => {
      const { events } = await historyPage(store, 'a', { search: '' });
      await historyPage(store, 'a', { search: '', topic: 'release' });
      whyOf(store, 'a', events.at(-1).id);
    });
  const { few, many } = await medians(50, { few: browse(small), many: browse(large) });
  report({
    what: 'A History page, a filtered one and a “why” at 1,000,000 events, against 1,000',
    measured: `${(many / few).toFixed(2)}x (${ms(many)} against ${ms(few)})`,
    target: 'within 1.5x',
    met: many / few <= 1.5,
  });

  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  const whole = await timed(async () => {
    await reportOn(large, { agent: 'a', session: '' });
    for await (const events of wholeHistory(large, 'a', { search: '' }, new AbortController().signal))
      events.map(exportFormats.csv.line).join('');
  });
  delay.disable();
  report({
    what: 'The longest hold of the event loop during a report and an export of 1,000,000 events',
    measured: `${(delay.max / 1e4 / whole).toFixed(2)}% of their time (${ms(delay.max / 1e6)} of ${ms(whole)})`,
    target: 'under 1%',
    met: delay.max / 1e4 / whole < 1,
  });
});
