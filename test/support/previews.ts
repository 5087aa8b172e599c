import { get } from 'node:http';
import { text } from 'node:stream/consumers';
import { copyPsql } from './docker-images.ts';
import { ok } from './hallvi.ts';
import { approvalOf } from './providers/accounts.ts';
import { addRepository } from './releases.ts';
import { ended, withLongRequests } from './requests.ts';

const page = (script) => ({
  executable: `#!/bin/sh\nanswer=$(${script}) && printf '\\r\\n%s' "$answer" || printf 'Status: 500\\r\\n\\r\\n'\n`,
});

export const customersCompose = `services:
  web:
    build: { context: ., args: [BANNER] }
    ports: ["80:3000"]
    stop_signal: SIGKILL
    environment: { PGHOST: db, PGUSER: postgres, PGPASSWORD: "\${DB_PASSWORD}", PGCONNECT_TIMEOUT: 5 }
    depends_on: [db]
  db:
    image: local/postgres:1
    stop_signal: SIGINT
    environment: { POSTGRES_PASSWORD: "\${DB_PASSWORD}" }
    volumes: ["data:/var/lib/postgresql/data"]
volumes: { data: {} }
`;

/** A site on PostgreSQL. Each file in migrations/ runs once, and it is healthy while it can read its customers' addresses. */
export const customersFiles = () => ({
  'compose.yaml': customersCompose,
  Dockerfile: `FROM local/busybox:1
${copyPsql()}
ARG BANNER
COPY . /app
CMD ["httpd", "-f", "-p", "3000", "-h", "/app"]
`,
  'hallvi.yaml': `migrate: sh /app/migrate.sh
healthPath: /cgi-bin/emails
healthSeconds: 15
scrub: psql -v ON_ERROR_STOP=1 -c "UPDATE customers SET name = 'Customer ' || id"
`,
  'migrate.sh': `set -e
psql -qc 'CREATE TABLE IF NOT EXISTS migrations (name text PRIMARY KEY)'
for file in /app/migrations/*; do
  [ -n "$(psql -Atc "SELECT 1 FROM migrations WHERE name = '$file'")" ] ||
    psql -1 -v ON_ERROR_STOP=1 -f "$file" -c "INSERT INTO migrations VALUES ('$file')"
done
`,
  'migrations/1.sql': 'CREATE TABLE customers (id serial PRIMARY KEY, name text, email text);\n',
  'index.html': 'v1',
  'cgi-bin/emails': page(`psql -qAtc 'SELECT count(email) FROM customers'`),
  'cgi-bin/customers': page(`psql -qAtc 'SELECT * FROM customers ORDER BY id'`),
});

export const databasePassword = 'the-databases-password';

/** Two of its three customers have one address. */
export async function addCustomers(world, files, fields) {
  const app = await addRepository(world, { ...customersFiles(), ...files }, fields);
  await app.putSecret('DB_PASSWORD', databasePassword);
  await app.putSecret('MAIL_TOKEN', 'live-token-of-the-mail-service');
  await app.putVariable('BANNER', 'Welcome');
  const sql = (text) =>
    app.compose(
      `exec -T -e PGPASSWORD=${databasePassword} db psql -U postgres -qAt -v ON_ERROR_STOP=1 <<'SQL'\n${text}\nSQL`,
    );
  return {
    ...withApprovals(world.hallvi, app),
    sql,
    addRows: () =>
      sql(
        `INSERT INTO customers (name, email) VALUES ('Ada', 'a@example.com'), ('Bo', 'b@example.com'), ('Cy', 'a@example.com')`,
      ),
    /** Commits to a branch, which starts from main if it is new. */
    push(branch, changes) {
      const { git, commit } = app.repository;
      git('checkout', '-q', ...(git('branch', '--list', branch) ? [] : ['-b']), branch);
      const id = commit(changes);
      git('checkout', '-q', 'main');
      return id;
    },
  };
}

function withApprovals(hallvi, app) {
  return {
    ...withLongRequests(app),
    /** Sends a request that must wait for the owner, who approves. Gives what the owner read, and how it ended. */
    async approved(message) {
      const request = await app.send(message);
      const approval = await approvalOf(hallvi, app, request);
      await request.approve();
      await request.until(({ status }) => status !== 'waiting-for-approval');
      return { approval, ...(await ended(request)) };
    },
  };
}

/** A preview or an environment, which Hallvi added itself. */
export async function openApplication(hallvi, id) {
  const item = async () =>
    (await ok(hallvi.http('GET', '/api/applications'))).applications.find((each) => each.id === id);
  const app = withApprovals(hallvi, hallvi.application(await item()));
  return {
    ...app,
    item,
    visit: async (path = '/') => visit((await item()).address + path),
    exec: async (command) => (await app.must(`/exec ${command}`)).evidence[0].output.trim(),
  };
}

export const visit = (url) =>
  new Promise((resolve, reject) => get(url, { agent: false }, (answer) => resolve(text(answer))).on('error', reject));

/** All that a server has of containers, volumes, networks, images, stacks and routes. */
export async function inventory(server) {
  const listed =
    await server.run(`docker ps -a --format 'container {{.Names}}'; docker volume ls --format 'volume {{.Name}}'
    docker network ls --format 'network {{.Name}}'; docker images --format 'image {{.Repository}}:{{.Tag}} {{.ID}}'
    ls -d .hallvi/* .hallvi/apps/* .hallvi/proxy/*`);
  return listed.split('\n').sort();
}
