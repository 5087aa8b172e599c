import { ok } from './hallvi.ts';
import { addShop } from './releases.ts';
import { completed, withLongRequests } from './requests.ts';

/**
 * Signs in to its databases afresh for each visit, by running $QUERY. Its health check, which has no "?", does not.
 * With a password that starts with "bad" it is never healthy.
 */
const serverCode = `process.on('SIGTERM', () => process.exit());
require('node:http').createServer(async (request, response) => {
  let body = '';
  for await (const chunk of request) body += chunk;
  if (process.env.DB_PASSWORD.startsWith('bad')) return response.writeHead(500).end();
  if (!request.url.includes('?')) return response.end();
  require('node:child_process').exec(process.env.QUERY, (error, rows, said) =>
    response.writeHead(error ? 500 : 200).end(error ? said : rows.trim() + body));
}).listen(3000);
`;

export const firstPassword = 'first/pa$$ word';

/** `clients` are the images whose programs the web service gets. */
export async function addDatabaseUser(world, { clients, compose, secrets, files }) {
  const copies = clients.map((image) => `COPY --from=${image} /usr /usr\nCOPY --from=${image} /lib /lib\n`).join('');
  const Dockerfile = `FROM local/node:1\n${copies}COPY server.cjs /\nEXPOSE 3000\nCMD ["node", "/server.cjs"]\n`;
  const app = await addShop(world, { Dockerfile, 'server.cjs': serverCode, 'compose.yaml': compose, ...files });
  for (const [name, value] of Object.entries({ DB_PASSWORD: firstPassword, ...secrets }))
    await app.putSecret(name, value);
  const read = (path) => ok(world.hallvi.owner('GET', app.path + path));
  await completed(await app.send('/deploy'));
  return {
    ...withLongRequests(app),
    read,
    query: () => app.visit('/?'),
    secret: async (name = 'DB_PASSWORD') => (await read(`/secrets/${name}`)).value,
  };
}

/** Its address is a secret of its own, and its mail password happens to be the database's. */
export const onPostgres = {
  clients: ['local/postgres:1'],
  compose: `services:
  web: { build: ., ports: ["80:3000"], depends_on: [db] }
  db:
    image: local/postgres:1
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}" }
    volumes: ["pg:/var/lib/postgresql/data", "./schema.sql:/docker-entrypoint-initdb.d/schema.sql:ro"]
volumes: { pg: {} }
`,
  files: {
    'schema.sql': "CREATE TABLE orders AS SELECT 'one order' AS note;\nALTER SYSTEM SET log_statement = 'all';\n",
  },
  secrets: {
    DATABASE_URL: `postgres://postgres:${encodeURIComponent(firstPassword)}@db/postgres`,
    SMTP_PASSWORD: firstPassword,
    QUERY: '/usr/lib/postgresql/*/bin/psql -w "$DATABASE_URL" -Atc "TABLE orders"',
  },
};
