import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { completed, ended } from '../support/backups.ts';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, startVisitors } from '../support/releases.ts';

const httpd = { command: 'httpd -f -p 3000 -h /app', stop_signal: 'SIGKILL' };

/** Its page /cgi-bin/back is what a second service answers, over one of the stack's own networks. */
const site = ({ web, back, ...top } = {}) => ({
  Dockerfile: 'FROM local/busybox:1\nCOPY . /app\nRUN chmod +x /app/cgi-bin/back\n',
  'cgi-bin/back': '#!/bin/sh\necho; wget -q -O - http://back:3000/version',
  'index.html': 'v1',
  'compose.yaml': JSON.stringify({
    services: {
      web: { build: '.', image: 'site', ports: ['3000'], depends_on: ['back'], ...httpd, ...web },
      back: { image: 'site', ...httpd, ...back },
    },
    ...top,
  }),
});

const deploy = async (application) => completed(await application.send('/deploy'));
const failure = async (application) => (await ended(await application.send('/deploy'))).failure;

/** Takes all that is left of Docker's own address pools. */
async function fillPools(server) {
  const refusal = await server.run('for n in $(seq 99); do docker network create "filler-$n" 2>&1 || break; done');
  expect(refusal).toContain('non-overlapping IPv4 address pool');
}

describeWith(['docker'], 'With Docker’s address pools full', () => {
  describeOn('26');
  describeOn('20.10');

  test.each(['a server', 'this computer'])('%s holds 60 applications, also after a reboot', async (where) => {
    const server = await startDockerServer();
    await fillPools(server);
    const local = where === 'this computer';
    // The engine mounts folders of this home, so it must be one that the engine sees.
    const home = join(server.folder, 'laptop');
    mkdirSync(home);
    const hallvi = await startHallvi({ home, env: local ? server.dockerEnv : {} });
    const names = Array.from({ length: 60 }, (_, index) => `number ${index + 1}`);
    const ports = [];
    const waiting = [...names];
    const applications = new Map();
    // Three at a time, so that they compete for subnets.
    await Promise.all(
      [1, 2, 3].map(async () => {
        for (let version = waiting.shift(); version; version = waiting.shift()) {
          const host = local ? { kind: 'local' } : server.host;
          const application = await addShop({ hallvi, server }, { ...site(), version }, { host });
          await deploy(application);
          applications.set(version, application);
          ports[names.indexOf(version)] = new URL((await application.item()).address).port;
        }
      }),
    );

    // The engine of "this computer" is the test server's, so that is where its loopback ports are.
    const ask = (name, at) =>
      local
        ? server.run(`busybox wget -q -O - http://127.0.0.1:${ports[at]}/cgi-bin/back`).catch(String)
        : applications.get(name).visit('/cgi-bin/back');
    const answers = async () => {
      const all = [];
      for (const [at, name] of names.entries()) all.push(await ask(name, at));
      return all;
    };
    expect(await answers()).toEqual(names);
    await server.reboot();
    await expect.poll(answers, { timeout: 300_000, interval: 1_000 }).toEqual(names);
  });
});

function describeOn(engine) {
  describeWith(['docker'], `on Engine ${engine}`, () => {
    const world = shared(async () => {
      const server = await startDockerServer({ engine });
      await server.run('ip route add 172.16.64.0/23 dev lo table 52', { asRoot: true });
      const hallvi = await startHallvi();
      return { server, hallvi };
    });
    const networks = () => world.server.run('docker network ls --format "{{.Name}} {{.ID}}" | sort');
    const inspect = async (name) => JSON.parse(await world.server.run(`docker network inspect ${name}`))[0];
    const stackOf = (application) => `${application.name}-${application.id.slice(0, 6)}`;

    test('networks that Compose made for an earlier Hallvi stay as they are', async () => {
      const application = await addShop(world, site());
      const stack = stackOf(application);
      await world.server.run(`docker network create --internal --label hallvi.proxy ${stack}-proxy
        echo 'services: { once: { image: "local/busybox:1" } }' | docker compose -p ${stack} -f - run --rm -T once true`);
      const before = await networks();
      await deploy(application);
      expect([await application.visit('/cgi-bin/back'), await networks()]).toEqual(['v1', before]);
    });

    test('a Compose file’s own settings and subnets are kept, and a change that Docker cannot make is refused', async () => {
      const inner = {
        internal: true,
        labels: { price: `it's $$5` },
        driver_opts: { 'com.docker.network.driver.mtu': 1400 },
      };
      const files = (settings, key = 'inner') =>
        site({
          web: { networks: [key, 'fixed'] },
          back: { networks: [key] },
          networks: { [key]: settings, fixed: { ipam: { config: [{ subnet: '172.16.66.0/23' }] } } },
        });
      await fillPools(world.server);
      const application = await addShop(world, files(inner));
      const stack = stackOf(application);
      const { evidence } = await deploy(application);
      expect(evidence.at(-1).output).not.toMatch(/warn/i);
      const made = await Promise.all(['-proxy', '_inner', '_fixed'].map((end) => inspect(stack + end)));
      expect(made.map(({ IPAM }) => IPAM.Config[0].Subnet)).toEqual([
        '172.16.68.0/24',
        '172.16.69.0/24',
        '172.16.66.0/23',
      ]);
      expect(made[1]).toMatchObject({
        Internal: true,
        Labels: { price: `it's $5` },
        Options: { 'com.docker.network.driver.mtu': '1400' },
      });

      application.repository.commit({ ...files({}), version: 'v2' });
      expect(await failure(application)).toContain(`changes the settings of the network ${stack}_inner`);
      expect(await application.visit('/cgi-bin/back')).toBe('v1');
      application.repository.commit(files({}, 'open'));
      await deploy(application);
      expect(await application.visit('/cgi-bin/back')).toBe('v2');
      expect(await networks()).not.toContain('_inner');
      await completed(await application.send('/rollback'));
      expect(await application.visit('/cgi-bin/back')).toBe('v1');
    });

    test('a failed first release leaves no network, disturbs no visitor, and can be sent again', async () => {
      const other = await addShop(world, site());
      await deploy(other);
      const visitors = await startVisitors((await other.item()).address, 1);
      const before = await networks();
      const back = { restart: 'always' };
      const application = await addShop(world, { ...site(), Dockerfile: 'FROM local/busybox:1\nRUN false' });
      expect(await failure(application)).toContain('failed at the step “Build”');
      expect(await networks()).toBe(before);

      application.repository.commit(site({ back, web: { command: 'false' } }));
      expect(await failure(application)).toContain('failed at the step “Check its health”');
      expect(await networks()).toBe(before);

      application.repository.commit(site({ back }));
      await deploy(application);
      expect(await application.visit('/cgi-bin/back')).toBe('v1');
      expect((await visitors.stop()).failures).toEqual([]);
    });
  });
}
