import Database from 'better-sqlite3';
import { afterEach, expect, test, vi } from 'vitest';
import { watchTimedBypasses } from '../../../controller/features/applications/timed-bypass.ts';
import { reviseMode } from '../../../controller/ledger/history/settings.ts';
import { addApplication, getApplication } from '../../../controller/store/applications.ts';
import { migrate } from '../../../controller/store/migrate.ts';
import { migrations } from '../../../controller/store/migrations/index.ts';
import { openStore, storeFile } from '../../../controller/store/store.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { scratchFolder } from '../../support/scratch.ts';

afterEach(() => vi.useRealTimers());
const hour = 3_600_000;

function open(permissionMode, folder = scratchFolder()) {
  vi.useFakeTimers();
  const store = openStore(folder);
  cleanUp(store.close);
  const { id } = addApplication(store, { name: 'Shop', repositoryUrl: null, host: null, permissionMode });
  return {
    store,
    mode: () => getApplication(store, id).permissionMode,
    summaries: () => store.all('SELECT summary FROM events ORDER BY seq').map(({ summary }) => summary),
    choose: (mode) =>
      mode === 'timed'
        ? reviseMode(store, id, 'bypass', new Date(Date.now() + hour).toISOString())
        : reviseMode(store, id, mode, null),
  };
}

test.each([
  ['always-ask', ['bypass', 'timed'], 'always-ask'],
  ['always-ask', ['timed', 'bypass', 'bypass', 'timed', 'timed'], 'always-ask'],
  ['always-ask', ['bypass', 'pi-decides', 'bypass', 'timed'], 'pi-decides'],
  ['bypass', ['timed'], 'pi-decides'],
  ['always-ask', ['timed', 'bypass'], 'bypass'],
])('from %s, after %j and an hour, the mode is %s', (first, choices, last) => {
  const { choose, mode } = open(first);
  choices.forEach(choose);
  expect(mode()).toBe('bypass');
  vi.advanceTimersByTime(hour);
  expect(mode()).toBe(last);
});

test('a lapse is in the ledger once, also when Hallvi was off at the time', async () => {
  const { store, choose, summaries } = open('always-ask');
  const stop = watchTimedBypasses({ store });
  choose('timed');
  await vi.advanceTimersByTimeAsync(2 * hour);
  stop();
  choose('timed');
  await vi.advanceTimersByTimeAsync(4 * hour);
  watchTimedBypasses({ store });
  await vi.advanceTimersByTimeAsync(hour);
  const chosen = 'The owner changed the mode from Always ask to Bypass for 1 h, and then to Always ask.';
  expect(summaries()).toEqual([
    chosen,
    'The timed Bypass lapsed, and the mode went back to Always ask.',
    chosen,
    'The timed Bypass lapsed 3 hours earlier, and the mode went back to Always ask.',
  ]);
  expect(vi.getTimerCount()).toBe(0);
});

test('an application that was already in Bypass learns its earlier mode from the ledger', () => {
  const folder = scratchFolder();
  const before = open('always-ask', folder);
  before.choose('bypass');
  before.store.close();
  const db = new Database(storeFile(folder));
  cleanUp(() => db.close());
  db.exec('ALTER TABLE applications DROP COLUMN modeBeforeBypass; PRAGMA user_version = 18');
  migrate(db, migrations.slice(0, 19));
  expect(db.prepare('SELECT modeBeforeBypass FROM applications').pluck().get()).toBe('always-ask');
});
