import { expect, test } from 'vitest';
import { completed, ended } from '../support/backups.ts';
import { shared } from '../support/clean-up.ts';
import { shopTemplate } from '../support/coolify-template.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop } from '../support/releases.ts';

const compose = (services, more) => JSON.stringify({ services, ...more });
const web = { build: '.', ports: ['80:3000'] };

describeWith(['docker'], 'what Hallvi read of a commit, on a server', () => {
  const world = shared(async () => ({
    server: await startDockerServer({ images: ['local/node:1'] }),
    hallvi: await startHallvi(),
  }));
  const read = (app, path) => ok(world.hallvi.owner('GET', app.path + path));

  test('a template runs with its generated values, addresses and files, and keeps them', async () => {
    const app = await addShop(world, { 'compose.yaml': shopTemplate });
    await completed(await app.send('/deploy'));
    const { link, endpoints } = await app.deployments();
    const first = JSON.parse(await app.visit('/env'));
    const { value: password } = await read(app, '/secrets/SERVICE_PASSWORD_DB');
    expect(first).toMatchObject({
      ORIGIN: link.url,
      API: endpoints[0].url,
      DATABASE: expect.stringMatching(new RegExp(`^postgres://[a-z]{16}:${password}@db/orders$`)),
      PRICE: '$5',
    });
    expect(await (await fetch(first.API)).text()).toBe('v1');
    expect(await app.visit('/read?path=/etc/shop.conf')).toBe('greeting = $NOT_A_VARIABLE\n');
    expect(await app.visit('/write?path=/themes/dark', { method: 'POST', body: 'kept' })).toBe('');
    expect(await read(app, '/secrets-in-use')).toMatchObject({ outdated: [], problem: null });

    app.repository.commit({ 'compose.yaml': shopTemplate.replace('greeting =', 'farewell =') });
    await completed(await app.send('/deploy'));
    expect(JSON.parse(await app.visit('/env')).DATABASE).toBe(first.DATABASE);
    expect(await app.visit('/read?path=/etc/shop.conf')).toContain('farewell');
    expect(await app.visit('/read?path=/themes/dark')).toBe('kept');
    await app.compose('down');
  });

  test('a bot deploys with no recipe, and its included worker gets the secrets for its env file', async () => {
    const app = await addShop(world, {
      Dockerfile: 'FROM local/node:1\nSTOPSIGNAL SIGKILL\nCMD ["node", "-e", "setInterval(() => {}, 1000)"]',
      'compose.yaml': compose({ bot: { build: '.' } }, { include: ['jobs/workers.yaml'] }),
      'jobs/workers.yaml': compose({ worker: { build: '..', env_file: '.env' } }),
    });
    await app.putSecret('QUEUE_TOKEN', 'open-sesame');
    await completed(await app.send('/deploy'));
    expect((await app.item()).address).toBeNull();
    expect(await app.compose(`exec -T worker node -p process.env.QUEUE_TOKEN`)).toBe('open-sesame');
    await app.compose('down');
  });

  test('a release stops if Compose’s reading reaches further than the approval said', async () => {
    const outside = await world.server.run(
      `echo 'services: {agent: {image: "local/node:1", privileged: "true"}}' >~/agent.yaml; echo ~/agent.yaml`,
    );
    const app = await addShop(world, { 'compose.yaml': compose({ web }, { include: [outside] }) });
    await app.saveRecipe({ service: 'web' });
    const { failure } = await ended(await app.send('/deploy'));
    expect(failure).toContain('on the server, agent is privileged. The approval did not say so');
    expect(await world.server.run('docker ps -aq --filter label=com.docker.compose.service=agent')).toBe('');
  });
});
