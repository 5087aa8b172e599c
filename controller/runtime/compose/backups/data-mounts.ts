/** What holds data, as far as Hallvi can tell before a plan is installed. The backup program decides at each run, by the same signs. */
import { type BackupSettings, type DataMount, type Engine, serviceOf } from '../../../contract/backups.ts';
import type { ServiceItem } from '../../../contract/releases.ts';

const imageNamed = (names: string) => `(^|/)(${names})(:[^/]*|@.*)?$`;

interface EngineSign {
  engine: Engine;
  image: string;
  /** An image that is built on an official one keeps this variable, whatever it is called. */
  variable: string;
  /** Where its files are, unless the server is started with `flag`. */
  folder: string;
  flag: string;
  /** A file that is always in that folder. */
  marker?: string;
}

export const engineSigns: EngineSign[] = [
  {
    engine: 'postgres',
    image: imageNamed('postgres|postgis|pgvector|pgvecto-rs|timescaledb(-ha)?'),
    variable: '^PG_MAJOR=',
    folder: '/var/lib/postgresql/data',
    flag: '-D',
    marker: 'PG_VERSION',
  },
  {
    engine: 'mysql',
    image: imageNamed('mysql|mariadb'),
    variable: '^(MYSQL_MAJOR|MARIADB_VERSION)=',
    folder: '/var/lib/mysql',
    flag: '--datadir',
    marker: 'ibdata1',
  },
  {
    engine: 'mongodb',
    image: imageNamed('mongo|mongodb-community-server'),
    variable: '^MONGO_MAJOR=',
    folder: '/data/db',
    flag: '--dbpath',
    marker: 'WiredTiger',
  },
  {
    engine: 'redis',
    image: imageNamed('redis|valkey'),
    variable: '^(REDIS|VALKEY)_VERSION=',
    folder: '/data',
    flag: '--dir',
  },
];

/** Databases that Hallvi has no dump for. The backup program finds others by their files. */
export const undumpableImages = imageNamed(
  'clickhouse(-server)?|elasticsearch|opensearch|meilisearch|typesense|solr|qdrant|couchdb|cassandra|scylla|influxdb|neo4j|rethinkdb|cockroach|surrealdb|mssql/server|postgresql|mongodb',
);

/** Mounts of these belong to the server, and a restore must never empty them. */
export const systemPaths =
  /^$|^[/](proc|sys|dev|run|etc|usr|bin|sbin|lib|boot|var[/](run|log|lib[/]docker))([/]|$)|^[/](tmp|var|var[/]lib)?$|[.]sock$/;

export function likelyDataMounts(
  services: ServiceItem[],
  { exclude = [], stop = [], dump = [] }: Partial<BackupSettings> = {},
): DataMount[] {
  return services.flatMap(({ name, role, image, mounts }) => {
    const isImage = (pattern: string) => new RegExp(pattern).test(image ?? '');
    const sign = engineSigns.find((each) => role === 'backing' && isImage(each.image));
    function howOf(source: string, target: string): DataMount['how'] {
      if (systemPaths.test(source)) return 'system';
      if (exclude.includes(`${name}:${target}`)) return 'excluded';
      if (stop.includes(name)) return 'stopped';
      if (dump.map(serviceOf).includes(name)) return 'command';
      if (sign && (`${sign.folder}/`.startsWith(`${target}/`) || target.startsWith(`${sign.folder}/`)))
        return sign.engine;
      return isImage(undumpableImages) ? 'running' : 'files';
    }
    return mounts
      .filter(({ writable, source }) => writable && !source.includes('_hallvi-built-'))
      .map(({ source, target }) => ({ mount: `${name}:${target}`, how: howOf(source, target), sqlite: 0 }));
  });
}

/** Prefers what the last backup `found` of a mount to what is `likely`, and adds the data that it found in no mount. */
export function knownDataMounts(likely: DataMount[], found: DataMount[]): DataMount[] {
  const isLikely = (each: DataMount) => likely.some(({ mount }) => mount === each.mount);
  return [
    ...likely.map((each) => found.find(({ mount, unmounted }) => mount === each.mount && !unmounted) ?? each),
    ...found.filter((each) => each.unmounted && !isLikely(each)),
  ];
}
