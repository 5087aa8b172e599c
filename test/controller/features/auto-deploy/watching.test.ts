import { beforeEach, describe, expect, test } from 'vitest';
import { startDockerServer } from '../../../support/docker-server.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { describeWith } from '../../../support/needs.ts';
import { addShop } from '../../../support/releases.ts';
import { startGitServer } from '../../../support/repository.ts';
import { until } from '../../../support/scratch.ts';
import { startSite } from '../../../support/watching.ts';

let rig;
beforeEach(async () => {
  const [hallvi, model] = await Promise.all([startHallvi(), startModelServer()]);
  await hallvi.connectModel(model);
  rig = { hallvi, model };
});

function watch(app) {
  const settings = (method, rest, body) => rig.hallvi.owner(method, `${app.path}/deployment-settings${rest}`, body);
  const sent = async () =>
    (await ok(rig.hallvi.http('GET', `/api${app.chat}/messages`))).messages.filter(
      ({ origin, body }) => origin === 'hallvi' && body.startsWith('/deploy'),
    );
  return {
    patch: (change) => settings('PATCH', '', change),
    set: (change) => ok(settings('PATCH', '', change)),
    look: () => ok(settings('POST', '/look')),
    commits: async () => (await sent()).map(({ body }) => body.split(' ')[1]),
    /** The request that Hallvi sends for a commit. */
    requestFor: async (commit) =>
      app.request(
        (await until(async () => (await sent()).find(({ body }) => body === `/deploy ${commit}`))).requestKey,
      ),
  };
}

/** With nothing to build, each release of it fails at once. */
async function addUnbuildable(fields) {
  const server = await startGitServer();
  const repository = server.add('acme/shop', undefined, { branch: 'trunk' });
  const app = await rig.hallvi.addApplication({ repositoryUrl: repository.url, ...fields });
  return { server, repository, app, ...watch(app) };
}

