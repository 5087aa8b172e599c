import { execFileSync } from 'node:child_process';
import { globSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setImmediate } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { googlebot, logLine } from '../support/access-log.ts';
import { startCounting } from '../support/traffic.ts';
import { report, timed } from './measure.ts';

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');
const weekMs = 7 * 86_400_000;
/** About the 10 MB at which Caddy rotates. */
const linesInFile = 35_000;
const megabytes = (bytes) => (bytes / 2 ** 20).toFixed(1);

/** A week of requests, of which one in ten is for a path that never comes again. Rotated files are compressed. */
function writeLog(log, count) {
  const start = Date.now() - weekMs;
  const word = (number) => number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const line = (number) =>
    logLine({
      at: start + (number / count) * weekMs,
      path: `/${word(number % 10 ? number % 50 : number)}`,
      ms: number % 300,
      ...(number % 7 === 0 && { agent: googlebot }),
      ...(number % 97 === 0 && { status: 502 }),
    });
  for (let first = 0; first < count; first += linesInFile) {
    if (first > 0) execFileSync('gzip', ['-1', log.rotate()]);
    log.write(Array.from({ length: Math.min(linesInFile, count - first) }, (_, at) => line(first + at)));
  }
}

function liveBytes() {
  collectGarbage();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

/** Memory is measured in a run of its own, since collecting garbage to measure it would hold the event loop. */
async function measure(count) {
  const { log, store, home, collect } = startCounting(Date.now() - weekMs);
  writeLog(log, count);
  const delay = monitorEventLoopDelay({ resolution: 1 });
  liveBytes();
  delay.enable();
  const ms = await timed(async () => expect((await collect('30d')).totals.requests).toBe(count));
  delay.disable();
  const storeBytes = globSync(join(home, 'state/hallvi.db*')).reduce((all, file) => all + statSync(file).size, 0);

  store.run('DELETE FROM trafficProgress');
  const before = liveBytes();
  let most = 0;
  // Each commit is announced while its piece of the log and its tallies are still held.
  store.subscribe(() => {
    most = Math.max(most, liveBytes());
  });
  await collect();
  // What the first run left may be freed only during the second.
  await setImmediate();
  const bytes = most - Math.min(before, liveBytes());
  return { ms, bytes, storeBytes, heldMs: delay.max / 1e6 };
}

test('counting a million log lines', async () => {
  await measure(linesInFile);
  const [tenth, million] = [await measure(100_000), await measure(1_000_000)];
  report({
    what: 'Time to count 1,000,000 log lines, against 100,000',
    measured: `${(million.ms / tenth.ms).toFixed(1)} times (${(million.ms / 1_000).toFixed(1)} s)`,
    target: 'at most 12 times',
    met: million.ms <= 12 * tenth.ms,
  });
  report({
    what: 'Memory held while counting them, against 100,000',
    measured: `${(million.bytes / tenth.bytes).toFixed(2)} times (${megabytes(million.bytes)} MB; the store is ${megabytes(million.storeBytes)} MB)`,
    target: 'at most 1.5 times',
    met: million.bytes <= 1.5 * tenth.bytes,
  });
  report({
    what: 'Longest hold of the event loop, as a share of the count',
    measured: `${((100 * million.heldMs) / million.ms).toFixed(2)}% (${million.heldMs.toFixed(0)} ms)`,
    target: 'under 1%',
    met: million.heldMs < million.ms / 100,
  });
});
