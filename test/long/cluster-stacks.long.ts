import { expect } from 'vitest';
import { backupToolImages, bucketKey, bucketUrl, ended, makeBucket } from '../support/backups.ts';
import { shared } from '../support/clean-up.ts';
import { linkServers } from '../support/cluster.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addCustomers, customersCompose } from '../support/previews.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { startPebble } from '../support/providers/pebble.ts';
import { startRentableServer } from '../support/providers/rented-server.ts';
import { publicVisitor } from '../support/public-visits.ts';
import { addRepository } from '../support/releases.ts';
import { story } from '../support/story.ts';

/**
 * The front asks a service that is slow to open its port. As nginx does, it looks that up once, and exits if it cannot.
 * The worker's health is checked seldom.
 */
const frontFiles = {
  'compose.yaml': `services:
  front: { build: ., command: sh /app/front.sh, ports: ["80:3000"], restart: "no", stop_signal: SIGKILL, depends_on: [API_App] }
  API_App:
    build: .
    command: sh -c 'sleep 15; exec httpd -f -p 4000 -h /app'
    expose: ["4000"]
    stop_signal: SIGKILL
  worker:
    image: local/busybox:1
    command: sleep 9999
    stop_signal: SIGKILL
    healthcheck: { test: "true", interval: 5m }
`,
  Dockerfile: 'FROM local/busybox:1\nCOPY . /app\nCMD ["httpd", "-f", "-p", "3000", "-h", "/app"]\n',
  'hallvi.yaml': 'service: front\n',
  'front.sh': `wget -O /dev/null http://API_App:4000/ 2>&1 | sed -n 's/^Connecting.*(\\(.*\\):4000)/\\1/p' | grep . >/api || exit 1
exec httpd -f -p 3000 -h /app`,
  'index.html': 'v1',
  'cgi-bin/api': { executable: `#!/bin/sh\nprintf '\\r\\n'; wget -qO- http://$(cat /api):4000/ || printf failed\n` },
};

describeWith(['docker'], 'Stacks of several services in a cluster', () => {
  const chapter = story(600_000);
  const world = shared(async () => {
    const [hallvi, server, second] = await Promise.all([
      startHallvi(),
      startDockerServer({ images: ['local/busybox:1', 'local/postgres:1', 'local/postgres:17'] }),
      startDockerServer(),
    ]);
    await linkServers(hallvi, { first: server, second });
    const front = await addRepository({ hallvi, server }, frontFiles, { name: 'Front' });
    await front.must('/deploy');
    await front.must('/cluster add second');
    return { hallvi, server, front };
  });

  chapter('visitors wait for a scaled service’s port, and a seldom health check delays nothing', async () => {
    const { front, server } = world;
    expect((await front.ask('/scale constructor=1')).failure).toContain('There is no service "constructor"');
    const answers = new Set();
    let isScaled = false;
    const scaling = front.must('/scale API_App=2 worker=2').finally(() => (isScaled = true));
    const visiting = async () => {
      while (!isScaled) answers.add(await front.visit('/cgi-bin/api'));
      answers.add(await front.visit('/cgi-bin/api'));
    };
    await Promise.all([scaling, visiting()]);
    expect([...answers]).toEqual(['v1']);
    const check = `docker inspect -f '{{json .Config.Healthcheck}}' $(docker ps -qf label=com.docker.compose.service=worker)`;
    expect(JSON.parse((await server.run(check)).split('\n')[0])).toMatchObject({ Interval: 5e9, Retries: 180 });
  });

  chapter('a release that fails leaves the front with the addresses of the replicas that are put back', async () => {
    const { front } = world;
    front.repository.commit({ 'front.sh': 'exit 1' });
    expect((await front.ask('/deploy')).failure).toContain('front exited with code 1');
    expect(await front.visit('/cgi-bin/api')).toBe('v1');
  });

  chapter('replicas that never come up are counted, and the port is not blamed', async () => {
    const compose = (healthcheck) => `services:
  web:
    image: local/busybox:1
    command: sh -c 'echo v1 >/tmp/index.html; exec httpd -f -p 3000 -h /tmp'
    stop_signal: SIGKILL
    ports: ["80:3000"]
    healthcheck: { test: "${healthcheck}", interval: 1s, retries: 500 }
`;
    const site = await addRepository(world, { 'compose.yaml': compose(true) }, { name: 'Site' });
    await site.must('/deploy');
    await site.must('/scale web=2');
    site.repository.commit({ 'compose.yaml': compose(false), 'hallvi.yaml': 'healthSeconds: 10\n' });
    const { failure } = await site.ask('/deploy');
    expect(failure).toContain('0 of its 2 replicas run. A replica does not run until');
    expect(failure).not.toContain('0.0.0.0');
    expect(await site.visit()).toBe('v1\n');
  });

  chapter('a scaled application’s database has its password changed, and is upgraded', async () => {
    const customers = await addCustomers(world, {}, { name: 'Customers' });
    await customers.must('/deploy');
    await customers.addRows();
    await customers.must('/scale web=2');
    const counts = async () => [await customers.visit('/cgi-bin/emails'), await customers.visit('/cgi-bin/emails')];
    await customers.must('/rotate DB_PASSWORD');
    expect(await counts()).toEqual(['3', '3']);
    const compose = customersCompose.replace('image: local/postgres:1', 'image: local/postgres:17');
    customers.repository.commit({ 'compose.yaml': compose });
    await customers.must('/upgrade-database db');
    expect(await counts()).toEqual(['3', '3']);
  });
});

