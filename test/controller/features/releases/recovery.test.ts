import { expect, test } from 'vitest';
import { completed } from '../../../support/backups.ts';
import { shared } from '../../../support/clean-up.ts';
import { startDockerServer } from '../../../support/docker-server.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { addShop } from '../../../support/releases.ts';

/** With a volume it is replaced in place, so visitors are held until the new release is healthy. */
const dockerfile = (command) => `FROM local/busybox:1
COPY version /app/index.html
VOLUME /data
EXPOSE 3000
STOPSIGNAL SIGKILL
CMD ${command}
`;

describeWith(['docker'], 'Stop, after a release that a power cut broke off, puts the old release back', () => {
  const world = shared(async () => {
    const [server, hallvi] = [await startDockerServer(), await startHallvi()];
    const shop = await addShop({ server, hallvi }, { Dockerfile: dockerfile('httpd -f -p 3000 -h /app') });
    await completed(await shop.send('/deploy'));
    shop.repository.commit({ Dockerfile: dockerfile('sleep 999') });
    return { server, hallvi, shop };
  });

  async function holdVisitors() {
    const request = await world.shop.send('/deploy');
    const output = async () => (await request.read()).evidence.at(-1)?.output;
    await expect.poll(output, { timeout: 120_000, interval: 200 }).toContain('==> Check its health');
  }

  test('once the server is back, when it was still off', { timeout: 240_000 }, async () => {
    const { server, shop } = world;
    const condition = async () => (await shop.item()).condition.text;
    await holdVisitors();
    await server.destroy();
    await shop.stop();
    expect(await condition()).toContain('the server did not answer');
    await server.reboot();
    await expect
      .poll(condition, { timeout: 120_000, interval: 200 })
      .toMatch(/cut off at the step “Check its health”$/);
    expect(await shop.visit()).toBe('v1');
  });

  // Last, since the controller that it starts ends with it.
  test('when Hallvi was down too', { timeout: 240_000 }, async () => {
    const { server, hallvi, shop } = world;
    await holdVisitors();
    await hallvi.process.kill('SIGKILL');
    await server.reboot();
    await hallvi.start();
    const held = shop.visit();
    await shop.stop();
    expect(await held).toBe('v1');
    const steps = await shop.steps((await shop.deployments()).history[0].id);
    expect(steps.at(-1)).toMatchObject({ name: 'Put things back', status: 'done' });
    expect((await shop.item()).condition).toMatchObject({ tone: 'warn', text: expect.stringContaining('cut off') });
  });
});
