import { globSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { startBackupServer } from '../../backups.ts';
import { cleanUp } from '../../clean-up.ts';
import { copyPsql } from '../../docker-images.ts';
import { ok, startHallvi } from '../../hallvi.ts';
import { addShop } from '../../releases.ts';
import { completed } from '../../requests.ts';

/** The worker has no restart policy, so Hallvi has to give it one. A change of `tuning` replaces the database's container. */
export const composeFile = (tuning) => `services:
  web:
    build: .
    image: shop
    ports: ["3000"]
    stop_signal: SIGKILL
    environment: { PGHOST: db, PGUSER: postgres, PGPASSWORD: "\${DB_PASSWORD}", PGCONNECT_TIMEOUT: 5 }
    volumes: ["files:/files"]
    depends_on: [db]
  worker: { image: shop, command: sleep 999999, stop_signal: SIGKILL }
  db:
    image: local/postgres:1
    stop_signal: SIGINT
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}", TUNING: "${tuning}" }
    volumes: ["data:/var/lib/postgresql/data"]
volumes: { files: {}, data: {} }
`;

const page = (script) =>
  `#!/bin/sh\nanswer=$(${script}) && printf '\\r\\nok %s' "$answer" || printf 'Status: 500\\r\\n\\r\\n'`;

/** A write stores its number as a row and as a file, and answers with the number of rows that were there before. */
const files = () => ({
  'compose.yaml': composeFile(0),
  Dockerfile: `FROM local/busybox:1
${copyPsql()}
COPY . /app
RUN chmod +x /app/cgi-bin/*
CMD ["sh", "-c", "! grep -q crashes /app/version && exec httpd -f -p 3000 -h /app"]
`,
  'index.html': 'ok',
  'cgi-bin/write': page(
    'n=$QUERY_STRING; psql -qAtc "WITH added AS (INSERT INTO writes VALUES ($n)) SELECT count(*) FROM writes" && echo $n >/files/$n',
  ),
  'cgi-bin/rows': page(`psql -qAtc 'SELECT n FROM writes'`),
  'cgi-bin/files': page(`find /files -type f -exec cat {} +`),
  'cgi-bin/version': page('cat /app/version'),
});

const migrate = `! grep -q breaks /app/version && psql -c 'CREATE TABLE IF NOT EXISTS writes (n integer PRIMARY KEY)'`;

/** Hallvi and a Docker server, with one application that is released, backed up and being written to. */
export async function startWorld() {
  const server = await startBackupServer(['local/busybox:1', 'local/postgres:1']);
  const hallvi = await startHallvi();
  const application = await addShop({ hallvi, server }, files());
  await application.putSecret('DB_PASSWORD', 'the-databases-password');
  await application.saveRecipe({ service: 'web', migrate });
  await completed(await application.send('/deploy'));

  // Visitors come straight to the proxy, as those of a domain do, so they go on while Hallvi is down.
  const [socketPath] = globSync(join(server.home, '.hallvi/proxy/*.sock'));
  /** Gives what the page answered, or nothing if it failed. It waits for as long as the proxy holds it. */
  const visit = (path) =>
    new Promise((resolve, reject) => {
      get({ socketPath, path: `/cgi-bin/${path}`, agent: false }, (answer) => resolve(text(answer))).on(
        'error',
        reject,
      );
    }).then(
      (body) => /^ok (.*)$/s.exec(body)?.[1],
      () => undefined,
    );
  const writer = startWriter(visit);

  await server.run('mkdir backups');
  await completed(await application.send(`/backup plan ${server.home}/backups beforeMigrations=false`));
  await application.change({ permissionMode: 'pi-decides' });
  const backups = async () => (await ok(hallvi.owner('GET', `${application.path}/backups`))).seen.copies;
  const [folder] = globSync(join(server.home, '.hallvi/apps/*'));
  return { server, hallvi, application, folder, visit, writer, backups };
}

/** One write after another, with no time limit, so that a visitor who is left hanging stops them all. */
function startWriter(visit) {
  const writer = { sent: 0, acknowledged: [], stopped: false };
  cleanUp(() => {
    writer.stopped = true;
  });
  void (async () => {
    while (!writer.stopped) {
      const number = ++writer.sent;
      const answer = await visit(`write?${number}`);
      if (answer) writer.acknowledged.push({ number, rowsBefore: Number(answer) });
      await sleep(200);
    }
  })();
  return writer;
}
