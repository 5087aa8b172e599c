import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { canInstallDocker, hostChecks } from '../../../../controller/hosts/checks.ts';
import { shared } from '../../../support/clean-up.ts';
import { startFreshServer } from '../../../support/fresh-server.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { describeWith } from '../../../support/needs.ts';
import { startSshServer } from '../../../support/ssh-server.ts';

const rig = shared(async () => {
  const [hallvi, model] = await Promise.all([startHallvi(), startModelServer()]);
  await hallvi.connectModel(model);
  const application = async ({ id }) =>
    (await ok(hallvi.owner('GET', '/overview'))).applications.find((each) => each.id === id);
  return { hallvi, model, application };
});

const statuses = (checks) => Object.fromEntries(checks.map(({ name, status }) => [name, status]));

describeWith(['sshd'], 'Pi connects a server', () => {
  const server = shared(startSshServer);
  const readKey = () => call('read_host_key', { ...server.host, intent: 'Read its key' });
  const connect = (more) => call('connect_server', { ...server.host, intent: 'Connect the server', ...more });

  test('in Always ask nothing reaches the server before an approval', async () => {
    const app = await rig.hallvi.addApplication({ host: null, permissionMode: 'always-ask' });
    const before = server.connections;
    rig.model.script(readKey(), connect(), 'Declined.');
    const request = await app.send('Use my server.');
    await request.decline();
    await request.decline();
    await request.until('completed');
    expect([server.connections, (await rig.application(app)).host]).toEqual([before, null]);
  });

  test('in Hallvi decides the owner confirms the fingerprint, and that settles the open card', async () => {
    const app = await rig.hallvi.addApplication({ host: null, permissionMode: 'pi-decides' });
    rig.model.script(call('ask_where_to_run', { reason: 'It has none.' }), readKey(), connect(), 'Connected.');
    const request = await app.send('Use my server.');
    const waiting = await request.until('waiting-for-approval');
    expect(waiting.evidence[1].summary).toContain(server.host.hostKeyFingerprint);
    expect((await rig.application(app)).approvals[0].command).toContain(server.host.hostKeyFingerprint);
    await request.approve();

    const { evidence } = await request.until('completed');
    expect(evidence[2].output.match(/^\S+/gm)).toEqual([
      'Sign-in',
      'Sudo',
      'Docker',
      'Compose',
      'Buildx',
      'Disk',
      'Memory',
    ]);
    expect(await rig.application(app)).toMatchObject({ host: server.host, cards: [] });
  });

  test('in Bypass it runs, but a wrong key or a refused sign-in leaves the old server', async () => {
    const app = await rig.hallvi.addApplication();
    const wrongKey = connect({ hostKeyFingerprint: `SHA256:${'A'.repeat(43)}` });
    rig.model.script(wrongKey, connect({ identityFile: join(server.folder, 'host') }), 'Failed.');
    const { evidence } = await app.ask('Move it.');
    expect(evidence.map(({ summary }) => summary).join('\n')).toMatch(
      /not the one you confirmed.*\n.*refused the sign-in/,
    );
    expect((await rig.application(app)).host).toEqual({ kind: 'local' });

    rig.model.script(readKey(), connect(), 'Moved.');
    await app.ask('Move it.');
    expect((await rig.application(app)).host).toEqual(server.host);
  });
});

describeWith(['sshd', 'sudo', 'root'], 'a fresh server', () => {
  // No test approves the script: the server shares this machine's files.
  test.each(['always-ask', 'pi-decides'])(
    'in %s installing Docker is one approval of the whole script',
    async (permissionMode) => {
      const { host } = await startFreshServer('passwordless');
      const app = await rig.hallvi.addApplication({ host, permissionMode });
      const report = await ok(rig.hallvi.owner('GET', `${app.path}/host/checks`));
      expect(statuses(report.checks)).toMatchObject({ Sudo: 'passed', Docker: 'failed', Compose: 'failed' });
      expect(Math.min(report.freeDiskBytes, report.memoryBytes)).toBeGreaterThan(1e8);

      rig.model.script(call('install_docker', {}), 'Declined.');
      const shown = [];
      for (const [message, ending] of [
        ['/install-docker', 'cancelled'],
        ['Install Docker.', 'completed'],
      ]) {
        const request = await app.send(message);
        await request.until('waiting-for-approval');
        shown.push((await rig.application(app)).approvals[0]);
        await request.decline();
        await request.until(ending);
      }
      const command = expect.stringMatching(/user='deploy'.*apt-get install.*usermod -aG docker "\$user"/s);
      expect(shown).toMatchObject(Array(2).fill({ command, risks: [{ kind: 'root' }] }));
    },
  );

  test('a sudo that wants a password is found on connecting, and stops only what needs root', async () => {
    const { host } = await startFreshServer('password');
    const report = await ok(rig.hallvi.owner('POST', '/hosts/check', host));
    expect(report).toMatchObject({ root: 'sudo-needs-password', canInstallDocker: false });
    expect(report.checks[1]).toMatchObject({
      status: 'warning',
      fix: expect.stringContaining('deploy ALL=(ALL) NOPASSWD'),
    });

    const app = await rig.hallvi.addApplication({ host });
    expect((await app.ask('/install-docker')).failure).toContain('Nothing ran. Installing Docker needs root.');
    expect((await app.ask('/run id -un')).evidence[0].output).toBe('deploy\n');
  });
});

describe('the checks', () => {
  const gigabyte = 2 ** 30;
  const well = {
    ...{ user: 'ubuntu', system: 'Ubuntu 24.04', distribution: 'ubuntu', root: 'sudo', docker: 'ready' },
    ...{ dockerVersion: '28.1.0', composeVersion: '2.37.1', buildxVersion: '0.13.1+ds1' },
    ...{ freeDiskBytes: 30 * gigabyte, memoryBytes: 1.9 * gigabyte },
  };

  test.each([
    [{ docker: 'missing', distribution: 'fedora' }, 'Docker', 'docs.docker.com'],
    [{ docker: 'stopped' }, 'Docker', '/install-docker'],
    [{ composeVersion: null, buildxVersion: '0.17.0' }, 'Compose', 'docker-compose-plugin'],
    [{ docker: 'snap' }, 'Docker', 'snap remove docker'],
    [{ composeVersion: '2.3.3' }, 'Compose', '2.24 or newer'],
    [{ buildxVersion: null }, 'Buildx', 'docker-buildx-plugin'],
    [{ composeVersion: 'v5.0.1' }, 'Buildx', '0.17 or newer'],
    [{ freeDiskBytes: gigabyte }, 'Disk', 'enlarge the disk'],
    [{ memoryBytes: gigabyte }, 'Memory', 'Add swap'],
  ])('%o is the one fault of %s, with its fix', (fault, name, fix) => {
    const facts = { ...well, ...fault };
    expect(hostChecks(facts).filter(({ status }) => status !== 'passed')).toMatchObject([
      { name, fix: expect.stringContaining(fix) },
    ]);
    expect(canInstallDocker(facts)).toBe(fix === '/install-docker');
  });

  test('what could not be read never passes', () => {
    const checks = hostChecks({ ...well, freeDiskBytes: null, memoryBytes: null });
    expect(statuses(checks)).toMatchObject({ Disk: 'unknown', Memory: 'unknown' });
  });
});
