/** The resident's judgement, through real jq and awk. test/long/resident.long.ts runs it on a server. */
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { CronExpressionParser } from 'cron-parser';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { webhookFormats } from '../../../controller/contract/watching.ts';
import { chatIdOf, messageBody } from '../../../controller/features/checks/incidents/webhook.ts';
import { checkSchedules, cronFields, describeTimes } from '../../../controller/runtime/compose/resident/cron.ts';
import { describeWith } from '../../support/needs.ts';
import { projectRoot, scratchFolder } from '../../support/scratch.ts';

const read = (name) => readFileSync(join(projectRoot, 'controller/remote', name), 'utf8');
const filter = (...names) => names.map((name) => read(`resident/program/${name}.jq`)).join('\n');
function jq(flags, program, input, variables, env = {}) {
  const given = Object.entries(variables).flatMap(([name, value]) => ['--argjson', name, JSON.stringify(value)]);
  return execFileSync('jq', [flags, ...given, program], {
    input,
    encoding: 'utf8',
    env: { PATH: process.env.PATH, ...env },
  }).trim();
}

describe('a schedule', () => {
  test.each([
    [{ cron: '0 0 30 2 *' }, /never fires/],
    [{ cron: '0 0 31 4,6 *' }, /never fires/],
    [{ cron: '61 * * * *' }, /is not a cron expression: .*61/],
    [{ cron: '* * * *' }, /Give five fields/],
    [{ cron: '0 * * * * *' }, /Give five fields/],
    [{ cron: '@reboot' }, /Give five fields/],
    [{ cron: '0 0 * * 1#2' }, /does not take/],
    [{ cron: 'H * * * *' }, /does not take/],
    [{ timezone: 'IST' }, /"IST" is not a time zone/],
    [{ timezone: '+02:00' }, /not a time zone/],
    [{ timezone: 'Mars/Olympus' }, /not a time zone/],
    [{ service: 'wroker' }, /no service "wroker"/],
  ])('with %o is refused by name', (fields, problem) => {
    const check = () => checkSchedules([{ name: 'tidy', cron: '@daily', command: 'true', ...fields }], ['web']);
    expect(check).toThrow(problem);
    expect(check).toThrow('The schedule tidy');
  });

  test('has its times in words', () => {
    const times = [{ cron: '*/5 * * * *' }, { cron: '@daily' }, { cron: '30  4 * JUL THU', timezone: 'Europe/Oslo' }];
    for (const each of times) cronFields(each);
    expect(times.map(describeTimes)).toEqual([
      'Every 5 minutes',
      'At 00:00, every day (UTC)',
      'At 04:30, only on Thursday, only in July (Europe/Oslo)',
    ]);
  });
});

describeWith(['jq'], 'the next run', () => {
  /** One for each expression. */
  function nextRuns(crons, from, TZ) {
    const input = crons.map((cron) => JSON.stringify({ fields: cronFields({ cron }) })).join('\n');
    const printed = jq('-c', filter('next-run'), input, { now: Date.parse(from) / 1_000 }, { TZ });
    return printed.split('\n').map((seconds) => new Date(seconds * 1_000).toISOString().replace(':00.000', ''));
  }

  test('is the one that cron-parser gives', () => {
    const field = (min, max) => {
      const value = fc.integer({ min, max });
      const range = fc.tuple(value, value).map((ends) => ends.toSorted((a, b) => a - b).join('-'));
      return fc.oneof(
        fc.constant('*'),
        value,
        range,
        fc.integer({ min: 2, max: 6 }).map((step) => `*/${step}`),
      );
    };
    const days = fc.oneof({ weight: 6, arbitrary: field(1, 29) }, { weight: 1, arbitrary: fc.constant('L') });
    // Hours in which no zone here changes its clocks. Those are below.
    const hours = fc.constantFrom('5', '6-9', '12,23', '4-22/3');
    const cron = fc.tuple(field(0, 59), hours, days, field(1, 12), field(0, 6)).map((fields) => fields.join(' '));
    const crons = ['0 12 29 2 *', '0 12 * * 7', ...fc.sample(cron, { seed: 17, numRuns: 25 })];
    for (const [tz, currentDate] of [
      ['UTC', '2027-02-27T23:59:59Z'],
      ['America/New_York', '2027-03-13T15:00:00Z'],
      ['Asia/Kathmandu', '2028-12-31T18:20:00Z'],
      ['Australia/Sydney', '2027-10-02T00:00:00Z'],
    ]) {
      const expected = crons.map((each) =>
        CronExpressionParser.parse(each, { tz, currentDate }).next().toISOString().replace(':00.000', ''),
      );
      expect(nextRuns(crons, currentDate, tz), tz).toEqual(expected);
    }
  });

  test('neither loses nor repeats a run when the clocks change', () => {
    const berlin = (from) => nextRuns(['30 2 * * *', '30 * * * *'], from, 'Europe/Berlin');
    // 02:00 becomes 03:00, at 01:00 UTC.
    expect(berlin('2027-03-28T00:45:00Z')).toEqual(['2027-03-28T01:30Z', '2027-03-28T01:30Z']);
    // 03:00 becomes 02:00, at 01:00 UTC.
    expect(berlin('2027-10-31T00:00:00Z')).toEqual(['2027-10-31T00:30Z', '2027-10-31T00:30Z']);
    expect(berlin('2027-10-31T00:30:00Z')).toEqual(['2027-11-01T01:30Z', '2027-10-31T01:30Z']);
  });
});