describe('watching a branch', () => {
  test('each deployment that is refused notifies once, and keeps a row in the history', async () => {
    const hook = await startSite();
    await ok(rig.hallvi.owner('PUT', '/webhook', { url: hook.url, format: 'json' }));
    const { repository, app, set, look, requestFor } = await addUnbuildable();
    await set({ mode: 'automatic' });
    const { failure } = await (await requestFor(repository.first)).until('failed');
    const told = () => hook.requests.slice(1).map(({ body }) => JSON.parse(body).text.replace(/.*trouble\. /, ''));
    await until(() => told().length > 0);
    const second = repository.commit();
    await look();
    const refusals = [repository.first, second].map(
      (id) => `The automatic deployment of ${id.slice(0, 7)} was refused.`,
    );
    await expect.poll(told).toEqual(refusals);

    const read = (path) => ok(rig.hallvi.owner('GET', app.path + path));
    const { history } = await read('/deployments');
    expect(history).toMatchObject(
      [second, repository.first].map((commit) => ({ commit, status: 'failed', refused: true })),
    );
    expect((await read(`/deployments/${history[1].id}`)).summary).toBe(failure);
    expect((await app.inspect()).condition).toMatchObject({ tone: 'warn', text: refusals[1].slice(0, -1) });
  });

  test('each commit gets one attempt, also across a restart, and a commit pushed meanwhile is found', async () => {
    const { repository, app, set, look, commits, requestFor } = await addUnbuildable();
    await set({ mode: 'automatic' });
    await (await requestFor(repository.first)).until('failed');
    await rig.hallvi.restart();
    await look();
    expect(await commits()).toEqual([repository.first]);
    expect((await app.inspect()).deployment).toEqual({
      ...{ mode: 'automatic', branch: 'trunk', paused: false, watching: true, deployed: null },
      latest: repository.first,
      blocked: expect.stringContaining('one attempt'),
    });

    await rig.hallvi.process.kill();
    const second = repository.commit();
    await rig.hallvi.start();
    await (await requestFor(second)).until('failed');
  });

  test('pausing stops all looking, and resuming deploys the newest commit alone', async () => {
    const { server, repository, set, look, commits, requestFor } = await addUnbuildable();
    await set({ mode: 'automatic', intervalSeconds: 1 });
    await requestFor(repository.first);
    const second = repository.commit();
    await (await requestFor(second)).until('failed');

    // Another application's watch is the clock against which this one is seen to stand still.
    const clock = await addUnbuildable({ host: null });
    expect(await set({ paused: true })).toMatchObject({ watching: false, latest: null, blocked: null });
    await clock.set({ mode: 'automatic', intervalSeconds: 1 });
    const before = server.requests;
    repository.commit();
    const newest = repository.commit();
    await look();
    await until(() => clock.server.requests >= 8);
    expect(server.requests).toBe(before);
    expect((await clock.set({})).blocked).toContain('no server yet');
    await ok(rig.hallvi.owner('DELETE', clock.app.path));

    await set({ paused: false });
    await requestFor(newest);
    expect(await commits()).toEqual([repository.first, second, newest]);
  });

  test('only the chosen branch counts, and what hides it is reported until it is fixed', async () => {
    const { server, repository, patch, set, look, commits, requestFor } = await addUnbuildable();
    repository.git('branch', 'release/live');
    expect((await patch({ mode: 'automatic', branch: 'live' })).body.error).toContain('no branch "live"');
    await set({ mode: 'automatic', branch: 'release/live' });
    await (await requestFor(repository.first)).until('failed');
    const later = repository.commit();
    expect((await look()).latest).toBe(repository.first);

    repository.git('branch', '-D', 'release/live');
    expect((await look()).blocked).toContain('no branch "release/live"');
    server.password = 'now private';
    repository.git('branch', 'release/live');
    expect((await look()).blocked).toContain('is private');
    server.password = undefined;
    await look();
    expect(await commits()).toEqual([repository.first, later]);
  });

  test.each([
    ['manual', null],
    ['automatic', 'trunk'],
  ])('a branch that is cleared goes back to the default, when deploying is %s', async (mode, branch) => {
    const { repository, app, set } = await addUnbuildable({ host: null });
    repository.git('branch', 'old');
    await set({ mode, branch: 'old' });
    expect((await set({ mode })).branch).toBe('old');
    repository.git('branch', '-D', 'old');
    expect((await set({ mode, branch: null })).branch).toBe(branch);
    expect((await ok(rig.hallvi.owner('GET', `${app.path}/repository/branches`))).current).toBe('trunk');
  });

  test('the how-to-deploy card survives a restart, and its answer starts a new operation', async () => {
    const { app, set } = await addUnbuildable({ host: null });
    rig.model.script(call('ask_how_to_deploy', { reason: 'Should pushes go live?' }), 'Waiting.', 'Carried on.');
    const request = await app.send('Deploy this repository.');
    await request.until('waiting-for-input');
    await rig.hallvi.restart();
    expect((await request.read()).attention).toMatchObject({ kind: 'input', reason: expect.stringContaining('how') });

    await set({ mode: 'manual', branch: 'trunk' });
    const { followUpRequestKey } = await request.until('completed');
    expect((await app.request(followUpRequestKey).until('completed')).answer).toBe('Carried on.');
    expect(rig.model.requests.at(-1).messages.at(-1).content).toContain('on request, from the branch trunk');
  });

  test.each(['always-ask', 'pi-decides', 'bypass'])('in %s Pi changes the settings without asking', async (mode) => {
    const { app } = await addUnbuildable({ host: null, permissionMode: mode });
    rig.model.script(call('deployment_settings', { mode: 'automatic', paused: true }), 'Done.');
    expect((await app.ask('Watch it, but not yet.')).status).toBe('completed');
    expect((await app.inspect()).deployment).toMatchObject({ mode: 'automatic', branch: 'trunk', paused: true });
  });
});

describeWith(['docker', 'root'], 'automatic deployment', () => {
  test("waits under the permission mode, skips to the newest commit, and leaves the owner's rollback alone", async () => {
    const server = await startDockerServer({ images: ['local/node:1'] });
    const shop = await addShop({ hallvi: rig.hallvi, server }, {}, { permissionMode: 'always-ask' });
    const { set, look, commits, requestFor } = watch(shop);
    await set({ mode: 'automatic' });
    const first = await requestFor(shop.repository.first);
    await first.until('waiting-for-approval');
    shop.repository.commit({ version: 'v2' });
    expect((await look()).blocked).toContain('waits for approval');
    const third = shop.repository.commit({ version: 'v3' });
    await shop.change({ permissionMode: 'pi-decides' });
    await first.decline();

    await (await requestFor(third)).until('completed');
    expect(await shop.visit()).toBe('v3');
    expect((await shop.inspect()).deployment).toMatchObject({ deployed: third, latest: third, blocked: null });

    const byHand = shop.repository.commit({ version: 'v4' });
    await set({ paused: true });
    await shop.must('/deploy');
    await shop.must('/rollback');
    await set({ paused: false });
    expect(await look()).toMatchObject({
      latest: byHand,
      blocked: expect.stringContaining('rolled back'),
      isIntended: true,
    });
    expect([await commits(), await shop.visit()]).toEqual([[shop.repository.first, third], 'v3']);

    // A later commit that is refused is not put down to that rollback.
    const broken = shop.repository.commit({ 'compose.yaml': 'services: [' });
    await look();
    await (await requestFor(broken)).until('failed');
    expect(await look()).toMatchObject({ blocked: expect.stringContaining('not running'), isIntended: false });
  }, 240_000);
});
