import { describe, expect, test } from 'vitest';
import { backupSettings } from '../../../../controller/contract/backups.ts';
import { calendarDay } from '../../../../controller/contract/time.ts';
import { planBackups } from '../../../../controller/features/backups/commands.ts';
import { judgeBackups } from '../../../../controller/features/backups/status.ts';
import { likelyDataMounts } from '../../../../controller/runtime/compose/backups/data-mounts.ts';

describe('a plan', () => {
  test('is read from its slash form as it would be from typed input', () => {
    const settings = backupSettings.parse({
      destination: 's3:https://s3.example.com/bucket/apps/',
      everyHours: 6,
      keepWeekly: 0,
      bootInDrills: false,
      exclude: ['web:/a b/100%&=+', 'web:/données'],
    });
    expect(settings.destination).toBe('https://s3.example.com/bucket/apps');
    const words = `${settings.destination} everyHours=6 keepWeekly=0 bootInDrills=false exclude=web:/a%20b/100%25&=+ exclude=web:/données`;
    expect(backupSettings.parse(planBackups.slash.parse(words))).toEqual(settings);
  });

  test.each([
    '/',
    'backups',
    '/mnt/../etc',
    '/a:b',
    '/$(id)',
    'https://s3.example.com',
    'https://key:secret@host/bucket',
  ])('refuses the destination %s', (destination) =>
    expect(backupSettings.safeParse({ destination }).error.message).toContain('Give the destination'),
  );

  test('dumps databases, copies the rest, and leaves the server’s own files alone', () => {
    const service = (name, role, image, ...mounts) => ({
      name,
      role,
      image,
      mounts: mounts.map(([source, target]) => ({ source, target, writable: true })),
    });
    const services = [
      service(
        'web',
        'web',
        'shop',
        ['/srv/files', '/files'],
        ['/var/run/docker.sock', '/s'],
        ['/', '/host'],
        ['c', '/cache'],
      ),
      service('db', 'backing', 'postgres:18', ['pg', '/var/lib/postgresql'], ['/srv/wal', '/archive']),
    ];
    const ways = likelyDataMounts(services, { exclude: ['web:/cache'] }).map(({ how }) => how);
    expect(ways).toEqual(['files', 'system', 'system', 'excluded', 'postgres', 'files']);
  });
});

describe('the status of backups', () => {
  const hoursAgo = (hours) => new Date(Date.parse('2027-01-31') - hours * 3_600_000).toISOString();
  const plan = { settings: backupSettings.parse({ destination: '/mnt' }), approvedAt: hoursAgo(700) };
  const copy = (hours, kind = 'backup') => ({ kind, at: hoursAgo(hours) });
  const run = (kind, hours, ok = true) => ({ kind, ok, at: hoursAgo(hours), text: 'The disk is full.\nwrite: ENOSPC' });
  const well = { observedAt: hoursAgo(0), scheduled: true, holdings: [], copies: [copy(3)], runs: [run('drill', 50)] };

  test.each([
    [{}, 'good', 'Backed up 3 hours ago; restored and checked 2 days ago'],
    [{ runs: [] }, 'warning', 'No backup has ever been restored'],
    [{ runs: [run('drill', 240)] }, 'warning', 'The last restore drill was 10 days ago'],
    [{ runs: [run('drill', 1, false), run('drill', 50)] }, 'bad', 'The last restore drill failed. The disk is full'],
    [{ runs: [run('backup', 1, false)] }, 'bad', 'The last backup failed. The disk is full'],
    [{ copies: [copy(1, 'safety'), copy(27)] }, 'bad', 'The last good backup was 1 day ago'],
    [{ copies: [] }, 'bad', 'No backup has been taken'],
    [{ scheduled: false }, 'bad', 'The container that takes the backups is not running'],
    [
      { runs: [run('restore', 2), run('drill', 240, false)] },
      'good',
      'Backed up 3 hours ago; restored and checked 2 hours ago',
    ],
    [{ runs: [run('restore', 2, false)] }, 'warning', 'No backup has ever been restored'],
    [{ copies: [{ ...copy(1), unusable: 'Not read back' }, copy(27)] }, 'bad', 'The last good backup was 1 day ago'],
    [{ runs: [run('drill', -8_760), run('drill', 50)] }, 'warning', 'The last backup is dated in the future'],
    [{ nextAt: hoursAgo(-8_760) }, 'warning', `The next backup is not due until ${calendarDay(hoursAgo(-8_760))}`],
    [
      { copies: [{ ...copy(3), lost: { what: 'a table', full: 'f' } }] },
      'warning',
      'The newest backup has lost a table',
    ],
    [{ holdings: [{ mount: 'web:/a', how: 'missing' }] }, 'warning', 'The backups are missing the data in web:/a'],
    [
      {
        copies: [
          { ...copy(1, 'safety'), id: 'undo' },
          { ...copy(3), lost: { what: 'a table' } },
          { ...copy(5), id: 'full' },
        ],
        runs: [
          { ...run('restore', 1), copy: 'undo' },
          { ...run('restore', 2), copy: 'full' },
        ],
      },
      'warning',
      'The newest backup has lost a table',
    ],
    [{ outdated: true }, 'warning', expect.stringContaining('does not notice lost data')],
  ])('is right in case %#', (changes, tone, text) => {
    expect(judgeBackups(plan, { ...well, ...changes })).toMatchObject({ tone, text });
  });
});
