import { completed, ended, startBackupServer } from '../../../support/backups.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { startModelServer } from '../../../support/model-server.ts';
import { addShop } from '../../../support/releases.ts';

const compose = 'services: {web: {build: ., ports: ["80:3000"], volumes: ["data:/data"]}}\nvolumes: {data: {}}\n';

/** An application in Hallvi decides, with one file of data, a backup plan and a scripted Pi. */
export async function startGuardedShop() {
  const [hallvi, server, model] = [
    await startHallvi(),
    await startBackupServer(['local/node:1']),
    await startModelServer(),
  ];
  await hallvi.connectModel(model, { contextWindow: 1_000_000 });
  const app = await addShop({ hallvi, server }, { 'compose.yaml': compose });
  const write = (text) => app.visit('/write?path=/data/orders', { method: 'POST', body: text });
  await completed(await app.send('/deploy'));
  await write('first');
  const destination = await server.run('mkdir kept && echo "$PWD/kept"');
  await completed(await app.send(`/backup plan ${destination}`));
  await app.change({ permissionMode: 'pi-decides' });

  return {
    hallvi,
    server,
    model,
    app,
    destination,
    write,
    read: () => app.visit('/read?path=/data/orders'),
    /** A command that loses the data in a way that no rule knows. */
    spoil: `${app.folder}/compose exec -T web node -e 'fs["write" + "FileSync"]("/data/orders", "spoiled")'`,
    count: async () => (await ok(hallvi.owner('GET', `${app.path}/backups`))).seen.copies.length,
    /** Until the next backup lists them again, they all seem to be years old. */
    ageBackups: () =>
      server.run(`sed -i 's/"at":"20[0-9][0-9]/"at":"2020/g' ${app.folder}/backups/copies`, { asRoot: true }),
    async askPi(...replies) {
      model.script(...replies, 'Done.');
      return ended(await app.send('Tidy up'));
    },
  };
}