const notesCompose = `services:
  web:
    image: local/busybox:1
    command: sh -c 'touch /data/index.html; exec httpd -f -p 3000 -h /data'
    stop_signal: SIGKILL
    ports: ["80:3000"]
    volumes: ["data:/data"]
volumes: { data: {} }
`;

describeWith(['docker', 'pebble'], 'Recovering an application with a domain', () => {
  const chapter = story(600_000);
  const world = shared(async () => {
    const start = () => startRentableServer({ images: [...backupToolImages, 'local/busybox:1'] });
    const [hallvi, first, second] = await Promise.all([startHallvi(), start(), start()]);
    const bucket = makeBucket();
    for (const [name, server] of Object.entries({ first, second })) {
      server.host = await server.owned();
      await ok(hallvi.owner('POST', '/servers', { name, host: server.host }));
      await bucket.serveOn(server);
    }
    let address;
    const { resolver } = await startDnsServer(() => [`notes.test A ${address}`]);
    async function leadDomainTo(server) {
      address = server.address;
      const settings = { ...(await startPebble(server)), resolvers: [resolver] };
      await ok(hallvi.owner('PUT', '/domains/settings', settings));
      return publicVisitor({ server, settings });
    }
    await leadDomainTo(first);
    const notes = await addRepository({ hallvi, server: first }, { 'compose.yaml': notesCompose });
    await notes.must('/deploy');
    await notes.must('/exec printf kept >/data/index.html');
    await notes.must('/domain add notes.test');
    await ok(hallvi.owner('PUT', `${notes.path}/backups/bucket-key`, { destination: bucketUrl, ...bucketKey }));
    await notes.must(`/backup plan ${bucketUrl} bootInDrills=false`);
    return { hallvi, first, second, notes, leadDomainTo };
  });

  chapter('its own server is not taken for recovered while it is stopped or lost', async () => {
    const { notes, first } = world;
    await notes.must('/down');
    expect((await notes.ask('/recover first')).failure).toContain('first answers, so it is not lost');
    await notes.must('/up');
    await first.destroy();
    expect((await notes.ask('/recover first')).failure).toContain('write the one that takes its place');
  });

  chapter('a release that runs there without the data is not published before the restore', async () => {
    const { hallvi, notes, second, leadDomainTo } = world;
    await notes.change({ permissionMode: 'always-ask' });
    const request = await notes.send('/recover second');
    const { attention } = await request.until('waiting-for-approval');
    const [{ approvals }] = (await ok(hallvi.owner('GET', '/overview'))).applications;
    expect(JSON.stringify(approvals)).toContain('The newest that Hallvi knows is');
    await request.approve();
    await request.until((now) => now.attention && now.attention.executionId !== attention.executionId);
    await request.decline();
    await ended(request);
    await notes.change({ permissionMode: 'bypass' });
    await notes.must('/deploy');
    expect(await notes.visit()).toBe('');

    const { fetchPage } = await leadDomainTo(second);
    expect((await notes.must('/recover second')).answer).toContain('https://notes.test');
    expect((await fetchPage('notes.test')).body).toBe('kept');
  });
});
