// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are Compose's variables
import { describe, expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { shopTemplate } from '../../../support/coolify-template.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { makeRepository } from '../../../support/repository.ts';

const compose = (services, more) => ({ 'compose.yaml': JSON.stringify({ services, ...more }) });
const web = { build: '.', ports: ['80:3000'] };

describe('A dry run', () => {
  const world = shared(async () => ({ hallvi: await startHallvi() }));
  /** With no server, and in the mode that would ask for anything else. */
  async function add(files, fields) {
    const repository = makeRepository({ Dockerfile: 'FROM a', ...files });
    const repositoryUrl = repository.folder;
    const application = await world.hallvi.addApplication({
      host: null,
      permissionMode: 'always-ask',
      repositoryUrl,
      ...fields,
    });
    return { ...application, repository, read: (path) => ok(world.hallvi.owner('GET', application.path + path)) };
  }

  test('gives the endpoints, missing variables, risks and data', async () => {
    const services = {
      web: {
        ...web,
        volumes: ['./uploads:/uploads', './site.conf:/etc/site.conf'],
        environment: ['A=${API_KEY:?}', 'B=$MAIL'],
      },
      db: { image: 'postgres:17', volumes: ['pg:/var/lib/postgresql/data'], environment: { PGDATA: '/cluster' } },
    };
    const application = await add({
      ...compose(services, { include: ['agent.yaml'], volumes: { pg: null } }),
      'agent.yaml': 'services: {agent: {image: a, volumes: ["/var/run/docker.sock:/s"]}}',
      'site.conf': '',
    });
    const { status, answer, result } = await application.ask('/deploy --dry-run');
    expect([status, answer]).toEqual(['completed', expect.stringContaining('needs a value for API_KEY')]);
    expect(result).toEqual({
      endpoints: [{ service: 'web', port: 3000 }],
      inPlace: true,
      missing: ['API_KEY', 'MAIL'],
      risks: [{ kind: 'root', text: 'agent can control the whole server. It controls Docker.' }],
      data: expect.any(Array),
    });
    expect(result.data.map(Object.values)).toEqual([
      ['web', '/uploads', './uploads'],
      ['db', '/var/lib/postgresql/data', 'pg'],
      ['db', '/cluster', null],
    ]);
    expect((await application.read('/deployments')).history).toEqual([]);
  });

  test('reads the commit that is named, with the flag before or after it', async () => {
    const application = await add({});
    const { first } = application.repository;
    application.repository.commit({ Dockerfile: 'FROM a\nEXPOSE 81\nVOLUME /data' });
    expect((await application.ask('/deploy --dry-run')).result).toMatchObject({
      endpoints: [{ port: 81 }],
      inPlace: true,
    });
    for (const message of [`/deploy --dry-run ${first}`, `/deploy ${first} --dry-run`])
      expect((await application.ask(message)).result).toMatchObject({
        endpoints: [{ service: 'web', port: null }],
        inPlace: false,
      });
    expect((await application.ask('/deploy --dry-run a b')).failure).toContain('Write /deploy --dry-run alone');
  });

  test('fails where a deploy would ask, and leaves the choices for the owner', async () => {
    const application = await add(compose({ books: web, films: web }));
    const outcome = await application.ask('/deploy --dry-run');
    expect([outcome.status, outcome.result]).toEqual(['failed', undefined]);
    const { choices } = await application.read('/deployments');
    await ok(world.hallvi.owner('PUT', `${application.path}/recipe`, choices[1].recipe));
    expect(await application.read('/deployments')).toMatchObject({ refusal: null, choices: [] });
    expect((await application.ask('/deploy --dry-run')).result.endpoints).toEqual([{ service: 'films', port: 3000 }]);
  });

  test('of a template names nothing as missing, and generates nothing', async () => {
    const pasted = { repositoryUrl: undefined, compose: shopTemplate };
    for (const application of [await add({ 'compose.yaml': shopTemplate }), await add({}, pasted)]) {
      const { result } = await application.ask('/deploy --dry-run');
      expect(result).toMatchObject({ endpoints: [{ service: 'shop' }, { service: 'api' }], missing: [] });
      expect(result.data.map(({ source }) => source)).toEqual(['uploads', './themes']);
      expect(JSON.stringify(await application.read('/secrets'))).not.toContain('SERVICE_');
    }
  });

  test('follows hallvi.yaml, whose public port a deploy then asks for', async () => {
    const host = {
      kind: 'ssh',
      address: '127.0.0.1',
      port: 1,
      user: 'nobody',
      hostKeyFingerprint: `SHA256:${'A'.repeat(43)}`,
    };
    const files = {
      ...compose({ books: web, films: web }),
      'hallvi.yaml': 'service: films\npublicPorts: [80]\nsecrets: [KEY]',
    };
    const application = await add(files, { host, permissionMode: 'pi-decides' });
    expect((await application.ask('/deploy --dry-run')).result).toMatchObject({
      endpoints: [{ service: 'films' }],
      missing: ['KEY'],
      risks: [{ kind: 'opens-port' }],
    });

    await application.putSecret('KEY', 'open-sesame');
    await ok(world.hallvi.owner('PUT', `${application.path}/recipe`, { service: 'books' }));
    const request = await application.send('/deploy');
    await request.until('waiting-for-approval');
    const { applications } = await ok(world.hallvi.owner('GET', '/overview'));
    expect(applications.find(({ id }) => id === application.id).approvals).toMatchObject([
      {
        reason: 'It opens a port that is not open now.',
        details: expect.arrayContaining([
          { label: 'Recipe file', value: 'hallvi.yaml. The saved recipe wins over its service.' },
        ]),
      },
    ]);
    await request.decline();
  });
});
