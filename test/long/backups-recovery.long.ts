import { expect, test } from 'vitest';
import { pressAndConfirm } from '../renderer/confirm.ts';
import { button } from '../renderer/owner.ts';
import { addNotes, completed, ended, notesCompose, startBackupServer } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { scratchFolder } from '../support/scratch.ts';
import { story } from '../support/story.ts';

const patiently = { timeout: 120_000, interval: 500 };
const images = ['local/node:1', 'local/postgres:1'];

const withArchive = notesCompose.replace(
  'volumes: { data: {} }',
  `  archive: { image: "local/node:1", command: sleep 99999, stop_signal: SIGKILL, volumes: ["old:/old"] }
volumes: { data: {}, old: {} }`,
);

describeWith(['docker', 'postgres', 'restic', 'browser'], 'getting data back, off the usual path', () => {
  const world = shared(async () => {
    const destination = scratchFolder();
    const place = { hallvi: await startHallvi(), server: await startBackupServer(images, { disk: destination }) };
    const app = await addNotes(place, { 'compose.yaml': withArchive });
    await app.must('/deploy');
    await app.sql('CREATE TABLE orders AS SELECT 1 AS n');
    await app.visit('/add');
    await app.compose('exec -T archive sh -c "echo kept >/old/letter"');
    await app.compose('exec -T web sh -c "cd /uploads; touch 1.jpg 2.jpg 3.jpg 4.jpg"');
    await app.must(`/backup plan ${destination} bootInDrills=false`);
    return { place, app, destination };
  });
  const status = async () => (await world.app.backups()).standing;
  const inState = (script) => world.place.server.run(`cd ${world.app.folder}/backups; ${script}`);
  const chapter = story(900_000);

  chapter('a backup of a service that has since been dropped restores the rest, and names what it left', async () => {
    const { app } = world;
    const notes = await app.notes();
    app.repository.commit({ 'compose.yaml': notesCompose });
    expect(await app.failure('/deploy')).toContain('--accept-data-loss');
    await app.must('/deploy --accept-data-loss');
    await app.visit('/add');
    expect((await app.must('/restore latest')).answer).toContain('volume.old');
    expect(await app.notes()).toEqual(notes);
    await app.must('/backup');
    await app.must('/backup accept');
  });

  test('a restore whose job is killed is reported as the server finished it', async () => {
    const { app, place } = world;
    await app.must('/backup');
    const notes = await app.notes();
    await app.visit('/add');
    const request = await app.send('/restore latest');
    await inState(`timeout 600 sh -c 'until [ -e stopped ]; do sleep 0.05; done'`);
    await place.server.run(`kill -KILL $(pgrep -f '^docker run .*program wor[k] restore')`);
    expect((await completed(request)).answer).toMatch(/^Restored the backup/);
    expect(await app.notes()).toEqual(notes);
  });

  test('restoring the data that had a loss does not accept that loss', async () => {
    const { app } = world;
    await app.must('/backup');
    const full = await app.newest();
    await app.compose('exec -T web sh -c "rm /uploads/*"');
    await app.must('/backup');
    await app.must(`/restore ${full}`);
    await app.must(`/restore ${await app.newest('safety')}`);
    expect((await app.must('/backup')).answer).toContain('4 of 4 files in web:/uploads');
    expect((await status()).tone).toBe('warning');
    await app.must(`/restore ${full}`);
    expect((await app.must('/backup')).answer).not.toContain('lacks');
  });

  test('a restore is refused until a release that was cut off has been put back', async () => {
    const { app } = world;
    await inState('mkdir ../starts/cut && touch ../starts/cut/unfinished');
    expect(await app.failure('/restore latest')).toContain('A release was cut off');
    await inState('rm -r ../starts/cut');
  });

  test('a restore needs neither containers, volumes nor the release’s images', async () => {
    const { app, place } = world;
    await app.must('/backup');
    const notes = await app.notes();
    await app.compose('down -v');
    await place.server.run(`docker rmi -f $(docker images -q "hallvi.local/$(basename ${app.folder})/*")`);
    await app.must('/restore latest');
    expect(await app.notes()).toEqual(notes);
  });

  chapter('with backups off, deleted volumes stay red until the owner goes on without their data', async () => {
    const { app, place } = world;
    await app.must('/backup');
    world.notes = await app.notes();
    world.last = await app.newest();
    await app.must('/backup off');
    expect(await status()).toBeNull();
    await app.compose('down -v');
    await app.must('/restart');
    expect(await status()).toMatchObject({ tone: 'bad', text: expect.stringContaining('were deleted') });
    const page = await (await startBrowser()).openAsOwner(place.hallvi, `${app.path}/backups`);
    await button(page, 'Go on without that data').waitFor();
    await checkScreen(page, 'backups-off-erased');
    await pressAndConfirm(page, 'Go on without that data');
    await expect.poll(status, patiently).toBeNull();
    await page.close();
    expect(await app.failure('/backup accept')).toContain('no backup plan');
  });

  chapter('with backups off, an outage does not end on a new server that runs empty', async () => {
    const { app, place, destination } = world;
    const outage = async () =>
      (await ok(place.hallvi.owner('GET', `${app.path}/health`))).incidents.find(({ kind }) => kind === 'outage');
    await app.change({ checkIntervalSeconds: 1 });
    await place.server.destroy();
    await expect.poll(outage, patiently).toMatchObject({ endedAt: null });
    place.server = await startBackupServer(images, { disk: destination });
    await app.change({ host: place.server.host });
    await app.must('/deploy');
    const runsEmpty = { endedAt: null, title: expect.stringContaining('not been restored') };
    await expect.poll(outage, patiently).toMatchObject(runsEmpty);

    expect((await ended(await app.send('/restore 0123abcd'))).status).toBe('failed');
    expect(await status()).toMatchObject({ tone: 'warning', awaitsData: true });
    await app.must(`/restore ${world.last}`);
    expect([await app.notes(), await status()]).toEqual([world.notes, null]);
    await expect.poll(outage, patiently).toMatchObject({ ending: 'recovered' });
  });
});
