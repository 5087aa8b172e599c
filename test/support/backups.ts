import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { startDockerServer } from './docker-server.ts';
import { ok } from './hallvi.ts';
import { findDockerProgram } from './needs.ts';
import { addShop } from './releases.ts';
import { withLongRequests } from './requests.ts';
import { scratchFolder } from './scratch.ts';

export { completed, ended } from './requests.ts';

export const bucketKey = { keyId: 'AKTESTKEY0001', secret: 'the-buckets-secret-0001' };
export const bucketUrl = 'http://127.0.0.1:9000/copies';

/** A folder that outlives any server. Each serves it to itself with rclone, since a test server has no route out. */
export function makeBucket() {
  const folder = scratchFolder();
  mkdirSync(join(folder, 'copies'));
  return {
    folder: join(folder, 'copies'),
    async serveOn(server) {
      const flags = ['--addr', '127.0.0.1:9000', '--auth-key', `${bucketKey.keyId},${bucketKey.secret}`];
      server.spawnBeside([findDockerProgram('rclone'), 'serve', 's3', '--config', '', ...flags, folder]);
      await server.untilListening(9000);
    },
  };
}

export const backupToolImages = ['docker:28.5.1-cli', 'restic/restic:0.18.1'];

export const startBackupServer = (images, options) =>
  startDockerServer({ images: [...backupToolImages, ...images], ...options });

/**
 * Keeps notes in SQLite, in WAL mode, and has no sqlite3. It is unhealthy while the file /data/poison exists.
 * It counts its starts in /data/boots.
 */
const notesCode = `const fs = require('node:fs');
const db = new (require('node:sqlite').DatabaseSync)('/data/notes [1].db');
db.exec('PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 0; CREATE TABLE IF NOT EXISTS notes (n INTEGER, body TEXT)');
const poisoned = fs.existsSync('/data/poison');
fs.appendFileSync('/data/boots', 'x');
if (poisoned) throw new Error('The data is poisoned');
process.on('SIGTERM', () => process.exit());
require('node:http').createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://x');
  if (pathname === '/add') db.prepare('INSERT INTO notes SELECT count(*) + 1, hex(randomblob(900)) FROM notes').run();
  if (pathname === '/notes') return response.end(JSON.stringify(db.prepare('SELECT * FROM notes').all()));
  response.end(process.env.GREETING);
}).listen(3000);
`;

export const notesCompose = `services:
  web:
    build: .
    ports: ["80:3000"]
    volumes: ["data:/data", "./uploads:/uploads"]
    depends_on: [db]
  db:
    image: local/postgres:1
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}" }
volumes: { data: {} }
`;

/** An application with PostgreSQL in an unnamed volume, SQLite in a named one, and a bind mount. */
export async function addNotes(world, files, fields) {
  const app = await addShop(world, { 'server.cjs': notesCode, 'compose.yaml': notesCompose, ...files }, fields);
  await app.putSecret('DB_PASSWORD', 'the-databases-password');
  await app.putSecret('GREETING', 'two\nlines');
  const backups = () => ok(world.hallvi.owner('GET', `${app.path}/backups`));
  const compose = (args) => world.server.run(`${app.folder}/compose ${args}`);
  return {
    ...withLongRequests(app),
    compose,
    backups,
    newest: async (kind = 'backup') => (await backups()).seen.copies.find((copy) => copy.kind === kind).id,
    giveKey: (destination = bucketUrl, key = bucketKey) =>
      ok(world.hallvi.owner('PUT', `${app.path}/backups/bucket-key`, { destination, ...key })),
    notes: async () => JSON.parse(await app.visit('/notes')),
    sql: (text, password = 'the-databases-password') =>
      compose(`exec -T -e PGPASSWORD=${password} db psql -U postgres -At -v ON_ERROR_STOP=1 -c "${text}"`),
  };
}
