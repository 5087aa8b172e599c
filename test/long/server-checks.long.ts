import { expect, test } from 'vitest';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';

describeWith(['docker'], 'The checks of a server with Docker', () => {
  const world = shared(async () => {
    const [server, hallvi] = await Promise.all([startDockerServer({ images: [] }), startHallvi()]);
    return { server, hallvi };
  });

  async function checks() {
    const report = await ok(world.hallvi.owner('POST', '/hosts/check', world.server.host));
    return Object.fromEntries(report.checks.map((check) => [check.name, check]));
  }

  /** For as long as `work` takes, a program of the server's is elsewhere. */
  async function withMoved(from, to, work) {
    await world.server.run(`mkdir -p $(dirname ${to}) && mv ${from} ${to}`, { asRoot: true });
    await work().finally(() => world.server.run(`mv ${to} ${from}`, { asRoot: true }));
  }

  test('a Buildx that is missing is named, with its package', async () => {
    expect(await checks()).toMatchObject({
      Docker: { status: 'passed' },
      Buildx: { status: 'passed', found: expect.stringMatching(/^Version 0\.\d+/) },
    });
    await withMoved('/usr/libexec/docker/cli-plugins/docker-buildx', '/opt/docker-buildx', async () => {
      expect((await checks()).Buildx).toMatchObject({ status: 'warning', found: 'Not installed' });
    });
  });

  // snapd needs systemd and AppArmor, which a test server lacks, so this is the real client in a snap's place.
  test('a snap fails the check, and stops a release before anything is written', async () => {
    const app = await world.hallvi.addApplication({ host: world.server.host, image: 'caddy:2', port: 80 });
    await withMoved('/usr/bin/docker', '/snap/bin/docker', async () => {
      expect((await checks()).Docker).toMatchObject({ status: 'failed', found: expect.stringContaining('snap') });
      expect((await app.ask('/install-docker')).failure).toContain('snap remove docker');
      expect((await app.ask('/deploy')).failure).toContain('is a snap, which cannot read ~/.hallvi');
    });
    expect(await world.server.run('ls ~/.hallvi/apps 2>/dev/null || true')).toBe('');
  });
});
