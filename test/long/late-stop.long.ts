import { expect, test } from 'vitest';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, dockerfile } from '../support/releases.ts';
import { watched } from '../support/watching.ts';

/** Releases 1 and 2 have gone live. Release 3 is building when the server is lost and the owner presses Stop. */
async function stopWhileLost(buildSeconds) {
  const [server, hallvi] = await Promise.all([startDockerServer({ images: ['local/node:1'] }), startHallvi()]);
  const shop = watched(hallvi, await addShop({ hallvi, server }));
  await shop.must('/deploy');
  shop.repository.commit({ version: 'v2' });
  await shop.must('/deploy');
  const slowStep = `RUN ["node", "-e", "console.log(6 * 7000); setTimeout(() => {}, ${buildSeconds}000)"]\n`;
  shop.repository.commit({ version: 'v3', Dockerfile: dockerfile + slowStep });
  const request = await shop.send('/deploy');
  await request.printed('42000');
  server.offline = true;
  server.cutConnections();
  await shop.stop();
  await request.finished();
  const status = async () => (await shop.deployments()).history[0].status;
  expect(await status()).toBe('unknown');
  return { server, hallvi, shop, request, status };
}

async function stopTooLate() {
  const world = await stopWhileLost(8);
  const finished = `cd ${world.shop.folder} && grep -qx 3 good && ! ls starts/*/unfinished 2>/dev/null && echo yes || true`;
  await expect.poll(() => world.server.run(finished), { timeout: 120_000, interval: 500 }).toBe('yes');
  return world;
}

describeWith(['docker'], 'A release whose Stop could not reach its server', () => {
  test('is stopped once the server is back, if it is still building', async () => {
    const { server, shop, status } = await stopWhileLost(900);
    server.offline = false;
    await expect.poll(shop.condition).toMatchObject({ tone: 'live' });
    expect([await status(), await shop.visit()]).toEqual(['stopped', 'v2']);
  });

  test('is recorded as live, if it went live meanwhile', async () => {
    const { server, hallvi, shop, request, status } = await stopTooLate();
    expect((await hallvi.cli(['app', 'status', shop.id])).stdout).toContain('Release 3 may be running instead');
    server.offline = false;
    await expect.poll(shop.condition).toMatchObject({ tone: 'live' });
    expect(await status()).toBe('live');
    expect(await request.finished()).toMatchObject({ status: 'cancelled', wentLive: 3 });
    expect((await hallvi.cli(['wait', request.handle])).stdout).toContain('Release 3 went live');
    await shop.must('/rollback');
    expect(await shop.visit()).toBe('v2');
  });

  test('is what a /rollback goes back from, if that is sent as the server returns', async () => {
    const { server, shop } = await stopTooLate();
    server.offline = false;
    await shop.must('/rollback');
    expect(await shop.visit()).toBe('v2');
  });

  test('stays stopped after a /down that is sent as the server returns', async () => {
    const { server, shop, status } = await stopTooLate();
    server.offline = false;
    await shop.must('/down');
    await expect.poll(status).toBe('live');
    expect((await shop.must('/status')).result).toMatchObject({ release: 3, downtime: { kind: 'down' } });
    await shop.must('/up');
    expect(await shop.visit()).toBe('v3');
  });

  test.each(['/restart', '/rollback'])('is not undone by a %s that is sent before Hallvi knows', async (message) => {
    const { server, shop } = await stopTooLate();
    await shop.change({ permissionMode: 'always-ask' });
    const request = await shop.send(message);
    await request.until('waiting-for-approval');
    server.offline = false;
    await request.approve();
    expect((await request.finished()).failure).toContain('Nothing ran');
    expect(await shop.visit()).toBe('v3');
  });
});
