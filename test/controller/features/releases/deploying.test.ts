import { createHash, randomBytes } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeEach, expect, vi } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { startDockerServer } from '../../../support/docker-server.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { addShop, dockerfile, startVisitors } from '../../../support/releases.ts';
import { listen, until } from '../../../support/scratch.ts';
import { story } from '../../../support/story.ts';

// A test makes several releases.
vi.setConfig({ testTimeout: 240_000 });

const photo = randomBytes(1_500_000);

describeWith(['docker', 'fish'], 'A lone Dockerfile, on a server whose login shell is a noisy fish', () => {
  const world = shared(async () => {
    const server = await startDockerServer({ images: ['local/node:1'], shell: '/usr/bin/fish' });
    mkdirSync(join(server.home, '.config/fish'), { recursive: true, mode: 0o777 });
    writeFileSync(join(server.home, '.config/fish/config.fish'), 'echo Welcome; echo Mind the gap >&2');
    const hallvi = await startHallvi();
    return {
      server,
      hallvi,
      shop: await addShop({ server, hallvi }, { photo }, { name: 'Café & Shop', permissionMode: 'always-ask' }),
    };
  });
  // A Hallvi that a test starts again ends with that test.
  beforeEach(async () => {
    if (!world.hallvi.process.isRunning()) await world.hallvi.start();
  });
  const webContainers = () =>
    world.server.run('docker ps -a --filter label=hallvi.start --format "{{.Image}} {{.State}}"');
  const history = async () =>
    (await world.shop.deployments()).history.map(({ kind, release, status }) => `${kind} ${release} ${status}`);

  const chapter = story();

  chapter('one approval names the commit and the link, and that commit is what then answers there', async () => {
    const { hallvi, server, shop } = world;
    const request = await shop.send('/deploy');
    await request.until('waiting-for-approval');
    const [approval] = (await ok(hallvi.owner('GET', '/overview'))).applications[0].approvals;
    const details = Object.fromEntries(approval.details.map(({ label, value }) => [label, value]));
    expect(details).toMatchObject({
      Commit: `${shop.repository.first} on main: Start`,
      'Public ports': 'None published',
    });
    for (const command of ['tar -x', 'compose build', 'compose up', 'docker builder prune'])
      expect(approval.command).toContain(command);
    expect(await server.run('ls -A ~/.hallvi 2>/dev/null || true; docker ps -aq')).toBe('');

    shop.repository.commit({ version: 'unapproved' });
    await request.approve();
    const outcome = await request.until('completed');
    const { address, stack, condition } = await shop.item();
    expect(details['Private link']).toContain(address);
    expect(outcome.answer).toBe(
      `Deployed release 1 (${shop.repository.first.slice(0, 7)}). It answers at ${address} (HTTP 200).`,
    );
    expect(outcome.result).toEqual({ release: 1, commit: shop.repository.first, address });
    expect((await hallvi.cli(['wait', request.handle, '--json'])).json.result).toEqual(outcome.result);
    expect(outcome.evidence).toHaveLength(1);
    expect(outcome.operation.usage.inputTokens).toBe(0);
    expect(await shop.visit()).toBe('v1');
    expect([stack, condition.tone]).toEqual(['1 process', 'live']);
    expect((await shop.inspect()).deployment.deployed).toBe(shop.repository.first);
    expect(await server.run(`ls -A ${shop.folder}/releases/1`)).toBe(
      'Dockerfile\ncompose.hallvi.yaml\nphoto\nserver.cjs\nversion',
    );
    expect(await shop.compose('exec -T web sha256sum photo')).toContain(
      createHash('sha256').update(photo).digest('hex'),
    );
    expect(await server.run('docker ps --format "{{.Ports}}"')).not.toContain('->');
    await shop.change({ permissionMode: 'bypass' });
  });

  chapter('a release and a rollback drop no request, and the rollback builds nothing', async () => {
    const { shop } = world;
    const visitors = await startVisitors((await shop.item()).address);
    await shop.must('/deploy', { version: 'v2' });
    expect(await shop.visit()).toBe('v2');
    const { answer } = await shop.must('/rollback');
    expect(await shop.visit()).toBe('v1');
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1', 'v2'] });

    expect(answer).toContain('Migrations are not undone');
    expect((await shop.steps((await shop.deployments()).current.id)).map(({ name }) => name)).not.toContain('Build');
    expect((await shop.inspect()).deployment.deployed).toBe(shop.repository.first);
    expect(await webContainers()).toMatch(/^\S+web:1 running$/);
    expect((await shop.ask('/rollback')).failure).toMatch(/keeps no earlier good release. It keeps release 2/);
    expect((await shop.ask('/rollback 1')).failure).toMatch(/is the one that is running/);
  });

  chapter(
    'a release that fails to build, migrate, start or answer takes no traffic, and reports its step and log',
    async () => {
      const { shop } = world;
      const visitors = await startVisitors((await shop.item()).address);
      const migrate = 'echo column exists; exit 3';
      for (const [changes, recipe, step, log] of [
        [{ Dockerfile: `${dockerfile}RUN echo no such package && false` }, {}, 'Build', 'no such package'],
        [
          { Dockerfile: dockerfile },
          { migrate },
          'Migrate',
          'column exists\nThe migration command exited with code 3.',
        ],
        [{ version: 'crashes' }, {}, 'Check its health', 'The cache is not configured'],
        [{ version: 'sick' }, { healthSeconds: 1 }, 'Check its health', 'web was not healthy after 1 s'],
      ]) {
        shop.repository.commit(changes);
        await shop.saveRecipe(recipe);
        const { status, failure } = await shop.ask('/deploy');
        expect(status).toBe('failed');
        expect(failure).toContain(`failed at the step “${step}”. It took no traffic: release 1`);
        expect(failure).toContain(log);
      }
      expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1'] });
      const { condition, deployment } = await shop.inspect();
      expect(condition).toMatchObject({ tone: 'warn', text: expect.stringMatching(/^Release 6 .* failed/) });
      expect(deployment.deployed).toBe(shop.repository.first);
      expect(await webContainers()).toMatch(/^\S+web:1 running$/);
      await shop.saveRecipe({});
    },
  );

  chapter('a release that is stopped takes no traffic, and leaves no container', async () => {
    const { shop } = world;
    const request = await shop.send('/deploy');
    await request.printed('==> Check its health');
    await shop.stop();
    expect((await request.read()).status).toBe('cancelled');
    expect((await history())[0]).toBe('deploy 7 stopped');
    expect(await shop.visit()).toBe('v1');
    expect(await webContainers()).toMatch(/^\S+web:1 running$/);
  });

  chapter('a release ends on the server while Hallvi is dead, and Continue collects it', async () => {
    const { hallvi, server, shop } = world;
    const { address } = await shop.item();
    const commit = shop.repository.commit({ version: 'v8' });
    await shop.saveRecipe({ migrate: 'echo migrating; until [ -e /go ]; do sleep 0.1; done' });
    const request = await shop.send('/deploy');
    await request.printed('migrating');
    await hallvi.process.kill();
    await server.run('docker exec $(docker ps -q --filter name=-migration) touch /go || true');
    await until(async () => /^\S+web:8 running$/.test(await webContainers()));

    await hallvi.start();
    expect((await history())[0]).toBe('deploy 8 interrupted');
    await shop.continue();
    expect((await request.until('completed')).answer).toContain(`It answers at ${address}`);
    expect((await shop.inspect()).deployment.deployed).toBe(commit);
    const steps = await shop.steps((await shop.deployments()).current.id);
    expect(steps[0]).toMatchObject({ name: 'Send the commit', status: 'done' });
    expect(steps.filter(({ name }) => name === 'Migrate')).toMatchObject([{ status: 'done', output: 'migrating' }]);
    // Release 2 was rolled back from, so it is not the one to go back to.
    expect((await shop.deployments()).rollsBackTo).toBe(1);
    await shop.saveRecipe({});
  });

  chapter('the container gets the exact bytes of each secret, from one private file', async () => {
    const { server, shop } = world;
    const secrets = {
      DOLLAR: `abc$def \${HOME} $$ $(id)`,
      BCRYPT: '$2a$12$R9h/cIPz0gi.URNNX3kh2OPST9/PgBkqquzi.Ss7KIUgO2t0jWMUW',
      PEM: '-----BEGIN THING-----\r\nAAAA\n\n-----END THING-----\n',
      PUNCTUATION: ` a)b "c" 'd' #e \`f\` \\n \\$ \t é😀 \\`,
      EMPTY: '',
      USER: 'not-the-shells-user',
    };
    for (const [name, value] of Object.entries(secrets)) await shop.putSecret(name, value);
    await shop.must('/restart');
    expect(JSON.parse(await shop.visit('/env'))).toMatchObject(secrets);
    expect(await server.run(`cd ~/.hallvi && grep -rl not-the-shells-user . | xargs stat -c '%a %n'`)).toMatch(
      /^600 \S+secrets.env$/,
    );
  });

  chapter('the link says why it is down, and reopens on its port after a dropped network and a restart', async () => {
    const { hallvi, server, shop } = world;
    const { address } = await shop.item();
    server.offline = true;
    server.cutConnections();
    await expect.poll(() => shop.visit()).toMatch(/^Hallvi could not reach the application\. .*127\.0\.0\.1/);
    server.offline = false;
    expect(await shop.visit()).toBe('v8');

    await hallvi.process.kill();
    const squatter = createServer();
    await listen(squatter, Number(new URL(address).port));
    await hallvi.start();
    expect((await shop.deployments()).link.problem).toContain('Another program');
    squatter.close();
    await expect.poll(async () => (await shop.deployments()).link).toEqual({ url: address, problem: null });
    expect(await shop.visit()).toBe('v8');

    const rebound = await new Promise((resolve) =>
      request(address, { headers: { host: 'example.com' }, agent: false }, resolve).end(),
    );
    expect(rebound.resume().statusCode).toBe(403);
  });

  chapter('five good releases are kept, with their images, and logs are capped', async () => {
    const { server, shop } = world;
    for (const version of ['v9', 'v10', 'v11']) await shop.must('/deploy', { version });
    expect(await server.run(`ls ${shop.folder}/releases | sort -n | xargs`)).toBe('2 8 9 10 11');
    expect(await server.run('docker images "hallvi.local/*/*" --format "{{.Tag}}" | sort -n | xargs')).toBe(
      '2 8 9 10 11',
    );
    expect((await shop.ask('/rollback 1')).failure).toContain('keeps no good release "1"');
    const caps = await server.run(
      `docker inspect -f '{{index .HostConfig.LogConfig.Config "max-size"}}' $(docker ps -q)`,
    );
    expect(caps).toBe('10m\n10m');
  });

  chapter('a nearly full disk is refused before anything is built', async () => {
    const { hallvi, server } = world;
    const other = await addShop({ hallvi, server }, {}, { name: 'Full' });
    const folder = `${server.home}/.hallvi/apps/full-${other.id.slice(0, 6)}`;
    await server.run(`mkdir ${folder} && mount -t tmpfs -o size=20m tmpfs ${folder}`, { asRoot: true });
    expect((await other.ask('/deploy')).failure).toMatch(/No release is running.\nThe disk .* has 20 MB free/);
    expect(await other.item()).toMatchObject({ address: null, stack: '', condition: { tone: 'bad' } });
  });

  chapter('after a power cut in mid-release the old release serves, and the next deployment tidies up', async () => {
    const { server, shop } = world;
    shop.repository.commit({ version: 'sick' });
    const request = await shop.send('/deploy');
    await request.printed('==> Check its health');
    await server.reboot();
    expect((await request.until('failed')).failure).toMatch(/^Release 12 .* was cut off/);
    await expect.poll(() => shop.visit()).toBe('v11');
    await shop.must('/rollback 9');
    expect(await shop.visit()).toBe('v9');
    expect(await webContainers()).toMatch(/^\S+web:9 running$/);
  });
});
