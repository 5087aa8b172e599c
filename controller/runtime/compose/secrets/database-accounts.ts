/** The accounts that the official database images make, and where each one's password comes from. */
import { basename } from 'node:path/posix';
import { engineSigns } from '../backups/data-mounts.ts';
import { secretNameFor } from '../recipe/secret-files.ts';

const engines = ['postgres', 'mysql', 'redis'] as const;
type Engine = (typeof engines)[number];

export interface Account {
  service: string;
  engine: Engine;
  user: string;
  password: string;
}

/** What a container is started with. */
export interface ServiceSettings {
  service: string;
  environment: Record<string, string>;
  args: string[];
}

export function engineOf(image: string, { environment, args }: ServiceSettings): Engine | undefined {
  // A backup tool built on a database's image has its variables too, and runs something else.
  const runsServer = /^(postgres|mysqld|mariadbd|(redis|valkey)-server|-.*)$/.test(args[0] ?? '');
  const sign = engineSigns.find(
    (each) =>
      new RegExp(each.image).test(image) ||
      (runsServer && Object.keys(environment).some((name) => new RegExp(each.variable).test(`${name}=`))),
  );
  return engines.find((engine) => engine === sign?.engine);
}

/** `secrets` fill the files that variables such as POSTGRES_PASSWORD_FILE name. A password that is not set is empty. */
export function accountsOf(engine: Engine, settings: ServiceSettings, secrets: Map<string, string>): Account[] {
  const { service, environment } = settings;
  const fromFile = (path = '') => path && secrets.get(secretNameFor(basename(path)));
  const read = (...names: string[]) =>
    names.map((name) => environment[name] || fromFile(environment[`${name}_FILE`])).find(Boolean) ?? '';
  const passwords = {
    postgres: [[read('POSTGRES_USER') || 'postgres', read('POSTGRES_PASSWORD')]],
    mysql: [
      [read('MARIADB_USER', 'MYSQL_USER'), read('MARIADB_PASSWORD', 'MYSQL_PASSWORD')],
      ['root', read('MARIADB_ROOT_PASSWORD', 'MYSQL_ROOT_PASSWORD')],
    ],
    redis: [['default', requiredPassword(settings) || read('REDIS_PASSWORD', 'VALKEY_PASSWORD')]],
  }[engine];
  return passwords.flatMap(([user, password = '']) => (user ? { service, engine, user, password } : []));
}

/** Redis's `--requirepass`, as an argument or inside a shell's command. */
function requiredPassword({ args, environment }: ServiceSettings): string | undefined {
  if (args.includes('--requirepass')) return args[args.indexOf('--requirepass') + 1];
  const word = /--requirepass\s+(["']?)(\S+?)\1(?:\s|$)/.exec(args.join(' '))?.[2];
  const variable = /^\$\{?(\w+)\}?$/.exec(word ?? '')?.[1];
  return variable ? environment[variable] : word;
}
