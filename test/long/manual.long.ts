/** Runs the manual's scripts that the tutorial does not, with a test server's details in place of the examples. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addNotes, startBackupServer } from '../support/backups.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startProcess } from '../support/processes.ts';
import { shopFiles } from '../support/releases.ts';
import { makeRepository } from '../support/repository.ts';
import { clearedEnvironment, projectRoot, scratchFolder } from '../support/scratch.ts';

function scriptIn(page, start) {
  const blocks = readFileSync(join(projectRoot, 'docs', page), 'utf8').matchAll(/^```sh\n(.*?)^```/gms);
  return [...blocks].map(([, block]) => block).find((block) => block.startsWith(start));
}

describeWith(['docker', 'postgres', 'restic'], 'the manual', () => {
  test('adds and deploys an application with no browser', async () => {
    const [hallvi, server] = await Promise.all([
      startHallvi({ untouched: true }),
      startDockerServer({ images: ['local/node:1'] }),
    ]);
    const { address, port, identityFile, hostKeyFingerprint } = server.host;
    const script = scriptIn('getting-started.md', 'export HALLVI_CONTROLLER_URL')
      .replace('FILE', 'passphrase')
      .replace('team/shop', makeRepository(shopFiles).folder)
      .replace('"203.0.113.7"', `"${address}", "port": ${port}, "identityFile": "${identityFile}"`)
      .replace('SHA256:…', hostKeyFingerprint);
    const cli = `hallvi() { '${process.execPath}' '${join(projectRoot, 'dist/hallvi.cjs')}' "$@"; }`;
    const { code, stdout, stderr } = await startProcess('bash', ['-ec', `${cli}\n${script}`], {
      env: clearedEnvironment(hallvi.home, { HALLVI_STATE_DIR: hallvi.stateDir }),
      cwd: hallvi.home,
    }).ended;
    expect(code, stdout + stderr).toBe(0);
    const [shop] = (await ok(hallvi.http('GET', '/api/applications'))).applications;
    expect(await (await fetch(shop.address)).text()).toBe('v1');
  });

  test('brings the data back on a new server, without Hallvi', async () => {
    const [disk, images] = [scratchFolder(), ['local/node:1', 'local/postgres:1']];
    const [hallvi, server] = await Promise.all([startHallvi(), startBackupServer(images, { disk })]);
    const app = await addNotes({ hallvi, server });
    await app.must('/deploy');
    await app.sql('CREATE TABLE orders (n int); INSERT INTO orders VALUES (41)');
    await app.compose(`exec -T web sh -c 'echo picture > /uploads/logo'`);
    await app.visit('/add');
    await app.must(`/backup plan ${disk}`);
    const [notes, { plan }] = [await app.notes(), await app.backups()];
    const password = (await ok(hallvi.owner('GET', `${app.path}/backups/password`))).value;
    await Promise.all([hallvi.process.kill(), server.destroy()]);

    const next = await startBackupServer(images, { disk });
    const asRoot = (script) => next.run(`cd shop; ${script}`, { asRoot: true });
    await next.run('mkdir shop');
    for (const name of ['Dockerfile', 'server.cjs', 'compose.yaml'])
      await asRoot(`echo ${readFileSync(join(app.repository.folder, name), 'base64')} | base64 -d > ${name}`);
    const fetching = scriptIn('backups.md', 'export RESTIC_REPOSITORY')
      .replace(/s3:\S+/, plan.repository)
      .replace('RESTIC_PASSWORD=…', `RESTIC_PASSWORD=${password}`);
    await asRoot(`restic() {
        docker run --rm -e RESTIC_REPOSITORY -e RESTIC_PASSWORD -v ${disk}:${disk} -v "$PWD:/here" -w /here restic/restic:0.18.1 "$@"
      }
      ${fetching}
      echo DB_PASSWORD=the-databases-password > .env
      docker compose create
      cp -a copy/sqlite/. copy/files/
      cp -a copy/files/volume.data/. "$(docker volume inspect -f '{{.Mountpoint}}' shop_data)"
      cp -a copy/files/shared.uploads*/. uploads
      docker compose start db
      until docker compose exec -T db pg_isready -q -h 127.0.0.1; do sleep 0.2; done
      docker compose exec -T -e PGPASSWORD=the-databases-password db psql -U postgres -d postgres -f - < copy/databases/db/dump.sql
      docker compose start`);

    const query = `exec -T -e PGPASSWORD=the-databases-password db psql -U postgres -Atc 'SELECT n FROM orders'`;
    expect(await asRoot(`docker compose ${query}; docker compose exec -T web cat /uploads/logo`)).toBe('41\npicture');
    await expect.poll(() => asRoot('busybox wget -q -O - http://127.0.0.1/notes')).toBe(JSON.stringify(notes));
  });
});
