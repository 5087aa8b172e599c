import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { attachTo, desktopPlace, launchElectron, startDesktop } from '../support/desktop.ts';
import { projectRoot, scratchFolder } from '../support/scratch.ts';
import { median, report } from './measure.ts';

const undisturbedMs = 4_000;
/** Longer than a minute, since that is how often a page would redraw an age. */
const idleMs = 65_000;

function writeEmptyApp() {
  const folder = scratchFolder();
  writeFileSync(join(folder, 'package.json'), '{"name": "empty", "version": "1.0.0", "main": "main.cjs"}');
  writeFileSync(join(folder, 'index.html'), '<title>Not Hallvi</title><main>Shop</main>');
  writeFileSync(
    join(folder, 'main.cjs'),
    `const { app, BrowserWindow } = require('electron');
     app.whenReady().then(() => new BrowserWindow({ width: 1120, height: 780 }).loadFile('index.html'));`,
  );
  return folder;
}

/**
 * From starting the process to two paints of its window: the first, which says that Hallvi is starting, and the first
 * of the screen itself. The times are read from the page afterwards, so no debugger slows the launch.
 */
async function timeLaunch(folder, place) {
  const startedAt = Date.now();
  const started = launchElectron(folder, place, '--remote-debugging-port=0');
  await sleep(undisturbedMs);
  const window = await attachTo(started);
  await window.getByText('Shop').first().waitFor();
  const painted = await window.waitForFunction(() => {
    const observer = new PerformanceObserver(() => {});
    observer.observe({ type: 'largest-contentful-paint', buffered: true });
    const screen = observer.takeRecords().find(({ element }) => element?.closest('main'));
    const [first] = performance.getEntriesByName('first-contentful-paint');
    return first && screen && [first, screen].map(({ startTime }) => performance.timeOrigin + startTime);
  });
  const [shown, usable] = (await painted.jsonValue()).map((at) => at - startedAt);
  await started.kill('SIGTERM');
  return { shown, usable };
}

test('launch, against an empty Electron app', async () => {
  const hallvi = await startDesktop();
  for (const name of ['Shop', 'Blog', 'Wiki']) await (await hallvi.addApplication({ name })).ask('/run true');
  await hallvi.electron.close();
  const [emptyApp, emptyPlace] = [writeEmptyApp(), await desktopPlace()];

  const rounds = [];
  for (let round = 0; round < 9; round++)
    rounds.push({ ours: await timeLaunch(projectRoot, hallvi), empty: await timeLaunch(emptyApp, emptyPlace) });

  for (const [moment, what, target] of [
    ['shown', 'Launch to the window’s first paint', 1.3],
    ['usable', 'Launch to Home with its applications', 1.5],
  ]) {
    const [ours, empty] = ['ours', 'empty'].map((app) => median(rounds.map((round) => round[app][moment])));
    report({
      what,
      measured: `${(ours / empty).toFixed(2)}x (${ours.toFixed(0)} ms against ${empty.toFixed(0)} ms)`,
      target: `${target}x of an empty Electron app`,
      met: ours / empty <= target,
    });
  }
});

/** How many timers and animation frames fire in a page during `work`, from Chromium's own trace. */
async function countWakes(window, work) {
  const session = await window.context().newCDPSession(window);
  let wakes = 0;
  session.on('Tracing.dataCollected', ({ value }) => {
    wakes += value.filter(({ name }) => ['TimerFire', 'FireAnimationFrame', 'FireIdleCallback'].includes(name)).length;
  });
  await session.send('Tracing.start', { traceConfig: { includedCategories: ['devtools.timeline'] } });
  await work();
  await Promise.all([once(session, 'Tracing.tracingComplete'), session.send('Tracing.end')]);
  await session.detach();
  return wakes;
}

test('an idle renderer', async () => {
  const { window, url, addApplication } = await startDesktop();
  const application = await addApplication({ name: 'Shop', permissionMode: 'always-ask' });
  await (await application.send('/run echo earlier')).approve();
  await (await application.send('/run echo waiting')).until('waiting-for-approval');
  // The count must be able to see a timer.
  const aTimer = () => window.evaluate(() => new Promise((fired) => setTimeout(fired, 10)));
  expect(await countWakes(window, aTimer)).toBeGreaterThan(0);

  for (const [screen, path] of [
    ['Home', '/'],
    ['a conversation that waits for approval', application.path],
  ]) {
    await window.goto(url + path);
    await window.getByText('Shop').first().waitFor();
    await sleep(undisturbedMs);
    const wakes = await countWakes(window, () => sleep(idleMs));
    report({
      what: `Timers that wake the renderer on ${screen}`,
      measured: `${wakes} in ${idleMs / 1_000} s`,
      target: 'none',
      met: wakes === 0,
    });
  }
});
