import { expect, test } from 'vitest';
import { startDockerServer } from '../../../support/docker-server.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { startVisitors } from '../../../support/releases.ts';
import { addDatabaseUser, firstPassword, onPostgres } from '../../../support/rotation.ts';
import { filesHolding } from '../../../support/scratch.ts';

/** test/long/rotation.long.ts has the other databases, and the ways that it can fail. */
describeWith(['docker', 'postgres'], '/rotate', () => {
  test('changes PostgreSQL’s password and the address that holds it, and no visitor sees an error', async () => {
    const [hallvi, server] = await Promise.all([
      startHallvi(),
      startDockerServer({ images: ['local/node:1', 'local/postgres:1'] }),
    ]);
    const app = await addDatabaseUser({ hallvi, server }, onPostgres);
    const visitors = await startVisitors((await app.item()).address, 2);

    const { result } = await app.must('/rotate DB_PASSWORD');
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['one order'] });
    expect(result).toEqual({ secrets: ['DATABASE_URL', 'DB_PASSWORD'], services: ['db'] });
    const password = await app.secret();
    expect([password, await app.secret('DATABASE_URL'), await app.secret('SMTP_PASSWORD')]).toEqual([
      expect.stringMatching(/^[\da-f]{64}$/),
      `postgres://postgres:${password}@db/postgres`,
      firstPassword,
    ]);
    expect(await app.query()).toBe('one order');
    await expect(app.compose(`exec -T -e 'PGPASSWORD=${firstPassword}' db psql -U postgres -c ''`)).rejects.toThrow(
      'password authentication failed',
    );
    expect(await app.read('/secrets-in-use')).toEqual({
      outdated: [],
      databasePasswords: [{ name: 'DB_PASSWORD', services: ['db'] }],
      problem: null,
    });
    expect([password, firstPassword].flatMap((value) => filesHolding(hallvi.stateDir, value))).toEqual([]);
  }, 280_000);
});
