import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { addDeployment, addStack, saveObserved } from '../../../../controller/features/releases/queries.ts';
import { serverOf } from '../../../../controller/features/releases/running.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { shared } from '../../../support/clean-up.ts';
import { startDesktop } from '../../../support/desktop.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { describeWith } from '../../../support/needs.ts';
import { startDnsServer } from '../../../support/providers/dns-server.ts';
import { freePort, until } from '../../../support/scratch.ts';
import { makeKey, startSshServer } from '../../../support/ssh-server.ts';
import { addSite, makeCertificate, watched } from '../../../support/watching.ts';

const hallvi = shared(() => startHallvi());

describe('an application with only an address', () => {
  test('is checked in the background without asking or leaving a call, and /check never asks either', async () => {
    const { site, app } = await addSite(hallvi, { permissionMode: 'always-ask' });
    expect(await app.condition()).toMatchObject({ tone: 'live', text: 'Checks held' });
    expect(Object.keys(await app.findings())).toEqual(['address']);
    expect(site.requests).toMatchObject([{ headers: { 'user-agent': expect.stringMatching(/^Hallvi-Check\//) } }]);
    expect((await ok(hallvi.owner('GET', `${app.chat}/timeline`))).steps).toEqual([]);

    expect(await app.check()).toMatchObject({ status: 'completed', answer: expect.stringMatching(/HTTP 200 in/) });
    site.status = 302;
    expect((await app.check()).status).toBe('completed');
    expect(site.requests.map(({ path }) => path)).toEqual(['/', '/', '/']);
    site.status = 502;
    expect(await app.check()).toMatchObject({ status: 'failed', failure: expect.stringMatching(/answers HTTP 502/) });
  });

  test('is down at the third failure in a row, and at no fewer', async () => {
    const { site, app } = await addSite(hallvi);
    for (const status of [500, 500, 200, 500, 500]) {
      site.status = status;
      await app.check();
      expect((await app.condition()).tone).toBe(status === 200 ? 'live' : 'warn');
    }
    expect((await app.health()).incidents).toEqual([]);
    await app.check(2);
    expect(await app.condition()).toMatchObject({ tone: 'bad', text: 'The address answers HTTP 500' });

    site.status = 200;
    await app.check();
    const { incidents, history } = await app.health();
    expect(incidents).toMatchObject([{ kind: 'outage', ending: 'recovered' }]);
    expect(history.measures.up.mean).toBeCloseTo((100 * 3) / 9);
    expect(history.measures.up.steps.slice(0, 10)).toEqual(Array(10).fill(null));
  });

  test('that hangs gets one check at a time, and holds up no other', async () => {
    const [hung, well] = [await addSite(hallvi), await addSite(hallvi)];
    hung.site.status = null;
    for (const { app } of [hung, well]) await app.change({ checkIntervalSeconds: 1 });
    await until(() => well.site.requests.length >= 4);
    expect(hung.site.requests.length).toBe(2);
    for (const { app } of [hung, well]) await ok(hallvi.owner('DELETE', app.path));
  });

  test('loses its findings and its incident with its address', async () => {
    const { site, app } = await addSite(hallvi);
    site.status = 500;
    await app.check(3);
    await app.change({ address: null });
    await expect.poll(app.condition).toEqual({ tone: 'muted', text: 'New application' });
    expect(await app.health()).toMatchObject({ watched: false, findings: [], incidents: [{ ending: 'unwatched' }] });
    expect((await app.check()).failure).toMatch(/nothing to check/);
  });

  test('has its certificate judged', async () => {
    const tls = makeCertificate(30);
    const { app } = await addSite(hallvi, {}, { tls });
    expect(await app.condition()).toMatchObject({ tone: 'warn', text: 'The certificate is not trusted' });
    await ok(hallvi.owner('PUT', '/domains/settings', { rootCertificates: tls.cert }));
    expect((await app.check()).answer).toMatch(/Certificate \(passed\): The certificate expires in 29 days/);
  });

  test.each([0, 1.5, '60', 86_401])('refuses %j seconds between checks', async (checkIntervalSeconds) => {
    const { path } = await hallvi.addApplication();
    const { status, body } = await hallvi.owner('PATCH', path, { checkIntervalSeconds });
    expect([status, body.error]).toEqual([400, expect.stringMatching(/whole number from 1/)]);
  });
});

test('Pi can run the checks', async () => {
  const { app } = await addSite(hallvi, { permissionMode: 'always-ask' });
  const model = await startModelServer(call('run_checks', {}), 'It is well.');
  await hallvi.connectModel(model);
  expect((await app.ask('Is it well?')).status).toBe('completed');
  expect(JSON.stringify(model.requests.at(-1))).toContain('Address (passed)');
});

function pretendDeployed(store, { id: applicationId }, host, linkPort) {
  const server = serverOf(host);
  const release = { number: 1, commit: 'a'.repeat(40), subject: 'First', recipe: {} };
  store.run('PRAGMA foreign_keys = OFF');
  addStack(store, applicationId, 'shop', linkPort);
  addDeployment(store, {
    id: 'first',
    applicationId,
    executionId: '',
    kind: 'deploy',
    server,
    release,
    replaces: null,
  });
  saveObserved(store, applicationId, { server, home: '/home/shop', currentId: 'first', kept: [], services: [] });
}

describeWith(['sshd', 'root'], 'an application on a server', () => {
  test('is not called well for its server alone, and a server that goes is one outage', async () => {
    const server = await startSshServer();
    const dns = await startDnsServer(() => []);
    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [dns.resolver] }));
    const app = watched(hallvi, await hallvi.addApplication({ host: server.host }));
    await app.check(2);
    expect(Object.keys(await app.findings())).toEqual(['server', 'disk', 'memory']);
    expect((await app.condition()).tone).not.toBe('live');
    expect((await app.health()).history.measures.cpu.mean).toBeGreaterThan(0);

    server.offline = true;
    server.cutConnections();
    await app.check(3);
    expect(await app.condition()).toMatchObject({ tone: 'bad', text: 'The server does not answer' });
    expect((await app.findings()).disk.status).toBe('unknown');
    expect((await app.health()).incidents).toHaveLength(1);
    // Silence on loopback is never this computer's own, so no resolver is asked.
    expect(dns.asked).toEqual([]);
  });

  test('is checked at once when a screen finds its server lost or back, as are its neighbours and no others', async () => {
    const [server, other] = await Promise.all([startSshServer(), startSshServer()]);
    const sites = await Promise.all([server, server, other].map(({ host }) => addSite(hallvi, { host })));
    const [app, neighbour, elsewhere] = sites.map((each) => each.app);
    for (const each of [app, neighbour, elsewhere]) {
      await each.change({ checkIntervalSeconds: 3_600 });
      await until(async () => (await each.findings()).address?.status === 'passed');
    }
    const { checkedAt } = await elsewhere.health();

    server.offline = true;
    server.cutConnections();
    // However often it is found lost, that is one failure, and no incident.
    for (let times = 0; times < 4; times++) {
      await hallvi.owner('GET', `${app.path}/host/checks`);
      for (const each of [app, neighbour])
        await expect.poll(each.condition).toMatchObject({ text: 'Unconfirmed: The server does not answer' });
    }
    server.offline = false;
    await app.ask('/run true');
    for (const each of [app, neighbour])
      await expect.poll(async () => (await each.findings()).server.status).toBe('passed');
    expect((await elsewhere.health()).checkedAt).toBe(checkedAt);
  });

  test('still gets its incident while a server that comes and goes has it checked out of turn', async () => {
    const server = await startSshServer();
    const { site, app } = await addSite(hallvi, { host: server.host });
    await app.change({ checkIntervalSeconds: 3 });
    site.status = 500;
    await until(async () => {
      server.offline = !server.offline;
      server.cutConnections();
      await hallvi.owner('GET', `${app.path}/host/checks`);
      return (await app.condition()).tone === 'bad';
    });
    expect((await app.health()).incidents).toMatchObject([{ kind: 'outage' }]);
  });

  test('has a full disk as an incident of its own, which hides no outage', async () => {
    const server = await startSshServer({ account: { diskFull: true } });
    const { site, app } = await addSite(hallvi, { host: server.host });
    await app.check(2);
    expect(await app.condition()).toMatchObject({ tone: 'bad', text: 'The disk is 100% full, with 0 MB free' });
    site.status = 503;
    await app.check(3);
    expect((await app.health()).incidents.map(({ kind }) => kind)).toEqual(['outage', 'disk']);
  });

  test('that refuses the sign-in is a warning, and is left alone by its checks, its link and its traffic', async () => {
    const [server, own] = await Promise.all([startSshServer(), startHallvi()]);
    const host = { ...server.host, identityFile: join(server.folder, 'stranger') };
    makeKey(host.identityFile);
    const app = watched(own, await own.addApplication({ host }));
    await own.process.kill('SIGTERM');
    const store = openStore(own.stateDir);
    const linkPort = await freePort();
    pretendDeployed(store, app, host, linkPort);
    store.close();
    await own.start();

    expect((await app.check()).failure).toMatch(/Address \(unknown\): The private link needs the server/);
    const { connections } = server;
    const traffic = async () => (await ok(own.http('GET', `/api${app.path}/traffic/history`))).collection;
    await expect.poll(traffic).toMatchObject({ state: 'lost', detail: expect.stringMatching(/refused the sign-in/) });
    const page = await fetch(`http://127.0.0.1:${linkPort}`);
    expect([page.status, await page.text()]).toEqual([502, expect.stringContaining('waits before it signs in again')]);
    const { checkedAt } = await app.health();
    await app.change({ checkIntervalSeconds: 1 });
    await until(async () => (await app.health()).checkedAt > checkedAt);
    expect(await app.condition()).toMatchObject({ tone: 'warn', text: 'Hallvi cannot sign in to the server' });
    expect(server.connections).toBe(connections);

    copyFileSync(`${host.identityFile}.pub`, `${server.host.identityFile}.pub`);
    await app.check();
    const signedInAt = (await app.health()).checkedAt;
    await until(async () => (await app.health()).checkedAt > signedInAt);
    expect((await app.findings()).server.status).toBe('passed');
  });
});

describeWith(['electron', 'display'], 'in the desktop app', () => {
  test('a site is checked by name, and its certificate against the owner’s own authority', async () => {
    const desktop = await startDesktop();
    const tls = makeCertificate(30);
    await ok(desktop.owner('PUT', '/domains/settings', { rootCertificates: tls.cert }));
    const { site, app } = await addSite(desktop, {}, { tls });
    expect((await app.findings()).certificate).toMatchObject({ found: 'The certificate expires in 29 days' });
    await app.change({ address: site.url.replace('127.0.0.1', 'localhost') });
    expect((await app.check()).answer).toMatch(/Address \(passed\)/);
  });
});
