import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect } from 'vitest';
import { bucketKey, bucketUrl, makeBucket, startBackupServer } from '../support/backups.ts';
import { shared } from '../support/clean-up.ts';
import { addStore, linkServers } from '../support/cluster.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startHook, visitOnServer } from '../support/resident.ts';
import { until } from '../support/scratch.ts';
import { story } from '../support/story.ts';

const eventually = (check, what = '') => until(check, () => what, 180_000);

describeWith(['docker'], 'An application on three servers', () => {
  const chapter = story(900_000);
  let hallvi;
  let first;
  let second;
  let third;
  let store;
  let bucket;
  const cluster = async () => (await store.must('/cluster')).result.servers;
  const openIncidents = async () => (await store.health()).incidents.filter(({ endedAt }) => !endedAt);

  shared(async () => {
    const images = ['local/node:1', 'local/postgres:1'];
    [hallvi, first, second, third] = await Promise.all([
      startHallvi(),
      startBackupServer(images),
      startBackupServer(images),
      startDockerServer({ images: [] }),
    ]);
    await linkServers(hallvi, { first, second, third });
    store = await addStore({ hallvi, server: first });
    await store.must('/deploy');
    await store.sql('CREATE TABLE orders AS SELECT 1 AS id');
    return {};
  });
  // One that a chapter has started ends with that chapter.
  beforeEach(() => (hallvi.process.isRunning() ? undefined : hallvi.start()));

  chapter('joining and moving to Swarm fail no request, and each server gets a replica', async () => {
    await store.underLoad(async () => {
      for (const name of ['second', 'third', 'third']) await store.must(`/cluster add ${name}`);
      await store.must('/scale web=3');
    });
    expect(await cluster()).toMatchObject(Array(3).fill({ state: 'ready', isManager: true, replicas: ['web'] }));
    expect((await store.must('/status')).answer).toMatch(/web running \(.*1 on third/);
    expect((await store.must('/logs web')).evidence[0].output).toContain('web@third | started as');
    const { output } = (await store.must('/exec --server third cat /etc/hostname')).evidence[0];
    expect(await third.run('docker ps -q --filter label=com.docker.compose.service=web')).toBe(output.trim());
    expect((await store.must('/deploy --dry-run')).answer).toContain('Not used by replicas: web: deploy.update_config');
    await store.answering();
    const { servers } = await ok(hallvi.owner('GET', `${store.path}/traffic/servers`));
    expect(servers.filter(({ requests, errors }) => requests > 10 && errors === 0).map(({ server }) => server)).toEqual(
      ['first', 'second', 'third'],
    );
    for (const server of [first, second, third]) {
      expect(await server.run('ss -Hltn | grep -E ":(2377|7946) " | grep -vc 192.168.77. || true')).toBe('0');
      expect(await server.run('iptables -S INPUT', { asRoot: true })).toMatch(
        /! -i eth\d -p udp .*--dport 4789 -j DROP/,
      );
    }
  });

  chapter('ten releases, a broken one, a rollback and scaling fail no request', async () => {
    const versions = await store.underLoad(async () => {
      for (let number = 2; number <= 11; number++) {
        const { evidence } = await store.must('/deploy', { version: `v${number}` });
        expect((await store.execution(evidence[0].executionId)).output).toContain(
          'to third, without the 2 layers that it has',
        );
      }
      expect(await store.failure('/deploy', { version: 'crashes' })).toContain('It took no traffic');
      await store.must('/rollback');
      for (const count of [6, 2, 3]) {
        await store.must(`/scale web=${count}`);
        expect(await store.answering()).toHaveLength(count);
      }
    });
    expect(versions).toHaveLength(11);
    expect(await store.visit()).toBe('v10');
    const kept = await third.run(`docker images --format {{.Tag}} 'hallvi.local/*/web' | sort -n | xargs`);
    expect(kept).toBe('7 8 9 10 11');
  });

  chapter('draining fails no request, and a server with data stays', async () => {
    const replicas = () => third.run('docker ps -q --filter label=com.docker.compose.service=web');
    await eventually(async () => /^\w+$/.test(await replicas()), 'the last release’s replicas to stop');
    await third.run(
      'docker exec $(docker ps -q --filter label=com.docker.compose.service=web) sh -c "mkdir /app/uploads; echo kept >/app/uploads/photo.jpg"',
    );
    expect(await store.failure('/cluster remove third')).toContain('third holds data');
    await store.underLoad(async () => {
      await store.must('/cluster remove third --accept-data-loss');
      expect(await cluster()).toMatchObject([{ isManager: true }, { isManager: false }]);
      await eventually(async () => (await store.answering()).length === 3);
    });
    await store.underLoad(() => store.must('/cluster add third'));
    await store.underLoad(() => store.must('/restart'));
    console.log(`${store.answered} requests were answered, and none failed.`);
  });

  chapter('a power cut fails only the requests that the server held, and is one incident', async () => {
    expect((await cluster())[2].replicas).toEqual(['web']);
    const hook = await startHook(first);
    await ok(hallvi.owner('PUT', `${store.path}/alerts`, { url: hook.url, format: 'json' }));
    await store.change({ checkIntervalSeconds: 10 });
    await store.must('/watch on');
    const told = () =>
      hook.messages.flatMap(({ from, event, kind }) => (event === 'incident' ? `${from} ${kind}` : []));
    await hallvi.process.kill('SIGKILL');
    const answers = [];
    let isOver = false;
    const clients = Array.from({ length: 6 }, async () => {
      while (!isOver) {
        const began = performance.now();
        const { status } = await visitOnServer(first, store, '/?ms=300');
        answers.push({ status, began, ms: performance.now() - began });
      }
    });
    await sleep(3_000);
    await third.destroy();
    const cut = performance.now();
    const running = async () =>
      (
        await Promise.all(
          [first, second].map((each) => each.run('docker ps -q --filter label=com.docker.compose.oneoff=Task')),
        )
      )
        .join('\n')
        .match(/\w+/g).length;
    await eventually(async () => (await running()) === 3, 'the replica to be rescheduled while Hallvi is off');
    await sleep(5_000);
    isOver = true;
    await Promise.all(clients);
    const [failed, longest] = [
      answers.filter(({ status }) => status !== 200),
      Math.max(...answers.map(({ ms }) => ms)),
    ];
    console.log(
      `${failed.length} of ${answers.length} requests failed, and the longest took ${Math.round(longest)} ms.`,
    );
    expect(failed.filter(({ began }) => began > cut)).toEqual([]);
    expect(longest).toBeLessThan(15_000);

    await eventually(() => told().length > 0, 'the server to tell of the loss');
    await hallvi.start();
    await store.check(4);
    expect(told()).toEqual(['server cluster']);
    expect(await openIncidents()).toMatchObject([{ title: 'The server third is lost to the cluster' }]);
    await store.underLoad(() => store.must('/deploy', { version: 'v12' }));
    expect((await store.must('/logs web')).evidence[0].output).toContain('third did not answer');
  });

  chapter('without a quorum it goes on serving, and nothing is changed', async () => {
    await second.destroy();
    await eventually(async () => (await cluster())[0].state === 'unknown');
    for (const message of ['/scale web=2', '/cluster remove third', '/down'])
      expect(await store.failure(message)).toContain('has lost its quorum');
    expect(await store.visit()).toBe('v12');
    await Promise.all([second.reboot(), third.reboot()]);
    await eventually(async () => (await cluster()).every(({ state }) => state === 'ready'));
    await eventually(async () => (await store.check()).status === 'completed' && (await openIncidents()).length === 0);
  });

  chapter('the server with the data is destroyed, and one command brings it all up on another', async () => {
    bucket = makeBucket();
    await Promise.all([bucket.serveOn(first), bucket.serveOn(second)]);
    await ok(hallvi.owner('PUT', `${store.path}/backups/bucket-key`, { destination: bucketUrl, ...bucketKey }));
    await store.must(`/backup plan ${bucketUrl} bootInDrills=false`);
    await store.must('/backup');
    expect(await store.failure('/recover second')).toContain('first answers, so it is not lost');

    await first.destroy();
    expect((await store.must('/recover second')).answer).toContain('in a cluster of 2 servers');
    expect(await store.sql('SELECT id FROM orders', second)).toBe('1');
    await eventually(async () => (await store.answering()).length === 3);
    for (let count = 0; count < 6; count++) expect(await store.visit('/db')).toBe('reached');
    await store.sql('INSERT INTO orders VALUES (2)', second);
    await store.must('/recover second');
    expect(await store.sql('SELECT count(*) FROM orders', second)).toBe('2');
    await ok(hallvi.owner('DELETE', `/servers/${first.id}`));
  });
});
