import { execFileSync, spawn } from 'node:child_process';
import { readlinkSync } from 'node:fs';
import { expect } from 'vitest';
import { cleanUp } from './clean-up.ts';
import { ok } from './hallvi.ts';
import { addShop, startVisitors } from './releases.ts';
import { withLongRequests } from './requests.ts';
import { until } from './scratch.ts';
import { watched } from './watching.ts';

const env = { PATH: '/usr/sbin:/usr/bin:/sbin:/bin' };
const inNetwork = (pid, script) => execFileSync('nsenter', ['--target', pid, '--net', 'sh', '-ec', script], { env });

/** A switch in a namespace of its own, so it outlives any server and this machine's network never sees it. */
export async function startPrivateNetwork({ mtu = 1_450 } = {}) {
  const holder = spawn('unshare', ['--net', 'sleep', 'infinity'], { env, stdio: 'ignore' });
  cleanUp(() => holder.kill());
  const pid = String(holder.pid);
  await until(() => readlinkSync(`/proc/${pid}/ns/net`) !== readlinkSync('/proc/self/ns/net'));
  inNetwork(pid, 'ip link add name lan up type bridge');
  let ports = 0;

  return {
    /** Gives a Docker test server an interface on it, now and after each boot. */
    async plugIn(server, address) {
      const name = `eth${ports}`;
      server.onBoot = async () => {
        inNetwork(
          pid,
          `ip link add port${ports++} mtu ${mtu} master lan up type veth peer name ${name} mtu ${mtu} netns ${server.pid()}`,
        );
        inNetwork(server.pid(), `ip address add ${address}/24 dev ${name}; ip link set ${name} up`);
      };
      await server.onBoot();
    },
  };
}

/** Plugs each into one network, from 192.168.77.1 on, and stores it in Hallvi under its key. */
export async function linkServers(hallvi, servers) {
  const network = await startPrivateNetwork();
  for (const [at, [name, server]] of Object.entries(servers).entries()) {
    await network.plugIn(server, `192.168.77.${at + 1}`);
    server.id = (await ok(hallvi.owner('POST', '/servers', { name, host: server.host }))).id;
  }
  return network;
}

/** Ends at once on SIGTERM, so that only Hallvi's draining can save a request. Its version says how it fails. */
const storeCode = `const fs = require('node:fs');
const version = fs.readFileSync('/app/version', 'utf8');
const name = fs.readFileSync('/etc/hostname', 'utf8').trim();
process.on('SIGTERM', () => process.exit());
if (version === 'crashes') throw new Error('The cache is not configured');
console.log('started as', name);
let orders = 0;
require('node:http').createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://x');
  let body = '';
  for await (const chunk of request) body += chunk;
  if (pathname === '/name') return response.end(name);
  if (pathname === '/seen') return response.end(JSON.stringify({ env: process.env, headers: request.headers, key: fs.readFileSync('/run/secrets/key', 'utf8'), motd: fs.readFileSync('/motd', 'utf8') }));
  if (pathname === '/db') return require('node:net').connect(5432, 'db').on('connect', function () { this.end(); response.end('reached'); }).on('error', (error) => response.end(error.message));
  if (pathname.startsWith('/orders') && version.startsWith('bad') && orders++ % 2 === 0) return response.writeHead(500).end(version);
  setTimeout(() => response.end(version + body), Number(searchParams.get('ms')));
}).listen(3000);
`;

export const storeCompose = `services:
  web:
    build: .
    ports: ["80:3000"]
    environment: { PRICE: "5$$ for {{.Service.ID}} \\"each\\"", GREETING: "\${GREETING}" }
    secrets: [key]
    configs: [motd]
    depends_on: [db]
    deploy: { update_config: { order: stop-first } }
  api:
    build: .
  db:
    image: local/postgres:1
    stop_signal: SIGINT
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}" }
    volumes: ["data:/var/lib/postgresql/data"]
volumes: { data: {} }
secrets: { key: { environment: API_KEY } }
configs: { motd: { file: ./motd } }
`;
export const storeRecipe = 'service: web\nendpoints: [{ service: api, port: 3000 }]\nhealthSeconds: 60\n';

/** Two services with no data, and PostgreSQL. */
export async function addStore(world, files = {}) {
  const app = await addShop(world, {
    'server.cjs': storeCode,
    'compose.yaml': storeCompose,
    'hallvi.yaml': storeRecipe,
    motd: 'Open late',
    ...files,
  });
  await app.putSecret('DB_PASSWORD', 'the-databases-password');
  await app.putSecret('API_KEY', 'the-key-of-the-api');
  await app.putVariable('GREETING', 'two\nlines');

  const store = {
    ...watched(world.hallvi, withLongRequests(app)),
    sql: (text, server = world.server) =>
      server.run(
        `${app.folder}/compose exec -T -e PGPASSWORD=the-databases-password db psql -U postgres -qAt -c "${text}"`,
      ),
    /** Runs `work` under keep-alive load, of which no request may fail. Gives the versions that answered. */
    async underLoad(work) {
      const visitors = await startVisitors((await app.item()).address);
      await work().finally(() => setTimeout(visitors.stop, 1_000));
      await until(() => visitors.stopped);
      const { failures, versions } = await visitors.stop();
      const logs = `for each in hallvi-proxy $(docker ps -q --filter name=balancer); do docker logs $each 2>&1; done`;
      const errors = failures.length > 0 ? await world.server.run(`${logs} | grep error | tail -n 20`) : '';
      expect(failures, errors).toEqual([]);
      store.answered += [...visitors.answers.values()].reduce((sum, count) => sum + count, 0);
      return versions;
    },
    answered: 0,
    /** The names of the containers that answer 40 requests. */
    async answering(address) {
      const origin = address ?? (await app.item()).address;
      const names = new Set();
      for (let count = 0; count < 40; count++)
        names.add(await (await fetch(`${origin}/name`, { headers: { connection: 'close' } })).text());
      return [...names];
    },
  };
  return store;
}
