import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { addStore, linkServers } from '../support/cluster.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { until } from '../support/scratch.ts';

describeWith(['docker'], 'Draining a server', () => {
  test('whose Docker is slow to hear of it fails no request', async () => {
    const [hallvi, first, second, third] = await Promise.all([
      startHallvi(),
      startDockerServer({ images: ['local/node:1', 'local/postgres:1'] }),
      startDockerServer({ images: [] }),
      startDockerServer({ images: [] }),
    ]);
    await linkServers(hallvi, { first, second, third });
    const store = await addStore({ hallvi, server: first });
    for (const command of ['/deploy', '/cluster add second', '/cluster add third', '/scale web=3'])
      await store.must(command);
    expect(await third.run('docker ps -q --filter label=com.docker.compose.service=web')).not.toBe('');

    const { origin } = new URL((await store.item()).address);
    const signalDocker = (signal) => third.run(`pkill -${signal} -x dockerd`, { asRoot: true });
    const isThird = (availability) => async () =>
      (await first.run('docker node ls --format {{.Availability}}')).includes(availability);
    const removal = store.must('/cluster remove third');
    await until(isThird('Pause'), () => 'the drain to begin', 120_000);
    await signalDocker('STOP');
    await until(isThird('Drain'), () => 'the drain', 120_000);
    // One that reaches the leaving replica is still there when Swarm stops it.
    const statuses = Array.from({ length: 9 }, async () => (await fetch(`${origin}/?ms=15000`)).status);
    await sleep(6_000);
    await signalDocker('CONT');
    await removal;
    expect(await Promise.all(statuses)).toEqual(Array(9).fill(200));
  }, 900_000);
});