/** Lines of an access log. Each of `phases` is a count of requests, and what share of them fails on which path. */
function accessLog(from, phases, random) {
  return phases
    .flatMap(([count, failing, path = '/orders/N']) =>
      Array.from({ length: count }, (_, index) => ({
        status: random() < failing ? 500 : 200,
        method: 'GET',
        path: path.replace('N', index),
      })),
    )
    .map((line, index) => `${JSON.stringify({ level: 'info', ts: from + index / 100, ...line })}\n`)
    .join('');
}

function seeded(seed) {
  const values = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: 900 });
  return () => values.pop() / 1e6;
}

describeWith(['jq'], 'the guard', () => {
  function judge(before, after, { seed = 1, restarts = {} } = {}) {
    const random = seeded(seed);
    const { old = '', first = '', now = '' } = restarts;
    const baseline = jq('-Rnc', filter('requests', 'baseline'), accessLog(1_000, before, random), {
      from: 0,
      to: 2_000,
      seconds: 300,
      restarts: old,
    });
    const variables = { from: 2_000, baseline: [JSON.parse(baseline)], first, restarts: now };
    return JSON.parse(jq('-Rnc', filter('requests', 'compare'), accessLog(2_000, after, random), variables));
  }

  test.each([
    ['half of its requests fail', true, [[300, 0]], [[150, 0.5]]],
    ['a third fail, after one in fifty', true, [[300, 0.02]], [[300, 0.35]]],
    [
      'half fail, after a burst on another path has ended',
      true,
      [
        [250, 0.5, '/export/N'],
        [100, 0],
      ],
      [[150, 0.5]],
    ],
    ['nearly all of 27 fail, with nothing to compare', true, [], [[27, 0.97]]],
    [
      'a burst began three seconds before the switch',
      false,
      [
        [300, 0],
        [30, 0.5],
      ],
      [[300, 0.5]],
    ],
    ['a burst has lasted through both', false, [[300, 0.3]], [[300, 0.3]]],
    [
      'a crawler finds a path that always failed',
      false,
      [
        [2, 1, '/export/N'],
        [300, 0],
      ],
      [
        [50, 0],
        [200, 1, '/export/N'],
      ],
    ],
    ['three visitors all fail', false, [[3, 0]], [[9, 1]]],
    [
      'it stumbled as it warmed up',
      false,
      [[300, 0]],
      [
        [40, 1],
        [30, 0],
      ],
    ],
  ])('%s: a regression is %s', (_, isWorse, before, after) => {
    expect([1, 2, 3].map((seed) => judge(before, after, { seed }).worse)).toEqual([isWorse, isWorse, isWorse]);
  });

  test('counts restarts since the switch against those that the old release had lately', () => {
    const worse = (restarts) => judge([], [], { restarts }).restarting?.service;
    expect(worse({ first: 'a 0 web s', now: 'a 3 web s\nb 0 db ' })).toBe('web');
    expect(worse({ first: 'b 40 db ', now: 'b 41 db ' })).toBeUndefined();
    expect(worse({ old: '9 1970-01-01T00:33:00.5Z', first: 'a 0 web s', now: 'a 4 web s' })).toBeUndefined();
    expect(worse({ old: '9 1970-01-01T00:01:00.5Z', first: 'a 0 web s', now: 'a 4 web s' })).toBe('web');
  });
});

test.each([
  [
    [
      [1, 0],
      [26, 1],
    ],
    'high 27 26',
  ],
  [
    [
      [1, 0],
      [9, 1],
    ],
    'raised 10 9',
  ],
  [
    [
      [30, 1],
      [20, 0],
    ],
    'low 50 30',
  ],
  [
    [
      [99, 0],
      [1, 1],
    ],
    'low 100 1',
  ],
  [[], 'none 0 0'],
])('the error rate of %j is %s', (phases, expected) => {
  const log = join(scratchFolder(), 'access.log');
  writeFileSync(log, accessLog(500, [[50, 1]], () => 0) + accessLog(1_000, phases, () => 0.5));
  expect(execFileSync('awk', ['-v', 'from=1000', read('lib/error-rate.awk'), log], { encoding: 'utf8' }).trim()).toBe(
    expected,
  );
});

describeWith(['jq'], 'the server’s messages', () => {
  test.each(Object.keys(webhookFormats))('are worded as Hallvi’s, for %s', (format) => {
    const [url, name] = ['https://example.org/bot1/sendMessage?chat_id=-100', '@everyone <!channel> "a\\b" [*é*] & co'];
    const watch = { name, applicationId: 'id', format, chatId: chatIdOf(url) };
    const words = { event: 'incident', kind: 'outage', text: 'The service my_web-1 has no container' };
    const [type, body] = jq('-r', filter('message'), JSON.stringify(watch), { ...words, state: 'is down' }).split('\n');
    const expected = messageBody(
      { url, format },
      { ...words, application: { id: 'id', name }, title: `${name} is down`, link: null },
    );
    if (typeof expected === 'string') expect([type, body]).toEqual(['text/plain; charset=utf-8', expected]);
    else
      expect([type, JSON.parse(body)]).toEqual([
        'application/json',
        { ...expected, ...(expected.at && { at: expect.any(String) }) },
      ]);
  });
});
