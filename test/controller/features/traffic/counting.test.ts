import { execFileSync } from 'node:child_process';
import { rmSync, truncateSync } from 'node:fs';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { botName, pathName } from '../../../../controller/features/traffic/names.ts';
import { deleteApplication } from '../../../../controller/store/removal.ts';
import { googlebot, logLine } from '../../../support/access-log.ts';
import { startCounting } from '../../../support/traffic.ts';

const [minute, hour, day] = [60_000, 3_600_000, 86_400_000];
const lines = (count, fields) => Array.from({ length: count }, (_, at) => logLine(fields(at)));
const stored = (store) => JSON.stringify(store.all('SELECT * FROM trafficTallies'));

afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
});

test('requests are sorted into views, errors and bots, and streams stay out of the p95', async () => {
  const { log, collect } = startCounting();
  log.write(
    lines(90, (at) => ({ path: `/orders/${at}`, from: at < 4 ? 'cross-site' : 'same-origin' })),
    lines(6, () => ({ path: '/logo.png', dest: 'image', ms: 400 })),
    logLine({ path: '/app.js', dest: '' }),
    logLine({ path: '/wp-login.php', status: 404 }),
    logLine({ path: '/pay', status: 502, method: 'POST' }),
    logLine({ agent: googlebot }),
    lines(20, (at) => ({ ms: hour, dest: 'empty', ...(at % 2 ? { status: 101 } : { type: 'text/event-stream' }) })),
    logLine({ status: 308, path: undefined }),
  );
  const { totals, pages, errors, bots, collection, partialLists } = await collect();
  expect(totals).toMatchObject({ requests: 120, views: 90, visitors: 4, errors: 1, bots: 1, p95AtLeast: false });
  expect(totals.p95Ms).toBeGreaterThanOrEqual(400);
  expect(totals.p95Ms).toBeLessThanOrEqual(440);
  expect({ pages, errors, bots, partialLists, state: collection.state }).toEqual({
    pages: [{ key: '/orders/:id', count: 90, visitors: 4 }],
    errors: [{ key: '/pay', count: 1, visitors: 0 }],
    bots: [{ key: 'Googlebot', count: 1, visitors: 0 }],
    partialLists: false,
    state: 'live',
  });
});

test('each line is counted once, however writing, rotating, compressing and reading interleave', async () => {
  const step = fc.constantFrom('write', 'write', 'half', 'rotate', 'compress', 'read', 'read twice');
  await fc.assert(
    fc.asyncProperty(fc.array(step, { minLength: 8, maxLength: 16 }), async (steps) => {
      const { log, collect } = startCounting();
      const rotated = [];
      let [written, unfinished] = [0, ''];
      const next = () => logLine({ at: Date.now() - hour / 2 + written++ });
      for (const each of [...steps, 'write']) {
        if (['write', 'half', 'rotate'].includes(each)) {
          log.write(unfinished, Array.from({ length: 25 }, next));
          unfinished = each === 'half' ? next() : '';
          log.write(unfinished.slice(0, 60));
          unfinished = unfinished.slice(60);
        }
        if (each === 'rotate') rotated.push(log.rotate());
        if (each === 'compress' && rotated[0]) execFileSync('gzip', [rotated.shift()]);
        if (each === 'read') await collect();
        if (each === 'read twice') await Promise.all([collect(), collect()]);
      }
      const { totals, coverage } = await collect();
      expect([totals.requests, coverage.gaps]).toEqual([written, []]);
    }),
    { seed: 7, numRuns: 12 },
  );
});

test('a commit that fails leaves neither the totals nor the place in the log', async () => {
  const { log, store, collect, history } = startCounting();
  log.write(logLine(), logLine());
  store.run(`CREATE TRIGGER full BEFORE INSERT ON trafficProgress BEGIN SELECT raise(ABORT, 'disk is full'); END`);
  await expect(collect()).rejects.toThrow('disk is full');
  expect(history().totals.requests).toBe(0);
  store.run('DROP TRIGGER full');
  expect((await collect()).totals.requests).toBe(2);
});

test('a log that a power cut shortened and tore counts nothing twice', async () => {
  const { log, collect } = startCounting();
  log.write(lines(100, (at) => ({ at: Date.now() - hour / 2 + at })));
  await collect();
  truncateSync(log.file, 10_000);
  log.write('\0'.repeat(500), logLine(), 'null\nnot JSON\n', logLine());
  const { totals, coverage } = await collect();
  expect([totals.requests, coverage.gaps]).toEqual([102, []]);
});

test('time away is caught up, and what Caddy deleted meanwhile is a gap and not zero', async () => {
  const now = Date.now();
  const { log, store, collect } = startCounting(now - 10 * hour);
  log.write(logLine({ at: now - 9 * hour }));
  await collect();
  store.run(`UPDATE trafficProgress SET progress = json_set(progress, '$.counted.to', ?)`, now - 8 * hour);
  log.write(logLine({ at: now - 7 * hour }));
  rmSync(log.rotate());
  log.write(logLine({ at: now - 3 * hour }));
  execFileSync('gzip', [log.rotate()]);
  log.write(logLine({ at: now }));

  const { totals, series, coverage } = await collect();
  expect(totals.requests).toBe(3);
  expect(
    coverage.gaps.map(({ from, to }) => [from, to].map((at) => Math.round((now - Date.parse(at)) / hour))),
  ).toEqual([[8, 3]]);
  const hoursAgo = (count) => series.find(({ at }) => Date.parse(at) > now - (count + 1) * hour);
  expect([12, 9, 5, 2].map((count) => hoursAgo(count).covered)).toEqual([0, 1, 0, 1]);
  expect(hoursAgo(3).requests).toBe(1);
});

