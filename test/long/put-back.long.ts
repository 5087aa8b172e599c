import { expect, test } from 'vitest';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop } from '../support/releases.ts';

const patiently = { timeout: 240_000, interval: 250 };
const composeFile = (services) =>
  JSON.stringify({ services: { web: { build: '.', image: 'shop', ports: ['80:3000'] }, ...services } });

async function ended(request) {
  await expect.poll(async () => (await request.read()).operation?.endedAt, patiently).toBeTruthy();
  return request.read();
}
const lastStep = async (shop) => (await shop.steps((await shop.deployments()).history[0].id)).at(-1);

describeWith(['docker'], 'Putting the old release back', () => {
  const world = shared(async () => ({
    server: await startDockerServer({ images: ['local/node:1'] }),
    hallvi: await startHallvi(),
  }));
  const stackOf = (shop) => world.server.run(`basename ${shop.folder}`);

  test.for(['a power cut', 'Stop'])('after %s while Compose replaces containers leaves one of each', async (fault) => {
    const { server } = world;
    // Compose makes the new container first, and then waits for the old one, which does not end when asked.
    const worker = { image: 'shop', command: 'sleep 999', stop_grace_period: '25s', volumes: ['/notes'] };
    const shop = await addShop(world, { 'compose.yaml': composeFile({ a: worker, b: worker, c: worker }) });
    await shop.saveRecipe({ service: 'web' });
    expect(await ended(await shop.send('/deploy'))).toMatchObject({ status: 'completed', failure: null });
    const stack = await stackOf(shop);
    const workers = ['a', 'b', 'c'].map((name) => `${stack}-${name}-1`);
    const list = `docker ps -a --filter 'name=${stack}-[abc]-' --format '{{.Names}} {{.State}}' | sort`;
    const listed = async () => (await server.run(list)).split('\n');
    for (const name of workers) await server.run(`docker exec ${name} sh -c 'printf mine >/notes/1'`);

    shop.repository.commit({ version: 'v2' });
    const request = await shop.send('/deploy');
    await expect.poll(listed, patiently).toHaveLength(6);
    if (fault === 'Stop') await shop.stop();
    else {
      // With one of them, Compose has got as far as removing the old container.
      await server.run(`pkill -STOP -x docker-compose; docker rm -f ${workers[2]}`);
      await server.reboot();
    }
    await ended(request);
    await expect.poll(() => lastStep(shop), patiently).toMatchObject({ name: 'Put things back', status: 'done' });
    expect(await listed()).toEqual(workers.map((name) => `${name} running`));
    for (const name of workers) expect(await server.run(`docker exec ${name} cat version /notes/1`)).toBe('v1mine');
    expect((await lastStep(shop)).output).not.toContain('Conflict');
  });

  test('is said to have failed if a worker does not start again, and visitors are let in all the same', async () => {
    const { server } = world;
    const withWorkerOn = (port) => ({
      'compose.yaml': composeFile({
        worker: {
          image: 'local/node:1',
          command: `httpd -f -p ${port}`,
          stop_signal: 'SIGKILL',
          ports: [`${port}:${port}`],
        },
      }),
    });
    const shop = await addShop(world, withWorkerOn(7001));
    await shop.saveRecipe({ service: 'web', publicPorts: [7001] });
    expect(await ended(await shop.send('/deploy'))).toMatchObject({ status: 'completed', failure: null });

    const migrate = 'echo migrating; until [ -e /go ]; do sleep 0.2; done; false';
    await shop.saveRecipe({ service: 'web', publicPorts: [7002], migrate });
    shop.repository.commit({ ...withWorkerOn(7002), version: 'v2' });
    const request = await shop.send('/deploy');
    await expect.poll(async () => (await request.read()).evidence.at(-1)?.output, patiently).toContain('migrating');
    await server.run('mkdir empty; busybox httpd -p 7001 -h empty >/dev/null 2>&1 </dev/null');
    await server.run(`docker exec ${await stackOf(shop)}-migration touch /go`);

    const { failure } = await ended(request);
    expect(await lastStep(shop)).toMatchObject({ name: 'Put things back', status: 'failed' });
    expect(failure).toMatch(/failed at the step “Migrate”, and not everything could be put back/);
    expect(failure).toMatch(/7001.*address already in use/);
    expect(await shop.visit()).toBe('v1');
  });

  /** It does not start over the lock that a power cut leaves behind. */
  const lockingWorker = {
    image: 'shop',
    command: ['sh', '-c', 'mkdir /data/lock || exit 1; trap "rmdir /data/lock; exit" TERM; sleep 999 & wait'],
    volumes: ['/data'],
  };

  test('names a worker that then crashes, and leaves Docker to start it again', async () => {
    const { server } = world;
    const shop = await addShop(world, { 'compose.yaml': composeFile({ worker: lockingWorker }) });
    await shop.saveRecipe({ service: 'web' });
    expect(await ended(await shop.send('/deploy'))).toMatchObject({ status: 'completed', failure: null });
    const worker = `${await stackOf(shop)}-worker-1`;

    shop.repository.commit({ version: 'sick' });
    const request = await shop.send('/deploy');
    await expect.poll(() => lastStep(shop), patiently).toMatchObject({ name: 'Check its health' });
    await server.reboot();

    const { failure } = await ended(request);
    expect(failure).toMatch(/Down or unhealthy: worker/);
    expect(await shop.visit()).toBe('v1');
    expect(await server.run(`docker inspect -f '{{.HostConfig.RestartPolicy.Name}}' ${worker}`)).toBe('unless-stopped');
  });

  test('is not needed after the switch, and the outcome waits until the containers have started again', async () => {
    const { server } = world;
    // The old web container ignores its stop, so the step after the switch lasts long enough to be cut off.
    const web = {
      build: '.',
      image: 'shop',
      ports: ['80:3000'],
      command: ['sh', '-c', 'sleep 25; node server.cjs; true'],
      stop_grace_period: '8s',
    };
    const shop = await addShop(world, { 'compose.yaml': composeFile({ web, worker: lockingWorker }) });
    await shop.saveRecipe({ service: 'web' });
    expect(await ended(await shop.send('/deploy'))).toMatchObject({ status: 'completed', failure: null });

    shop.repository.commit({ version: 'v2' });
    const request = await shop.send('/deploy');
    await expect.poll(async () => (await shop.deployments()).history, patiently).toHaveLength(2);
    await expect.poll(() => lastStep(shop), patiently).toMatchObject({ name: 'Remove what it replaced' });
    await server.reboot();

    const { answer } = await ended(request);
    expect(answer).toMatch(/Deployed release 2.*It answers at/);
    expect(answer).toMatch(/Down or unhealthy: worker/);
    expect(await shop.visit()).toBe('v2');
  });
});
