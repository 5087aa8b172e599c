import { setTimeout as sleep } from 'node:timers/promises';
import { test } from 'vitest';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, startVisitors } from '../support/releases.ts';
import { medians, report } from './measure.ts';
import { startPlainCompose } from './plain-compose.ts';

const rounds = 11;
const loadedRounds = 4;
const clients = 8;
const files = { 'compose.yaml': 'services: { web: { build: ., ports: ["127.0.0.1:3000:3000"] } }' };

/**
 * One client asks every 20 ms while `release` runs. Gives the time until it sees `version`, and its longest wait for an
 * answer. Clients that never pause would take the cores from whichever release refuses them.
 */
async function watch(url, version, release) {
  const start = performance.now();
  const ending = release();
  let [last, pause] = [start, 0];
  for (let answer; answer !== version; await sleep(20)) {
    answer = await fetch(url, { headers: { connection: 'close' } }).then(
      (it) => it.ok && it.text(),
      () => false,
    );
    if (!answer) continue;
    pause = Math.max(pause, performance.now() - last);
    last = performance.now();
  }
  await ending;
  // Both go on for a moment after they end, with Hallvi's checks or Docker's tidying.
  await sleep(1_000);
  return { ms: last - start, pause };
}

let releases = 0;
function deploy(shop, address) {
  const version = `n${++releases}`;
  shop.repository.commit({ version });
  return watch(address, version, () => shop.must('/deploy'));
}
function composeUp(plain, flags) {
  const version = `n${++releases}`;
  return watch(plain.address, version, () => plain.release(version, flags));
}
const ratio = (ours, theirs) => `${(ours / theirs).toFixed(2)}x (${Math.round(ours)} ms and ${Math.round(theirs)} ms)`;

describeWith(['docker'], 'Releases', () => {
  test('beside plain docker compose up -d --build', async () => {
    const server = await startDockerServer({ images: ['local/node:1'] });
    const hallvi = await startHallvi();
    const shop = await addShop({ hallvi, server }, files);
    await shop.must('/deploy');
    const { address } = await shop.item();
    const plain = await startPlainCompose(server, files);

    const { ours, theirs } = await medians(rounds, {
      ours: async () => (await deploy(shop, address)).ms,
      theirs: async () => (await composeUp(plain)).ms,
    });
    report({
      what: 'From the request until the new version answers, of plain Compose',
      measured: ratio(ours, theirs),
      target: '1.1x',
      met: ours <= theirs * 1.1,
    });

    let tokens = 0;
    const visitors = await startVisitors(address, clients);
    for (let round = 0; round < loadedRounds; round++) {
      for (const [message, changes] of [
        ['/deploy', { version: `a${round}` }],
        ['/deploy', { version: `b${round}` }],
        ['/rollback'],
      ]) {
        const { usage } = (await shop.must(message, changes)).operation;
        tokens += usage.inputTokens + usage.outputTokens;
      }
    }
    await visitors.stop();
    const failed = visitors.failures.length;
    report({
      what: `Failed requests over ${loadedRounds * 2} releases and ${loadedRounds} rollbacks, with ${clients} keep-alive clients`,
      measured: `${failed} of ${[...visitors.answers.values()].reduce((sum, count) => sum + count, failed)}`,
      target: 'none',
      met: failed === 0,
    });
    report({ what: 'Model tokens', measured: tokens, target: 'none', met: tokens === 0 });

    // Between releases, the proxy's container is all that Hallvi leaves running.
    const statuses = await server.run(
      'for pid in $(docker top hallvi-proxy -o pid | tail -n +2); do cat /proc/$pid/status; done',
    );
    const megabytes = (field) =>
      [...statuses.matchAll(new RegExp(`^${field}:\\s*(\\d+)`, 'gm'))].reduce((sum, [, size]) => sum + size / 1_024, 0);
    report({
      what: 'Resident on the server, Caddy included',
      measured: `${megabytes('VmRSS').toFixed(1)} MB, of which ${megabytes('RssFile').toFixed(1)} MB is program files that the kernel can drop`,
      target: '50 MB',
      met: megabytes('VmRSS') < 50,
    });
  });

  test('replaced in place, beside plain docker compose up --force-recreate', async () => {
    const server = await startDockerServer({ images: ['local/node:1'] });
    const hallvi = await startHallvi();
    const withFiles = (count) => ({
      'compose.yaml': `services: { web: { build: ., ports: ["127.0.0.1:3000:3000"], volumes: ["data:/data", "./assets:/assets"] } }\nvolumes: { data: {} }`,
      '.dockerignore': 'assets\n.git',
      ...Object.fromEntries(Array.from({ length: count }, (_, at) => [`assets/${at % 20}/${at}.txt`, `${at}`])),
    });
    async function pauseWith(count) {
      const shop = await addShop({ hallvi, server }, withFiles(count));
      await shop.must('/deploy');
      const { address } = await shop.item();
      return async () => {
        shop.repository.commit({ 'assets/changed.txt': `${releases}` });
        return (await deploy(shop, address)).pause;
      };
    }
    const plain = await startPlainCompose(server, withFiles(300));
    const { few, many, theirs } = await medians(7, {
      few: await pauseWith(300),
      many: await pauseWith(3_000),
      theirs: async () => (await composeUp(plain, '--force-recreate')).pause,
    });
    report({
      what: 'The pause, of plain Compose’s gap',
      measured: ratio(few, theirs),
      target: '1.2x',
      met: few <= theirs * 1.2,
    });
    report({
      what: 'The pause with 3,000 unchanged mounted files, of that with 300',
      measured: ratio(many, few),
      target: 'flat, within 1.2x',
      met: many <= few * 1.2,
    });
  });
});
