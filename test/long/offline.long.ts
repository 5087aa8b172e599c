/** Runs itself again in a network namespace of its own, so that it can lose the network and no packet leaves. */
import { execFileSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { expect, test } from 'vitest';
import { visit } from '../../controller/features/checks/visit.ts';
import { cleanUp, shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startProcess } from '../support/processes.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { clearedEnvironment, listen, projectRoot, scratchFolder, until } from '../support/scratch.ts';
import { startSshServer } from '../support/ssh-server.ts';
import { addSite, startSite, watched } from '../support/watching.ts';

describeWith(['root', 'ip', 'sshd'], 'a computer that loses its network', () => {
  if (!process.env.IN_OWN_NETWORK) {
    test('tells that from an outage', async () => {
      const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/long/vitest.config.ts', 'offline'];
      const env = clearedEnvironment(scratchFolder(), { IN_OWN_NETWORK: '1', NO_COLOR: '1' });
      const { code, stdout, stderr } = await startProcess(
        'unshare',
        ['--net', '--mount', process.execPath, ...vitest],
        {
          env,
          cwd: projectRoot,
        },
      ).ended;
      expect([code, stdout], stderr).toEqual([0, expect.stringMatching(/Tests +7 passed/)]);
    });
    return;
  }

  const ip = (...commands) => execFileSync('ip', ['-batch', '-'], { input: `${commands.join('\n')}\n` });
  const hallvi = shared(() => {
    ip('link set lo up', 'link add wifi type veth peer name air', 'link set air up');
    return startHallvi();
  });
  /** Whatever is sent to this network's router gets no answer. */
  const join = (network) =>
    ip(
      'address flush wifi',
      'link set wifi up',
      `address add ${network}.2/24 dev wifi`,
      `route add default via ${network}.1`,
    );

  async function expectGap(app, why) {
    await app.check(3);
    expect(await app.condition()).toMatchObject({ tone: 'muted', text: `Not checked: This computer is ${why}` });
    expect(await app.health()).toMatchObject({ incidents: [], history: { measures: { up: { mean: 100 } } } });
  }

  test('a public address is down only while the resolver still reaches the internet', async () => {
    ip('address add 192.0.2.7/32 dev lo');
    const { app } = await addSite(hallvi, {}, { address: '192.0.2.7' });
    ip('address delete 192.0.2.7/32 dev lo');
    await expectGap(app, 'offline');

    join('192.168.1');
    const silent = createSocket('udp4');
    await once(silent.bind(0, '127.0.0.1'), 'listening');
    cleanUp(() => void silent.close());
    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [`127.0.0.1:${silent.address().port}`] }));
    await expectGap(app, 'offline');

    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [(await startDnsServer(() => [])).resolver] }));
    await app.check(3);
    expect(await app.condition()).toMatchObject({ tone: 'bad', text: 'The address does not answer' });
  });

  test('a private address is down only on the network where it answered', async () => {
    join('192.168.1');
    ip('route add local 192.168.1.9 dev lo src 192.168.1.2');
    const { app } = await addSite(hallvi, {}, { address: '192.168.1.9' });
    ip('route delete local 192.168.1.9 dev lo');
    join('10.7.7');
    await expectGap(app, 'on another network');

    join('192.168.1');
    await app.check(3);
    expect((await app.condition()).tone).toBe('bad');
  });

  test('so is a name that only its own network knows, for a site and for a server', async () => {
    join('192.168.1');
    ip('route add local 192.168.1.9 dev lo src 192.168.1.2');
    const hostsFile = `${scratchFolder()}/hosts`;
    writeFileSync(hostsFile, '192.168.1.9 nas.test site.test\n');
    execFileSync('mount', ['--bind', hostsFile, '/etc/hosts']);
    cleanUp(() => void execFileSync('umount', ['/etc/hosts']));
    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [(await startDnsServer(() => [])).resolver] }));
    const { site, app } = await addSite(hallvi, {}, { address: '192.168.1.9' });
    await app.change({ address: site.url.replace('192.168.1.9', 'site.test') });
    const server = await startSshServer({ address: '192.168.1.9' });
    // The rig's relay hides from sshd who is calling.
    const key = `${server.host.identityFile}.pub`;
    writeFileSync(key, `command="SSH_CONNECTION='192.168.1.2 1 192.168.1.9 22' sh" ${readFileSync(key)}`);
    const nas = watched(hallvi, await hallvi.addApplication({ host: { ...server.host, address: 'nas.test' } }));
    for (const each of [app, nas]) expect((await each.check()).status).toBe('completed');

    server.cutConnections();
    writeFileSync(hostsFile, '');
    ip('route delete local 192.168.1.9 dev lo');
    join('10.7.7');
    for (const each of [app, nas]) await expectGap(each, 'on another network');
    join('192.168.1');
    for (const each of [app, nas]) {
      await each.check(3);
      expect((await each.condition()).tone).toBe('bad');
    }
  });

  test('a far server is not given up for another address of its name', async () => {
    ip('address flush wifi');
    const port = new URL((await startSite({ address: '127.0.0.2' })).url).port;
    // While its queue is full it drops the first packet of a connection, which is sent again a second later.
    const program = `http.createServer((_, response) => response.writeHead(204).end())
      .listen({ host: '127.0.0.1', port: ${port}, backlog: 1 }, () => console.log('listening'))`;
    const far = startProcess(process.execPath, ['-e', program], { env: {} });
    await until(() => far.output.stdout);
    far.child.kill('SIGSTOP');
    const queued = [connect(port, '127.0.0.1'), connect(port, '127.0.0.1')].map((each) => each.on('error', () => {}));
    await Promise.all(queued.map((socket) => once(socket, 'connect')));
    setTimeout(() => far.child.kill('SIGCONT'), 500);
    const { resolver } = await startDnsServer(() => ['far.test A 127.0.0.1', 'far.test A 127.0.0.2']);
    const { answer } = await visit({ url: `http://far.test:${port}`, resolvers: [resolver] }, AbortSignal.any([]));
    expect(answer.status).toBe(204);
  });

  test.each(['127.0.0.1', 'localhost', '192.168.1.2'])('%s is down and back with no internet at all', async (name) => {
    ip('address flush wifi', 'link set wifi up', 'address add 192.168.1.2/24 dev wifi');
    await ok(hallvi.owner('PUT', '/domains/settings', { resolvers: [] }));
    const site = createServer((_, response) => response.end());
    const port = await listen(site, 0, '0.0.0.0');
    const app = watched(hallvi, await hallvi.addApplication({ host: undefined }));
    await app.change({ address: `http://${name}:${port}`, checkIntervalSeconds: 1 });
    await expect.poll(app.condition, { timeout: 30_000 }).toMatchObject({ tone: 'live' });
    site.close();
    await expect.poll(app.condition, { timeout: 30_000 }).toMatchObject({ tone: 'bad' });
    site.listen(port, '0.0.0.0');
    await expect.poll(app.condition, { timeout: 30_000 }).toMatchObject({ tone: 'live' });
    await ok(hallvi.owner('DELETE', app.path));
  });
});
