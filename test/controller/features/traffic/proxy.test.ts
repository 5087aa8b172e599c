import { randomUUID } from 'node:crypto';
import { globSync, readFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { firefox, googlebot, logLine } from '../../../support/access-log.ts';
import { shared } from '../../../support/clean-up.ts';
import { startDockerServer } from '../../../support/docker-server.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { describeWith } from '../../../support/needs.ts';
import { addShop } from '../../../support/releases.ts';
import { until } from '../../../support/scratch.ts';

// Each test goes on from where the one before it left the server.
describeWith(['docker'], 'traffic through real Caddy', () => {
  const world = shared(async () => {
    const [server, hallvi] = [await startDockerServer({ images: ['local/node:1'] }), await startHallvi()];
    const shop = await addShop({ hallvi, server });
    await shop.must('/deploy');
    const [logs] = globSync(join(server.home, '.hallvi/proxy/*.logs'));
    return { server, hallvi, shop, logs, address: (await shop.item()).address };
  });
  const history = () => ok(world.hallvi.http('GET', `/api${world.shop.path}/traffic/history`));
  const counted = (check) => until(async () => [await history()].find(check));
  const visit = (path, agent = firefox, headers = {}) =>
    new Promise((resolve, reject) =>
      get(world.address + path, { agent: false, headers: { 'user-agent': agent, ...headers } }, (answer) =>
        answer.resume().on('end', resolve),
      ).on('error', reject),
    );

  test('visits are counted, Hallvi’s checks are not, and neither side keeps an address, a query or a cookie', async () => {
    const { server, hallvi, logs } = world;
    const personal = {
      cookie: 'who=private-cookie',
      referer: 'https://private-referrer.test/',
      'x-forwarded-for': '192.0.2.77',
    };
    await visit('/pricing?email=private-query', firefox, personal);
    await visit('/read?path=/private-query');
    await visit('/', 'Hallvi-Check/0.2.0');
    await visit(`/${'long-'.repeat(400)}`, googlebot);

    const { totals, pages, errors, bots } = await counted(({ totals }) => totals.requests >= 3);
    expect(totals).toMatchObject({ requests: 3, views: 1, errors: 1, bots: 1 });
    expect([pages, errors, bots].map(([{ key }]) => key)).toEqual(['/pricing', '/read', 'Googlebot']);
    const log = readFileSync(join(logs, 'access.log'), 'utf8');
    const lines = log
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(lines.map((line) => Object.keys(line).sort())).toEqual(
      Array(3).fill(Object.keys(JSON.parse(logLine())).sort()),
    );
    expect(lines[2].path).toHaveLength(200);

    // A request that the proxy itself fails is described in Caddy's own log too.
    await server.run('cd .hallvi/proxy; for file in *.upstream; do cp $file kept; printf 127.0.0.1:2 >$file; done');
    await visit('/down?email=private-query', firefox, personal);
    await server.run('cd .hallvi/proxy; mv kept *.upstream');
    const own = await server.run('docker logs hallvi-proxy 2>&1');
    expect(own).toContain('"status":502');
    const kept = globSync(join(hallvi.stateDir, 'hallvi.db*')).map((file) => readFileSync(file, 'latin1'));
    expect([log, own, ...kept].filter((text) => /private-(query|cookie|referrer)|192\.0\.2\.77/.test(text))).toEqual(
      [],
    );
  }, 120_000);

  test('the route refuses another range, and answers for an application with nothing stored', async () => {
    const { hallvi, shop } = world;
    const read = (id, query) => hallvi.http('GET', `/api/applications/${id}/traffic/history${query}`);
    expect([(await read(shop.id, '?range=1y')).status, (await read(randomUUID(), '')).status]).toEqual([400, 404]);
    const { body } = await read((await hallvi.addApplication()).id, '?range=30d');
    expect([body.collection.state, body.previous, body.series.map(({ covered }) => covered)]).toEqual([
      'off',
      null,
      Array(30).fill(0),
    ]);
  });

  test('Caddy’s rotation, a reload and a killed Hallvi lose nothing and count nothing twice', async () => {
    const { server, hallvi, shop, logs } = world;
    // The same writer, rotating at a tenth of the size. Caddy takes that up only when it starts.
    await server.run(
      `cd .hallvi/proxy; sed -i 's/roll_size 10MiB/roll_size 1MiB/' *.site; docker restart -t 0 hallvi-proxy`,
    );
    const [socketPath] = globSync(join(server.home, '.hallvi/proxy/*.sock'));
    // Refused by the proxy for its host name, so the application does no work. JSON makes the path six times as long.
    const flood = async (count) => {
      for (let sent = 0; sent < count; sent++)
        await new Promise((resolve, reject) =>
          get({ socketPath, path: `/${'%01'.repeat(200)}`, headers: { host: 'other.test' } }, (answer) =>
            answer.resume().on('end', resolve),
          ).on('error', reject),
        );
    };
    await until(() =>
      flood(1).then(
        () => true,
        () => false,
      ),
    );
    await flood(299);
    await counted(({ totals }) => totals.requests >= 304);

    await hallvi.process.kill('SIGKILL');
    await flood(1_400);
    await until(() => globSync(join(logs, '*.log.gz')).length === 2);
    await hallvi.start();
    await server.run('docker exec hallvi-proxy caddy reload --force -c /etc/caddy/Caddyfile 2>&1');
    await visit('/pricing');

    const model = await startModelServer(call('read_traffic', { range: '7d' }), 'It is busy.');
    await hallvi.connectModel(model);
    expect((await shop.ask('How is traffic?')).status).toBe('completed');
    const { totals, coverage, collection } = await counted(
      ({ collection, totals }) => collection.state === 'live' && totals.requests >= 1_705,
    );
    expect([totals.requests, coverage.gaps, collection.state]).toEqual([1_705, [], 'live']);
    expect(model.requests.at(-1).messages.at(-1).content).toContain('{"key":"/pricing","count":2');
  }, 120_000);
});
