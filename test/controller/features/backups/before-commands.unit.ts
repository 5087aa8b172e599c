import { expect, test } from 'vitest';
import { freshBackup } from '../../../../controller/features/backups/before-commands.ts';

const now = Date.parse('2026-03-01T12:00:00Z');
const ago = (minutes) => new Date(now - minutes * 60_000).toISOString();
const backup = (id, minutes, more) => ({ id, at: ago(minutes), kind: 'backup', ...more });
const restore = (minutes, ok) => ({ kind: 'restore', ok, at: ago(minutes) });

test.each([
  ['one of 14 minutes', [backup('a', 14), backup('b', 60)], [], 'a'],
  ['none of 15 minutes', [backup('a', 15)], [], undefined],
  ['none that is unusable', [backup('a', 1, { unusable: 'It was not read back.' }), backup('b', 60)], [], undefined],
  ['the one before an unusable one', [backup('a', 1, { unusable: 'It was not read back.' }), backup('b', 5)], [], 'b'],
  ['none from the future', [backup('a', -60)], [], undefined],
  ['no safety backup, which has the data that a restore replaced', [backup('a', 1, { kind: 'safety' })], [], undefined],
  ['none from before a restore', [backup('a', 5)], [restore(2, true)], undefined],
  ['one from before a restore that failed', [backup('a', 5)], [restore(2, false)], 'a'],
  ['one from after a restore', [backup('a', 1)], [restore(2, true)], 'a'],
])('in place of a new backup serves %s', (_name, copies, runs, id) => {
  expect(freshBackup({ copies, runs }, now)?.id).toBe(id);
});
