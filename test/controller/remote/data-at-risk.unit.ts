/** What counts as data, and which changes of a mount put it at risk, under each awk that this machine has. */
import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { systemPaths } from '../../../controller/runtime/compose/backups/data-mounts.ts';
import { findProgram } from '../../support/needs.ts';
import { projectRoot, scratchFolder } from '../../support/scratch.ts';

const awks = [['awk'], ['mawk'], ['gawk'], ['original-awk'], ['busybox', 'awk']].filter(([name]) => findProgram(name));
const app = '/home/me/.hallvi/apps/shop';
const unnamed = 'ab'.repeat(32);

describe.each(awks.map((words) => [words.join(' '), words]))('under %s', (_name, [awk, ...words]) => {
  function run(program, args, env, input) {
    const file = join(projectRoot, 'controller/remote', program);
    const options = { env: { PATH: process.env.PATH, ...env }, input, encoding: 'utf8' };
    const printed = execFileSync(awk, [...words, '-f', file, ...args], options);
    return printed.replaceAll('\t', ' ').split('\n').filter(Boolean);
  }
  const found = (paths, env) => run('lib/find-data.awk', [], env, `${paths.join('\n')}\n`);

  test.each([
    [['/srv/pg/base/1/PG_VERSION', '/srv/pg/global/pg_control'], 'a PostgreSQL database /srv/pg'],
    [['/tmp/db/ibdata1'], 'a MySQL or MariaDB database /tmp/db'],
    [
      ['/data/appendonlydir/appendonly.aof.1.base.rdb', '/data/appendonlydir/appendonly.aof.manifest'],
      'a Redis database /data',
    ],
    [['/opt/time-log/Orders.sqlite3', '/opt/time-log/users.db'], 'a database file /opt/time-log/Orders.sqlite3'],
    [['/metabase.db/metabase.db.mv.db'], 'a database file /metabase.db/metabase.db.mv.db'],
    [['/home/node/.n8n/database.sqlite'], 'a database file /home/node/.n8n/database.sqlite'],
    [
      ['/app/uploads', '/app/uploads/2026', '/app/uploads/2026/a b.png', '/app/uploads/c.pdf'],
      'uploaded files /app/uploads',
    ],
  ])('%j is data', (paths, what) => expect(found(paths)).toEqual([what]));

  test('what stateless services write is not', () => {
    const written = `/var/log/nginx/access.log /var/cache/nginx/client_temp /run/nginx.pid /tmp/uploads/part.png /app/tmp/x.db
      /app/.next/cache/images/a.webp /app/.next/static/media/font.woff2 /app/__pycache__/a.pyc /app/celerybeat-schedule.db
      /root/.cache/pip/http.db /root/.pki/nssdb/cert9.db /etc/aliases.db /app/http_cache.sqlite /app/sessions.db /data/dump.rdb
      /app/media /app/media/avatars /app/uploads/.gitkeep /app/storage/logs/laravel.log /app/storage/framework/views/a.php
      /app/media/cache/thumb.jpg /data/caddy/instance.uuid /app/out.log.1.gz`;
    expect(found(written.split(/\s+/))).toEqual([]);
  });

  test('nor is what the owner has called disposable', () => {
    const paths = ['/app/geo.db', '/srv/uploads/a.png', '/app/geo.db2/real.db'];
    expect(found(paths, { DISPOSABLE: '/app/geo.db, /srv/' })).toEqual(['a database file /app/geo.db2/real.db']);
  });

  test('nor is a file that is mounted, unless its write-ahead log is in the container', () => {
    const mounted = ['/app/shop.db', '/app/uploads/logo.png'];
    const env = { TARGETS: mounted.join('\n') };
    expect(found(mounted, env)).toEqual([]);
    expect(found([...mounted, '/app/shop.db-wal'], env)).toEqual(['a database file /app/shop.db']);
  });

  test('in a mount any file is data, but for caches and logs', () => {
    const inVolume = (paths, MOUNTED = 'named') =>
      found(paths, { MOUNTED }).map((line) => line.replace(/ (\/.*)?$/, ''));
    expect(inVolume(['/data/notes'])).toEqual(['files']);
    expect(inVolume(['/data/notes', '/data/global/pg_control'])).toEqual(['a PostgreSQL database']);
    expect(inVolume(['/data/app.log', '/data/cache/page'])).toEqual([]);
    expect(inVolume(['/data/cachet.sqlite'])).toHaveLength(1);
    expect(inVolume(['/data/geocaches.db'])).toHaveLength(1);
    expect([inVolume(['/data/dump.rdb']), inVolume(['/data/dump.rdb'], 'unnamed')]).toEqual([['files'], []]);
  });

  /** Each side is records, with semicolons between them. A service is declared by having any. */
  function compare(now, next, outside = '') {
    const folder = scratchFolder();
    const args = Object.entries({ now, next, outside }).flatMap(([side, text]) => {
      const records = text
        .split('; ')
        .filter(Boolean)
        .map((record) => record.split(' '));
      const services = records.filter(([kind]) => kind !== 'device').map(([, name]) => ['service', name]);
      writeFileSync(join(folder, side), [...services, ...records].map((fields) => `${fields.join('\t')}\n`).join(''));
      return [`side=${side}`, join(folder, side)];
    });
    const printed = run('release/compare-mounts.awk', args, { APP: app, SYSTEM: systemPaths.source });
    return printed.filter((line) => !line.startsWith('cluster '));
  }
  const pg = 'mount db /pg data rw; pgdata db PGDATA=/pg';

  test.each([
    ['nothing changes', pg, `${pg}; volume db /pg`],
    ['a service is renamed', pg, 'mount postgres /pg data rw; pgdata postgres /pg/'],
    ['PGDATA moves with its mount', pg, 'mount db /new data rw; pgdata db /new; volume db /pg; pgdata db PGDATA=/pg'],
    ['an unnamed volume is handed on', `mount db /d ${unnamed} rw`, 'volume db /d'],
    ['a mount widens', 'mount web /d/up /srv/d/up rw', 'mount web /d /srv/d rw'],
    ['a folder becomes a volume bound to it', 'mount web /d /srv/d rw', 'mount web /d v rw; device v /srv/d'],
    ['built files are renewed', 'mount web /m shop_hallvi-built-1 rw', 'mount web /m shop_hallvi-built-2 rw'],
    ['a socket of the server is dropped', 'mount web /s /var/run/docker.sock rw', 'service web'],
    [
      'a volume is borrowed',
      'mount db /d v rw; mount dump /d v rw',
      'mount db /d v rw; borrows dump -; volume dump /d',
    ],
  ])('no data is at risk when %s', (_when, now, next) => expect(compare(now, next)).toEqual([]));

  test.each([
    ['its name changes', pg, 'mount db /pg other rw; pgdata db /pg', ['moved db', 'left db /pg data other -']],
    ['PGDATA moves within it', pg, 'mount db /pg data rw; pgdata db /pg/18', ['left db /pg data data/18 -']],
    ['its line goes', pg, 'volume db /pg; pgdata db /pg', ['left db /pg data (unnamed) -']],
    ['its service goes', pg, 'service web', ['left db /pg data - -']],
    [
      'only a helper still has it',
      `${pg}; mount dump /in data rw`,
      'mount dump /in data rw',
      ['left db /pg data - only'],
    ],
    ['a tmpfs takes its place', 'mount web /d v rw', 'mount web /d - tmpfs', ['left web /d v - -']],
    [
      'two are swapped',
      'mount web /a a rw; mount web /b b rw',
      'mount web /a b rw; mount web /b a rw',
      ['moved web', 'moved web', 'left web /a a b -', 'left web /b b a -'],
    ],
    [
      'a new mount hides part of it',
      'mount web /d v rw',
      'mount web /d v rw; mount web /d/up w rw',
      ['left web /d/up v/up w -'],
    ],
    ['the image drops its VOLUME', `mount db /d ${unnamed} rw`, 'service db', [`left db /d ${unnamed} - -`]],
    [
      'Compose would not hand it on',
      `mount db /d ${unnamed} rw`,
      'volume db /d/',
      [`left db /d ${unnamed} (unnamed) -`],
    ],
    ['its subpath changes', 'mount web /d v/a rw', 'mount web /d v/b rw', ['moved web', 'left web /d v/a v/b -']],
  ])('a volume is left behind when %s', (_when, now, next, changes) => expect(compare(now, next)).toEqual(changes));

  test.each([
    ['the same volume', '', 'mount theirs /x data rw', true],
    ['its folder under Docker’s', '', 'mount theirs /x /var/lib/docker/volumes/data/_data rw', true],
    ['the folder that it is bound to', '', 'mount theirs /x /srv rw; device data /srv/pg', true],
    ['it while ours is stopped', pg, 'mount theirs /x data rw', true],
    ['it beside ours already', `${pg}; up db`, 'mount theirs /x data rw', false],
    ['it only to read', '', 'mount theirs /x data ro', false],
    ['the whole disk', '', 'mount theirs /x / rw; device data /srv/pg', false],
    ['another volume', '', 'mount theirs /x data2 rw', false],
  ])('an outside container that has %s', (_what, now, outside, shares) => {
    expect(compare(now, pg, outside)).toEqual(shares ? [expect.stringMatching(/^shared db \S+ theirs$/)] : []);
  });
});
