import { expect, test, vi } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { addDatabaseShop, withDatabase } from '../../../support/database-shop.ts';
import { startDockerServer } from '../../../support/docker-server.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';

vi.setConfig({ testTimeout: 240_000 });

/** test/long/data-at-risk.long.ts has the ways forward, rollbacks, restarts and watched branches. */
describeWith(['docker', 'postgres'], 'A release stops before it', () => {
  const world = shared(async () => ({
    server: await startDockerServer({ images: ['local/busybox:1', 'local/postgres:1'] }),
    hallvi: await startHallvi(),
  }));

  test('erases a database whose folder is in no mount', async () => {
    const db = { environment: { POSTGRES_PASSWORD: 'hunter-two', PGDATA: '/srv/cluster' } };
    const shop = await addDatabaseShop(world, withDatabase(db));
    expect((await shop.must('/deploy')).answer).toContain('Not kept: db has a PostgreSQL database at /srv/cluster');
    expect((await shop.item()).condition).toMatchObject({ tone: 'warn', text: expect.stringContaining('no volume') });
    await shop.sql('create table orders as select 7 as id');

    shop.repository.commit(withDatabase({ ...db, shm_size: '96m' }));
    const { failure } = await shop.finish('/deploy');
    expect(failure).toContain('db has a PostgreSQL database at /srv/cluster, which is in no volume. Replacing');
    expect(failure).toMatch(/To keep it, mount a volume[\s\S]*\/deploy [\da-f]{12} --accept-data-loss/);
    expect(await shop.sql('table orders')).toBe('7');
  });

  test('starts a second database on files that another is using, or leaves a renamed volume behind', async () => {
    const { server } = world;
    await server.run(
      'docker run -d --name by-hand -e POSTGRES_PASSWORD=hunter-two -v legacy:/var/lib/postgresql/data local/postgres:1',
    );
    const shop = await addDatabaseShop(world, withDatabase({}, { name: 'legacy', external: true }));
    expect((await shop.finish('/deploy')).failure).toContain(
      'db would write to the volume legacy, which the container by-hand, outside this application, also writes to.',
    );
    expect(await server.run('docker ps -a --filter volume=legacy --format {{.Names}}')).toBe('by-hand');

    await server.run('docker stop by-hand');
    await shop.must('/deploy');
    await shop.sql('create table orders as select 7 as id');
    shop.repository.commit(withDatabase({}, { name: 'tidier' }));
    expect((await shop.finish('/deploy')).failure).toContain(
      'db has a PostgreSQL database at /var/lib/postgresql/data, in the volume legacy. This release gives it the volume tidier instead',
    );
    expect(await shop.sql('table orders')).toBe('7');
  });
});
