import { addShop } from './releases.ts';
import { ended, withLongRequests } from './requests.ts';

const site = 'FROM local/busybox:1\nCOPY version /www/index.html\nSTOPSIGNAL SIGKILL\nCMD httpd -f -p 3000 -h /www\n';

/** A Compose file with a web service and PostgreSQL. The arguments are laid over `db`, its volume and the services. */
export function withDatabase(db = {}, volume = {}, services = {}) {
  const usual = {
    image: 'local/postgres:1',
    environment: { POSTGRES_PASSWORD: 'hunter-two' },
    volumes: ['data:/var/lib/postgresql/data'],
  };
  const web = { build: '.', ports: ['80:3000'], depends_on: ['db'] };
  return {
    'compose.yaml': JSON.stringify({
      services: { web, db: { ...usual, ...db }, ...services },
      volumes: { data: volume },
    }),
  };
}

/** A small site beside a database, which starts quickly. */
export async function addDatabaseShop(world, files, fields) {
  const shop = await addShop(world, { Dockerfile: site, ...files }, fields);
  const patient = withLongRequests(shop);
  return {
    ...patient,
    ended,
    finish: patient.outcome,
    sql: (text, database = 'postgres') =>
      shop.compose(
        `exec -T -e PGPASSWORD=hunter-two db psql -U postgres -d ${database} -qAt -v ON_ERROR_STOP=1 <<'SQL'\n${text}\nSQL`,
      ),
  };
}
