import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../../../support/needs.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const program = join(import.meta.dirname, '../../../../controller/remote/backups/program');

/** Runs one of the backup program's filters, with `files` as --slurpfile variables. */
function filter(name, flags, files, input) {
  const folder = scratchFolder();
  const variables = Object.entries(files).flatMap(([variable, value]) => {
    writeFileSync(join(folder, variable), JSON.stringify(value));
    return ['--slurpfile', variable, join(folder, variable)];
  });
  return execFileSync('jq', [...flags, ...variables, '-f', join(program, name)], { input, encoding: 'utf8' }).trim();
}

describeWith(['jq'], 'a backup, compared with the one before', () => {
  const layout = {
    stores: [
      { name: 'volume.files', mounts: ['web:/files'] },
      { name: 'volume.renamed', mounts: ['web:/files'] },
    ],
    databases: [{ service: 'db', mount: 'db:/data' }],
  };
  const inventory = (lines) => filter('inventory.jq', ['-Rnc'], { layout }, lines.join('\n').replaceAll(' ', '\t'));
  function lost(before, now, { excluded = [], dumped = 0 } = {}) {
    const flags = ['-r', '--argjson', 'excluded', JSON.stringify(excluded), '--argjson', 'dumped', String(dumped)];
    const baseline = typeof before[0] === 'string' ? JSON.parse(inventory(before)) : before;
    return filter('losses.jq', flags, { before: baseline }, inventory(now));
  }
  const users = 'rows db 7 shop users';

  test.each([
    ['a database', [users, 'rows db 3 crm leads'], [users], 'the database crm of db (3 rows)'],
    ['a table', [users, 'rows db 1 shop plans'], [users], 'the table plans in the database shop of db (1 row)'],
    [
      'a database that was made anew by its migrations',
      [users, 'rows db 90 shop migrations'],
      ['rows db 0 shop users', 'rows db 90 shop migrations'],
      'the table users in the database shop of db (7 rows)',
    ],
    [
      'a table with a queue’s name that the application is about',
      [users, 'rows db 5000 shop tasks'],
      [users, 'rows db 0 shop tasks'],
      'the table tasks in the database shop of db (5000 rows)',
    ],
    [
      'a table in a schema with a queue’s name',
      [users, 'rows db 1 shop queue.invoices'],
      [users, 'rows db 0 shop queue.invoices'],
      'the table queue.invoices in the database shop of db (1 row)',
    ],
    ['most rows', [users], ['rows db 3 shop users'], '4 of 7 rows in the database shop of db'],
    ['most files', ['files volume.files 10'], ['files volume.files 4'], '6 of 10 files in web:/files'],
    ['every file', ['files volume.files 1'], [], '1 of 1 file in web:/files'],
    [
      'what the files held',
      ['bytes volume.files 4000000'],
      ['bytes volume.files 112'],
      'most of the data in web:/files (4 MB became 112 bytes)',
    ],
    ['a SQLite file', ['sqlite volume.files 5 app.db notes'], [], 'the database app.db in web:/files (5 rows)'],
    ['the lasting keys', ['keys db 500'], ['keys db 2'], '498 of 500 keys in db'],
  ])('names the loss of %s', (_name, before, now, text) => expect(lost(before, now)).toBe(text));

  test.each([
    ['growth', [users], ['rows db 9 shop users', 'rows db 0 shop more']],
    ['some rows deleted', [users], ['rows db 4 shop users']],
    [
      'a small table used up',
      [users, 'rows db 2 shop plans', 'rows db 1 shop resets'],
      [users, 'rows db 2 shop plans', 'rows db 0 shop resets'],
    ],
    ['an empty table dropped', [users, 'rows db 0 shop unused'], [users]],
    [
      'a queue that has emptied',
      [users, 'rows db 900 shop public.mail_queue'],
      [users, 'rows db 0 shop public.mail_queue'],
    ],
    [
      'a few jobs that are done',
      ['rows db 90 shop users', 'rows db 3 shop jobs'],
      ['rows db 90 shop users', 'rows db 0 shop jobs'],
    ],
    ['partitions moving on', ['rows db 5 shop log_2026_01'], ['rows db 5 shop log_2026_02']],
    ['dated SQLite files', ['sqlite volume.files 5 a-2026-01-01.db t'], ['sqlite volume.files 5 a-2026-01-02.db t']],
    ['a renamed volume', ['files volume.files 10'], ['files volume.renamed 10']],
  ])('takes %s for no loss', (_name, before, now) => expect(lost(before, now)).toBe(''));

  test('does not miss a mount that the plan now leaves out', () => {
    expect(lost(['files volume.files 10'], [], { excluded: ['web:/files'] })).toBe('');
  });

  test('goes by its size if the one before counted nothing', () => {
    const before = [{ kind: 'bytes', in: 'the backup', database: '', mounts: [], count: 4_000_000 }];
    expect(lost(before, ['bytes volume.files 112'])).toContain('4 MB became 112 bytes');
    expect(lost(before, ['bytes volume.files 112'], { dumped: 3_900_000 })).toBe('');
  });
});

describeWith(['jq'], 'a backup, fitted to the running release', () => {
  const store = (name, ...mounts) => ({ name, mounts });
  const database = (place, service = 'db') => ({ service, engine: 'postgres', place });
  const fit = (then, layout) =>
    JSON.parse(
      filter('rename.jq', [], { layout: { databases: [], ...layout } }, JSON.stringify({ databases: [], ...then })),
    );

  test('follows the mounts where two volumes have swapped their names', () => {
    const { moves } = fit(
      { stores: [store('a', 'web:/1'), store('b', 'web:/2')] },
      { stores: [store('a', 'web:/2'), store('b', 'web:/1')] },
    );
    expect(moves).toEqual([
      { from: 'a', to: 'b' },
      { from: 'b', to: 'a' },
    ]);
  });

  test('follows the name where the service was renamed', () => {
    const fitted = fit(
      { stores: [store('pg', 'db:/data')], databases: [database('pg')] },
      { stores: [store('pg', 'postgres:/data')], databases: [database('pg', 'postgres')] },
    );
    expect(fitted).toMatchObject({ strays: [], databases: [{ place: 'pg', was: 'files/pg' }] });
  });

  test('finds a database by its service in a backup that names no mounts', () => {
    const fitted = fit(
      { stores: [{ name: 'pg' }], databases: [database('pg')] },
      { stores: [store('pg17', 'db:/data')], databases: [database('pg17/17')] },
    );
    expect(fitted).toMatchObject({ strays: [], stores: [{ name: 'pg17' }], databases: [{ place: 'pg17/17' }] });
  });

  test('never puts data into a mount that it did not come from', () => {
    const fitted = fit({ stores: [store('uploads', 'web:/uploads')] }, { stores: [store('cache', 'web:/cache')] });
    expect(fitted).toMatchObject({ strays: ['uploads'], unfilled: ['cache'], moves: [] });
  });

  test('leaves out the database of a service that has been dropped', () => {
    const files = store('files', 'web:/files');
    const fitted = fit({ stores: [files, store('pg', 'db:/data')], databases: [database('pg')] }, { stores: [files] });
    expect(fitted).toMatchObject({ strays: ['pg', 'the database db'], unfilled: [], databases: [] });
  });
});
