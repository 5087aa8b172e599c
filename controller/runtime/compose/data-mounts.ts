/** What holds data, as far as Hallvi can tell before a plan is installed. The backup program decides at each run, by the same signs. */
import type { DataMount, Engine } from '../../contract/backups.ts';
import type { ServiceItem } from '../../contract/releases.ts';

const imageNamed = (names: string) => `(^|/)(${names})(:[^/]*|@.*)?$`;

/** An image that is built on an official one keeps its `variable`, whatever it is called. */
export const engineSigns: { engine: Engine; image: string; variable: string; folder: string }[] = [
  {
    engine: 'postgres',
    image: imageNamed('postgres|postgis|pgvector'),
    variable: '^PG_MAJOR=',
    folder: '/var/lib/postgresql/data',
  },
  {
    engine: 'mysql',
    image: imageNamed('mysql|mariadb'),
    variable: '^(MYSQL_MAJOR|MARIADB_VERSION)=',
    folder: '/var/lib/mysql',
  },
  { engine: 'redis', image: imageNamed('redis|valkey'), variable: '^(REDIS|VALKEY)_VERSION=', folder: '/data' },
];

/** Mounts of these belong to the server, and a restore must never empty them. */
export const systemPaths =
  /^$|^[/](proc|sys|dev|run|etc|usr|bin|sbin|lib|boot|var[/](run|log|lib[/]docker))([/]|$)|^[/](tmp|var|var[/]lib)?$|[.]sock$/;

export function likelyDataMounts(services: ServiceItem[], exclude: string[]): DataMount[] {
  return services.flatMap(({ name, role, image, mounts }) => {
    const sign = engineSigns.find((each) => role === 'backing' && new RegExp(each.image).test(image ?? ''));
    return mounts
      .filter(({ writable, source }) => writable && !source.includes('_hallvi-built-'))
      .map(({ source, target }): DataMount => {
        const mount = `${name}:${target}`;
        const dumped = sign && (`${sign.folder}/`.startsWith(`${target}/`) || target.startsWith(`${sign.folder}/`));
        if (systemPaths.test(source)) return { mount, how: 'system', sqlite: 0 };
        return { mount, how: exclude.includes(mount) ? 'excluded' : dumped ? sign.engine : 'files', sqlite: 0 };
      });
  });
}
