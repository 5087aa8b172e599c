import { existsSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shared } from '../../support/clean-up.ts';
import { jobFolders, ok, startHallvi, waitsFor } from '../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../support/model-server.ts';
import { describeWith } from '../../support/needs.ts';
import { filesHolding, freePort, scratchFolder, until } from '../../support/scratch.ts';
import { makeKey, startSshServer } from '../../support/ssh-server.ts';

const failedWith = (cause) => ({
  status: 'failed',
  failure: expect.stringMatching(cause),
  evidence: [{ status: 'failed', exitCode: null }],
});

describeWith(['sshd'], 'a server over SSH', () => {
  const hallvi = shared(() => startHallvi());

  test('is reached over one shared connection, and keeps no job folder', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    await app.ask('/run true');
    const before = server.connections;
    for (const word of ['one', 'two'])
      expect((await app.ask(`/run echo ${word}`)).evidence).toMatchObject([{ output: `${word}\n` }]);
    await expect.poll(() => jobFolders(server.home)).toEqual([]);
    expect(server.connections).toBe(before);
    const { address, user, port } = server.host;
    expect((await app.inspect()).application.host).toMatchObject({
      address,
      user,
      port,
      provider: null,
      serverId: null,
    });
  });

  test('takes more commands at once than one connection has channels', async () => {
    const server = await startSshServer();
    const requests = [];
    for (let count = 0; count < 13; count++) {
      requests.push(
        await (await hallvi.addApplication({ host: server.host })).send(
          `/run echo started; until [ -e go ]; do sleep 0.5; done`,
        ),
      );
      await requests.at(-1).printed('started');
    }
    writeFileSync(join(server.home, 'go'), '');
    for (const request of requests)
      expect((await request.until('completed')).evidence).toMatchObject([{ output: 'started\n' }]);
  });

  test('delivers a Stop that was pressed while the server was lost, once that is back', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send(`/run trap 'touch stopped; exit' TERM; ${waitsFor('go')}`);
    await request.printed('started');
    server.offline = true;
    server.cutConnections();
    await expect.poll(async () => (await request.read()).evidence[0].summary).toContain('stopped answering');
    expect((await hallvi.cli(['wait', request.handle, '--timeout', '1'])).stderr).toContain(
      'The server has stopped answering',
    );
    await app.stop();
    await request.finished();
    const { connections } = server;
    await until(() => server.connections > connections + 1);
    server.offline = false;
    await until(() => existsSync(join(server.home, 'stopped')));
  });

  test('delivers a Stop that met a refused key, once a sign-in works again', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send(`/run trap 'touch stopped; exit' TERM; ${waitsFor('go')}`);
    await request.printed('started');
    const key = `${server.host.identityFile}.pub`;
    server.offline = true;
    server.cutConnections();
    await app.stop();
    await request.finished();
    renameSync(key, `${key}.away`);
    server.offline = false;
    const { connections } = server;
    await until(() => server.connections > connections);
    await app.ask('/check');
    renameSync(`${key}.away`, key);
    await ok(hallvi.owner('POST', '/hosts/check', server.host));
    await until(() => existsSync(join(server.home, 'stopped')));
  });

  test('goes on with a command through a dropped connection, and no output is lost or repeated', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send(
      `/run echo ran >> count; ${waitsFor('go')}; echo while away; touch away; ${waitsFor('end')}`,
    );
    await request.printed('started');
    server.offline = true;
    const before = server.connections;
    server.cutConnections();
    writeFileSync(join(server.home, 'go'), '');
    await until(() => existsSync(join(server.home, 'away')) && server.connections > before + 1);
    const summary = async () => (await request.read()).evidence[0].summary;
    await expect.poll(summary).toContain('The server has stopped answering');
    expect((await request.read()).status).toBe('working');

    server.offline = false;
    await request.printed('while away');
    expect(await summary()).toBeNull();
    writeFileSync(join(server.home, 'end'), '');
    expect((await request.until('completed')).evidence).toMatchObject([
      { exitCode: 0, output: 'started\nwhile away\nstarted\n' },
    ]);
    expect(readFileSync(join(server.home, 'count'), 'utf8')).toBe('ran\n');
  });

  test('that is away at Stop is said to be, and the command is ended when it is back', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send(`/run trap 'touch ended; exit' TERM; ${waitsFor('never')}`);
    await request.printed('started');
    server.offline = true;
    server.cutConnections();
    await app.stop();
    expect(await request.read()).toMatchObject({
      status: 'cancelled',
      evidence: [{ summary: expect.stringContaining('may still be running') }],
    });

    server.offline = false;
    await app.ask('/run true');
    await expect.poll(() => existsSync(join(server.home, 'ended'))).toBe(true);
  });

  test('that stops accepting the key part way leaves the command running, for Continue to collect', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send(`/run ${waitsFor('go')}; echo finished`);
    await request.printed('started');
    const authorized = join(server.folder, 'id.pub');
    renameSync(authorized, `${authorized}.away`);
    server.cutConnections();
    expect((await request.until('interrupted')).evidence).toMatchObject([
      { summary: expect.stringMatching(/lost contact.*refused the sign-in/) },
    ]);

    renameSync(`${authorized}.away`, authorized);
    await app.continue();
    writeFileSync(join(server.home, 'go'), '');
    expect((await request.until('completed')).evidence).toMatchObject([{ exitCode: 0, output: 'started\nfinished\n' }]);
  });

  test('that is slow to answer never starts a command that was stopped meanwhile', async () => {
    const server = await startSshServer();
    const answer = Promise.withResolvers();
    server.heldUntil = answer.promise;
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send('/run touch ran');
    const queued = await app.send('/run true');
    await until(() => server.connections > 0);
    const stopped = app.stop();
    await queued.until('cancelled');
    answer.resolve();
    await stopped;
    expect(await request.read()).toMatchObject({ status: 'cancelled', evidence: [{ status: 'interrupted' }] });
    expect(existsSync(join(server.home, 'ran'))).toBe(false);
  });

  test('ends a command at its time limit', async () => {
    const server = await startSshServer();
    await hallvi.connectModel(await startModelServer(bash('sleep 600', { timeoutSeconds: 1 }), 'It hung.'));
    const { evidence } = await (await hallvi.addApplication({ host: server.host })).ask('Try');
    expect(evidence).toMatchObject([
      { status: 'failed', exitCode: null, summary: expect.stringContaining('timed out') },
    ]);
  });

  test('that cannot be reached, or refuses the key, gives the cause', async () => {
    const server = await startSshServer();
    const run = async (change) =>
      (await hallvi.addApplication({ host: { ...server.host, ...change } })).ask('/run true');
    expect(await run({ port: await freePort() })).toMatchObject(
      failedWith(/did not run.*cannot reach.*Connection refused/),
    );

    const identityFile = join(scratchFolder(), 'other');
    makeKey(identityFile);
    expect(await run({ identityFile })).toMatchObject(failedWith(/refused the sign-in.*authorized_keys/));
    expect(await run({ port: await freePort() })).toMatchObject(failedWith(/did not run.*cannot reach/));
  });

  test('is sent nothing unless it shows the confirmed key, and both fingerprints are named', async () => {
    const server = await startSshServer();
    const confirmed = server.host.hostKeyFingerprint;
    const app = await hallvi.addApplication({ host: server.host });
    await app.ask('/run true');
    const changed = await server.changeHostKey();

    const { failure } = await app.ask('/run touch reached');
    expect(failure).toContain(`Expected ${confirmed}, but the server showed ${changed}`);
    const wrong = makeKey(join(scratchFolder(), 'wrong'));
    const never = await hallvi.addApplication({ host: { ...server.host, hostKeyFingerprint: wrong } });
    expect((await never.ask('/run touch reached')).failure).toContain(
      `Expected ${wrong}, but the server showed ${changed}`,
    );
    expect(existsSync(join(server.home, 'reached'))).toBe(false);

    const { fingerprint } = await ok(hallvi.owner('POST', '/hosts/key', server.host));
    await app.change({ host: { ...server.host, hostKeyFingerprint: fingerprint } });
    expect([fingerprint, (await app.ask('/run true')).status]).toEqual([changed, 'completed']);
    expect(existsSync(join(hallvi.home, '.ssh', 'known_hosts'))).toBe(false);
  });

  test('is known by any of its keys, pasted as ssh-keygen prints it', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({
      host: { ...server.host, hostKeyFingerprint: `256 ${server.fingerprints.ecdsa} root@box (ECDSA)` },
    });
    expect((await app.ask('/run true')).status).toBe('completed');
  });

  test.each(['[::1]', '::/64'])('is reached at the IPv6 address %s', async (address) => {
    const server = await startSshServer({ address: '::1' });
    const app = await hallvi.addApplication({ host: { ...server.host, address } });
    expect((await app.ask('/run true')).evidence).toMatchObject([
      { exitCode: 0, target: `${server.host.user}@[::1]:${server.host.port}` },
    ]);
  });

  test('with an encrypted key asks for the passphrase in Hallvi, and keeps it sealed', async () => {
    const keyPassphrase = "the key's $passphrase";
    const server = await startSshServer({ keyPassphrase });
    const check = async (more) => (await hallvi.owner('POST', '/hosts/check', { ...server.host, ...more })).body;
    expect((await check()).error).toMatch(/is encrypted. Enter its passphrase/);
    const app = await hallvi.addApplication({ host: { ...server.host, keyPassphrase } });
    expect((await check({ keyPassphrase: 'not the one' })).error).toMatch(/passphrase does not open/);
    expect((await app.ask('/run true')).status).toBe('completed');
    expect(filesHolding(hallvi.stateDir, keyPassphrase)).toEqual([]);
  });

  test('is found through the owner’s SSH config, by alias and jump host, whatever else it sets', async () => {
    const [jump, server] = [await startSshServer(), await startSshServer()];
    const home = scratchFolder();
    mkdirSync(join(home, '.ssh'), { recursive: true });
    const knownHosts = join(jump.folder, 'known_hosts');
    writeFileSync(knownHosts, `[127.0.0.1]:${jump.host.port} ${readFileSync(join(jump.folder, 'host.pub'))}`);
    const entry = (name, { user, port, identityFile }) =>
      `Host ${name}\n HostName 127.0.0.1\n User ${user}\n Port ${port}\n IdentityFile ${identityFile}\n`;
    const config = join(jump.folder, 'config');
    writeFileSync(
      config,
      `${entry('gate', jump.host)} UserKnownHostsFile ${knownHosts}\n${entry('shop', server.host)} ProxyJump gate\n RequestTTY force\n RemoteCommand tmux attach\n`,
    );
    writeFileSync(join(home, '.ssh', 'config'), `Include ${config}\n`);

    const own = await startHallvi({ home });
    const app = await own.addApplication({
      host: { kind: 'ssh', address: 'shop', hostKeyFingerprint: server.host.hostKeyFingerprint },
    });
    expect((await app.ask('/run pwd')).evidence).toMatchObject([
      { output: `${server.home}\n`, target: `${server.host.user}@shop:${server.host.port}` },
    ]);
    expect(jump.connections).toBeGreaterThan(0);
  });

  test('is reached from a state folder whose path has spaces and a %, and is too long for a socket', async () => {
    const server = await startSshServer();
    const home = join(scratchFolder(), 'a home with spaces, 100% of them in a path far too long for a socket');
    mkdirSync(home);
    const own = await startHallvi({ home });
    expect((await (await own.addApplication({ host: server.host })).ask('/run true')).status).toBe('completed');
    await own.process.kill('SIGTERM');
  });
});

