import { describe, expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { makeRepository } from '../../../support/repository.ts';

describe('Before a deployment', () => {
  const world = shared(async () => ({ hallvi: await startHallvi() }));
  // Nothing here is approved, so this server is never called.
  const host = {
    kind: 'ssh',
    address: '127.0.0.1',
    port: 1,
    user: 'nobody',
    hostKeyFingerprint: `SHA256:${'A'.repeat(43)}`,
  };
  const add = (files, fields) =>
    world.hallvi.addApplication({
      host,
      permissionMode: 'pi-decides',
      repositoryUrl: makeRepository(files).folder,
      ...fields,
    });

  test('Pi saves a recipe unasked, but the owner approves its public port and reads its files', async () => {
    const { hallvi } = world;
    const agent = { image: 'a', network_mode: 'host', volumes: ['/var/run/docker.sock:/s'] };
    const content = JSON.stringify({ services: { web: { build: '.', ports: ['80:3000'] }, agent } });
    const recipe = { publicPorts: [80], files: [{ path: 'compose.yaml', content }] };
    await hallvi.connectModel(await startModelServer(call('save_recipe', recipe), call('deploy', {}), 'Declined.'));
    const application = await add({ Dockerfile: 'FROM a' });
    const request = await application.send('Deploy this repository');
    await request.until('waiting-for-approval');
    const { applications } = await ok(hallvi.owner('GET', '/overview'));
    const [{ reason, details, risks }] = applications.find(({ id }) => id === application.id).approvals;
    expect(reason).toBe('It opens a port that is not open now.');
    expect(details).toContainEqual({ label: 'Public ports', value: '80' });
    expect(details).toContainEqual({ label: 'Adds a file', value: `compose.yaml:\n${content}` });
    expect(risks.map(({ kind }) => kind)).toEqual(['opens-port', 'opens-port', 'root']);
    await request.decline();
    await request.until('completed');
    expect((await ok(hallvi.owner('GET', `${application.path}/deployments`))).history).toEqual([]);
  });

  test('a command that cannot begin says why', async () => {
    const application = await add({ Dockerfile: 'FROM a' });
    for (const [message, failure] of [
      ['/deploy main please', 'Write /deploy alone, or with one branch'],
      ['/deploy nowhere', 'nowhere'],
      ['/rollback', 'keeps no earlier good release'],
      ['/restart', 'Send /deploy first'],
    ])
      expect(await application.ask(message)).toMatchObject({
        status: 'failed',
        failure: expect.stringContaining(failure),
      });
    await ok(world.hallvi.owner('PUT', `${application.path}/recipe`, { secrets: ['API_KEY'] }));
    expect((await application.ask('/deploy')).failure).toContain('no secret named API_KEY');
    expect((await (await add({}, { host: null })).ask('/deploy')).failure).toContain('no server yet');
  });

  test('a recipe that holds a secret, or a path out of the repository, is refused', async () => {
    const application = await add({});
    await application.putSecret('API_KEY', 'open-sesame');
    const save = async (recipe) => (await world.hallvi.owner('PUT', `${application.path}/recipe`, recipe)).body.error;
    expect(await save({ files: [{ path: 'Dockerfile', content: 'FROM a\nENV KEY=open-sesame' }] })).toMatch(
      /^Dockerfile seems to hold a secret, on line 2/,
    );
    expect(await save({ dockerfile: '../Dockerfile' })).toContain('inside the repository');
    const content = `environment:\n  POSTGRES_PASSWORD: \${DB_PASSWORD}\n  DATABASE_URL: postgres://app:\${DB_PASSWORD}@db/app\n  SECRET_KEY: \${SECRET_KEY:?}`;
    expect(await save({ files: [{ path: 'compose.yaml', content }] })).toBeUndefined();
  });
});