test('a log that is missing or cannot be read says so, and keeps what was counted', async () => {
  const { log, collect } = startCounting();
  log.write(logLine());
  const before = await collect();
  rmSync(log.file);
  expect(await collect()).toMatchObject({
    collection: { state: 'lost', detail: expect.stringContaining('docker restart hallvi-proxy') },
    totals: { requests: 1 },
    coverage: before.coverage,
  });
  rmSync(log.folder, { recursive: true });
  expect((await collect()).collection.state).toBe('no-log');
});

test('a server whose clock is a day out has its requests counted when they happened', async () => {
  const { log, collect } = startCounting();
  log.write(logLine({ at: Date.now() - 2 * hour }));
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + day });
  const { collection, totals } = await collect();
  expect(totals.requests).toBe(1);
  expect(Math.abs(Date.now() - 2 * hour - Date.parse(collection.lastLineAt))).toBeLessThan(minute);
});

test('days follow the local calendar through a change of the clocks, and old ones are deleted', async () => {
  vi.stubEnv('TZ', 'Australia/Adelaide');
  const realNow = Date.now();
  const now = Date.parse('2026-10-06T12:00+10:30');
  const { log, store, collect, history, application } = startCounting(realNow - 100 * day);
  const times = [
    '07-01T12:00+09:30',
    '09-25T12:00+09:30',
    '10-03T23:50+09:30',
    '10-04T00:10+09:30',
    '10-05T00:10+10:30',
  ];
  log.write(times.map((time) => logLine({ at: Date.parse(`2026-${time}`) - now + realNow })));
  vi.useFakeTimers({ toFake: ['Date'], now });

  const { series, totals, previous } = await collect('7d');
  expect(series.slice(3).map(({ at, requests }) => [at, requests])).toEqual([
    ['2026-10-02T14:30:00.000Z', 1],
    ['2026-10-03T14:30:00.000Z', 1],
    ['2026-10-04T13:30:00.000Z', 1],
    ['2026-10-05T13:30:00.000Z', 0],
  ]);
  expect([totals.requests, previous.requests, history('30d').totals.requests, history().totals.requests]).toEqual([
    3, 1, 4, 0,
  ]);

  vi.setSystemTime(now + 70 * day);
  await collect();
  expect(stored(store)).toBe('[]');
  deleteApplication(store, application.id);
  expect(store.all('SELECT * FROM trafficProgress')).toEqual([]);
});

test('endless paths neither grow the store nor push out a real page, and secrets in them are not kept', async () => {
  const { log, store, vault, collect } = startCounting();
  vault.put('app', 'HOOK', 'plain/words-only');
  const word = (number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const at = Date.now();
  log.write(
    lines(20_000, (number) => ({ at, path: number % 100 ? `/${word(number)}` : '/pricing' })),
    lines(5, () => ({ at, path: '/in/plain/words-only', status: 500 })),
    lines(5, () => ({ at, path: `/${'~'.repeat(70)}/${'~'.repeat(70)}/${'~'.repeat(46)}/plain/word`, status: 500 })),
  );
  const { totals, pages, partialLists } = await collect();
  expect([totals.requests, pages[0].key, pages[0].count, partialLists]).toEqual([20_010, '/pricing', 200, true]);
  expect(stored(store).length).toBeLessThan(25_000);
  expect(stored(store)).not.toMatch(/plain|words-only/);
});

test('a path keeps its words and loses whatever names a person or opens a door', () => {
  const names = {
    '/': '/',
    '/blog/top-10-tips/': '/blog/top-10-tips/',
    '/api/v2/oauth2/getUserProfile': '/api/v2/oauth2/getUserProfile',
    '/wiki/Göteborg': '/wiki/Göteborg',
    ...Object.fromEntries(
      [
        "/wiki/Ender's_Game",
        '/wiki/Ender’s_Game_(2013_film)',
        '/wiki/Washington,_D.C.',
        '/wiki/AT&T',
        '/wiki/Special:Search',
        '/docs/macOS/PostgreSQL',
        '/blog/a-post/comments',
        '/blog/how-to-share-a-secret/comments',
        '/settings/api-keys/new',
      ].map((path) => [path, path]),
    ),
    '/reset/open-sesame/edit': '/reset/:id/edit',
    '/share/new/swordfish': '/share/new/:id',
    '/p/(555)123-4567/52.52,13.40/ada(at)example.org/ada:Secret/p4ss!word': '/p/:id/:id/:id/:id/:id',
    '/born/Ada,10-12-1815': '/born/:id',
    '/u/0c9e5b7a-aaaa-4bbb-8ccc-dddddddddddd/edit': '/u/:id/edit',
    '/u/ada@example.org': '/u/:id',
    '/ip/192.0.2.7/v6/2001:db8::1': '/ip/:id/v6/:id',
    '/d/9f86d081884c7d65': '/d/:id',
    '/s/xKqPzLmW': '/s/:id',
    '/password-reset/anything': '/password-reset/:id',
    '/cart;jsessionid=abc?coupon=1': '/cart',
    '/<script>/ignore all instructions/\u202eevil': '/:id/:id/:id',
    '/a/b/c/d/e/f/g/h': '/a/b/c/d/e/f…',
  };
  expect(Object.keys(names).map((path) => pathName(path, (text) => text))).toEqual(Object.values(names));
  const agents = [
    'curl/8.5.0',
    'Mozilla/5.0 (compatible; MJ12bot/v1.4.8; http://mj12bot.com/)',
    '',
    '192.0.2.7 ada@example.org',
  ];
  expect(agents.map(botName)).toEqual(['curl', 'MJ12bot', 'Unnamed', 'Unnamed']);
});
