import { expect, test } from 'vitest';
import { startGuardedShop } from '../controller/features/backups/guarded-shop.ts';
import { completed, ended } from '../support/backups.ts';
import { shared } from '../support/clean-up.ts';
import { waitsFor } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { until } from '../support/scratch.ts';

describeWith(['docker', 'restic'], 'a backup before commands', () => {
  const shop = shared(async () => {
    const started = await startGuardedShop();
    await started.app.change({ permissionMode: 'bypass' });
    return started;
  });
  const run = (script) => shop.server.run(script);
  const noJobsLeft = () => until(async () => (await run('find .hallvi/jobs -type f')) === '');

  /** Sends a command whose backup waits for the lock, until the function that this gives is called. */
  async function sendHeld() {
    await shop.ageBackups();
    await run('rm -f held release');
    const hold = 'touch held; until [ -e release ]; do sleep 0.1; done';
    await run(`setsid flock ${shop.app.folder}/backups/lock sh -c '${hold}' >/dev/null 2>&1 &`);
    await until(async () => (await run('ls')).includes('held'));
    const request = await shop.app.send(`/run ${shop.spoil}`);
    await request.printed('Waiting for the backup');
    return { request, release: () => run('touch release') };
  }

  test('that is stopped runs no command', async () => {
    const { request, release } = await sendHeld();
    const stopping = shop.app.stop();
    await release();
    await stopping;
    expect(await ended(request)).toMatchObject({ status: 'cancelled', evidence: [{ status: 'interrupted' }] });
    expect(await shop.read()).toBe('first');
    await noJobsLeft();
  });

  test('is left out of a /run --no-backup, and once the plan turns it off', async () => {
    const runsWithout = async (message) => {
      await shop.ageBackups();
      const before = await shop.count();
      expect((await completed(await shop.app.send(message))).answer).toBe('The command exited with code 0.');
      expect(await shop.count()).toBe(before);
    };
    await runsWithout('/run --no-backup touch tidied');
    await completed(await shop.app.send(`/backup plan ${shop.destination} beforeCommands=false`));
    await runsWithout('/run touch tidied');
    await completed(await shop.app.send(`/backup plan ${shop.destination}`));
  });

  test('outlives a kill of Hallvi without starting the command, and is named after a kill during the command', async () => {
    const before = await shop.count();
    const { request, release } = await sendHeld();
    await shop.hallvi.restart();
    await shop.app.continue();
    await release();
    expect((await ended(request)).failure).toContain('The command did not run');
    expect([await shop.count(), await shop.read()]).toEqual([before + 1, 'first']);
    await noJobsLeft();

    const second = await shop.app.send(`/run ${waitsFor('go')}; touch tidied; exit 3`);
    await second.printed('started');
    await shop.hallvi.restart();
    await run('touch go');
    await shop.app.continue();
    const { status, answer, result } = await ended(second);
    expect(status).toBe('failed');
    expect(result).toEqual({ backup: { id: expect.stringMatching(/^\w{8}$/), at: expect.any(String) } });
    expect(answer).toContain(`/restore ${result.backup.id}`);
  });
});