describeWith(['sshd', 'root', 'sudo', 'fish'], 'a server with a user of its own', () => {
  const hallvi = shared(() => startHallvi());
  const tricky = `name='^x$'; for word in "a b" $name; do echo "$word"; done`;

  test.each([
    ['bash', '.bashrc', 'echo Welcome; echo warning >&2; printf "no newline"; trap "echo Goodbye" EXIT'],
    ['fish', '.config/fish/config.fish', 'echo Welcome; printf "no newline"'],
  ])('gives clean output under a noisy %s login shell', async (shell, file, noise) => {
    const server = await startSshServer({ account: { shell: `/usr/bin/${shell}`, sudo: 'passwordless' } });
    mkdirSync(join(server.home, file, '..'), { recursive: true });
    writeFileSync(join(server.home, file), `${noise}\n`);
    await hallvi.connectModel(await startModelServer(bash('id -un', { asRoot: true }), 'Done.'));
    const app = await hallvi.addApplication({ host: server.host });
    expect((await app.ask(`/run ${tricky}; id -un`)).evidence).toMatchObject([
      { exitCode: 0, output: 'a b\n^x$\ndeploy\n' },
    ]);
    expect((await app.ask('As root')).evidence).toMatchObject([{ exitCode: 0, output: 'root\n' }]);
  });

  test('runs a whole script as root, secrets included, and Stop ends it', async () => {
    const server = await startSshServer({ account: { sudo: 'passwordless' } });
    const script = `cd ${server.folder}/root && printf %s "$DB_PASSWORD" | cat > private; ${waitsFor('never')}`;
    await hallvi.connectModel(
      await startModelServer(call('application_status', {}), bash(script, { asRoot: true, secrets: ['DB_PASSWORD'] })),
    );
    const app = await hallvi.addApplication({ host: server.host });
    await app.putSecret('DB_PASSWORD', 'for root only');
    const request = await app.send('Configure it');
    const { evidence } = await request.printed('started');
    expect(JSON.parse(evidence[0].output).server).toMatchObject({ user: 'deploy', root: 'sudo' });
    expect(readFileSync(join(server.folder, 'root', 'private'), 'utf8')).toBe('for root only');
    await app.stop();
    expect((await request.read()).evidence[1].summary).toContain('ended the command');
    await expect.poll(() => jobFolders(join(server.folder, 'root'))).toEqual([]);
  });

  test('says before anything runs that sudo wants a password', async () => {
    const server = await startSshServer({ account: { sudo: 'password' } });
    await hallvi.connectModel(
      await startModelServer(call('application_status', {}), bash('touch ran', { asRoot: true }), 'I cannot.'),
    );
    const { evidence } = await (await hallvi.addApplication({ host: server.host })).ask('Install it');
    expect(JSON.parse(evidence[0].output).server.root).toBe('sudo-needs-password');
    expect(evidence[1]).toMatchObject({
      status: 'failed',
      summary: expect.stringMatching(/did not run.*passwordless sudo/),
    });
  });

  test('whose disk is full can still be told to free it', async () => {
    const server = await startSshServer({ account: { diskFull: true } });
    const app = await hallvi.addApplication({ host: server.host });
    expect((await app.ask('/run df -P . | grep -o 100%; rm filler')).evidence).toMatchObject([
      { exitCode: 0, output: '100%\n' },
    ]);
    expect((await app.ask('/run ls .hallvi')).evidence).toMatchObject([{ exitCode: 0, output: 'jobs\n' }]);
  });

  test('that reboots during a command gives an unknown result, and the command is not sent again', async () => {
    const server = await startSshServer({ account: {} });
    const app = await hallvi.addApplication({ host: server.host });
    const request = await app.send(`/run echo ran >> count; ${waitsFor('never')}`);
    await request.printed('started');
    await server.reboot();
    expect(await request.until('failed')).toMatchObject({
      failure: expect.stringContaining('result is unknown'),
      evidence: [{ status: 'interrupted', exitCode: null, output: 'started\n' }],
    });
    expect(readFileSync(join(server.home, 'count'), 'utf8')).toBe('ran\n');
  });
});
