/** No registry is reachable from a test server, so its images are made from this machine's real programs. */
import { execFile } from 'node:child_process';
import { globSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { inject } from 'vitest';
import { backupImages } from './backup-images.ts';
import {
  findDockerProgram,
  findPostgres,
  findProgram,
  nodeRedFolder,
  postgres17Folder,
  pythonFolder,
  timescaleSystem,
} from './needs.ts';

/** Initialises its data on first start, with the variables that the official image reads. */
const postgresEntry = `#!/bin/sh -e
if [ "$(id -u)" = 0 ]; then
  mkdir -p "$PGDATA" && chown postgres "$PGDATA" && chmod 700 "$PGDATA"
  exec start-stop-daemon -S -c postgres -x "$0" -n none
fi
if [ ! -e "$PGDATA/PG_VERSION" ]; then
  printf '%s\\n' "\${POSTGRES_PASSWORD:?}" >/tmp/password
  initdb --no-sync --locale=C -E UTF8 -A scram-sha-256 --pwfile=/tmp/password
  echo 'host all all all scram-sha-256' >>"$PGDATA/pg_hba.conf"
  for each in /docker-entrypoint-initdb.d/*.sql; do [ ! -e "$each" ] || postgres --single postgres <"$each"; done
fi
exec postgres -c listen_addresses='*' -c unix_socket_directories=/tmp -c jit=off
`;

/** Each is busybox, plus `programs` in /usr/bin, plus `paths` where they are on this machine, and what `prepare` does. */
const images = {
  ...backupImages,
  'local/busybox:1': () => ({}),
  'local/node:1': () => ({ programs: [process.execPath] }),
  /** What a generated Dockerfile needs of the official image: npm, the user `node`, and a place for global packages. */
  'node:24': () => ({
    programs: [process.execPath, '/usr/bin/env', '/usr/bin/install'],
    prepare: `mkdir -p usr/lib/node_modules home/node && chown 1000:1000 home/node
      cp -r ${join(realpathSync(findProgram('npm')), '../..')} usr/lib/node_modules/npm
      for name in npm npx; do ln -s ../lib/node_modules/npm/bin/$name-cli.js usr/bin/$name; done
      echo node:x:1000:1000::/home/node:/bin/sh >>etc/passwd && echo node:x:1000: >>etc/group`,
  }),
  /** No package index can be reached, so pip finds the frameworks installed. */
  'python:3.13': () => ({
    programs: ['/usr/sbin/useradd', '/usr/bin/env', '/usr/bin/install'],
    prepare: `cp -r --parents ${pythonFolder} . && mkdir home
      for each in $(ldd ${pythonFolder}/bin/python ${pythonFolder}/lib/python3.13/lib-dynload/*.so | grep -o '[[:space:]]/lib[^ :]*' | sort -u); do
        cp -L --parents $each .
      done`,
    changes: [`ENV PATH=${pythonFolder}/bin:/usr/bin:/bin PIP_NO_INDEX=1`],
  }),
  /** Like the official image, it keeps its flows in /data, which is a volume of the image's own. */
  'local/node-red:1': () => ({
    programs: [process.execPath],
    paths: [nodeRedFolder],
    changes: [
      'VOLUME /data',
      'EXPOSE 1880',
      `CMD ["node","${nodeRedFolder}/node_modules/node-red/red.js","--userDir","/data","--no-telemetry","flows.json"]`,
    ],
  }),
  'caddy:2': () => ({
    programs: [findDockerProgram('caddy')],
    changes: [
      'ENV XDG_CONFIG_HOME=/config XDG_DATA_HOME=/data',
      'CMD ["caddy","run","--config","/etc/caddy/Caddyfile","--adapter","caddyfile"]',
    ],
  }),
  /** Its library is not preloaded until a test says so, as in an image that leaves that to a first-start script. */
  'local/timescaledb:1': () => ({
    prepare: `libraries=$(chroot ${timescaleSystem} sh -c 'ldd /usr/lib/postgresql/17/bin/* 2>/dev/null' | grep -o '[[:space:]]/[^ :]*' | sort -u)
      chroot ${timescaleSystem} tar -chf - $libraries /usr/lib/postgresql/17 /usr/share/postgresql/17 /usr/share/zoneinfo/UTC | tar -xf - --exclude bitcode`,
    entry: postgresEntry,
    changes: [
      'ENV PATH=/usr/lib/postgresql/17/bin:/usr/bin:/bin PGDATA=/var/lib/postgresql/data PGHOST=/tmp',
      'EXPOSE 5432',
      'CMD ["/entry"]',
    ],
  }),
  'local/postgres:1': () =>
    postgresImage(findPostgres(), [findPostgres().replace('/lib/', '/share/'), '/usr/share/zoneinfo/UTC']),
  'local/postgres:17': () =>
    postgresImage(
      postgres17Folder,
      globSync(`${postgres17Folder}/share/{*.{sql,bki,sample,txt},extension,timezonesets,tsearch_data,zoneinfo/UTC}`),
    ),
};

function postgresImage(folder, data) {
  const programs = ['postgres', 'initdb', 'psql', 'pg_isready', 'pg_dump', 'pg_dumpall', 'pg_restore'];
  return {
    paths: [
      ...programs.map((name) => `${folder}/bin/${name}`),
      ...globSync(`${folder}/lib/{plpgsql,dict_snowball,utf8_and_*}.so`),
      ...data,
    ],
    entry: postgresEntry,
    changes: [
      `ENV PATH=${folder}/bin:/usr/bin:/bin PGDATA=/var/lib/postgresql/data PGHOST=/tmp`,
      'VOLUME /var/lib/postgresql/data',
      'EXPOSE 5432',
      'CMD ["/entry"]',
    ],
  };
}

/** Lines for a Dockerfile that give its image `psql`. */
export const copyPsql = () => `COPY --from=local/postgres:1 /lib /lib
COPY --from=local/postgres:1 /lib64 /lib64
COPY --from=local/postgres:1 ${findPostgres()}/bin/psql /bin/`;

const assemble = `set -e
[ ! -e "$ARCHIVE" ] || exit 0
root=$(mktemp -d "$ARCHIVE-XXXXXX")
trap 'rm -rf "$root"' EXIT
cd "$root"
chmod 755 .
mkdir -p bin usr/bin etc && mkdir -m 1777 tmp
printf 'root:x:0:0::/:/bin/sh\\npostgres:x:999:999::/tmp:/bin/sh\\n' >etc/passwd
printf 'root:x:0:\\npostgres:x:999:\\n' >etc/group
cp "$(command -v busybox)" bin/
bin/busybox --install -s bin
for link in bin/*; do [ ! -L "$link" ] || ln -sf busybox "$link"; done
[ -z "$PROGRAMS" ] || cp -L $PROGRAMS usr/bin/
# Caddy needs the loader, which ldd names only for a program that has libraries too.
for path in $PATHS $(ldd /bin/sh $PROGRAMS $PATHS 2>/dev/null | grep -o '[[:space:]]/[^ :]*' | sort -u); do
  cp -rL --parents "$path" .
done
[ -z "$ENTRY" ] || { printf %s "$ENTRY" >entry; chmod +x entry; }
eval "$PREPARE"
tar -cf "$ARCHIVE.new" . && mv "$ARCHIVE.new" "$ARCHIVE"`;

const run = promisify(execFile);

/** The first server of a run that wants an image builds it. The others wait for that, and import the same archive. */
export async function importImage(name, env) {
  const { programs = [], paths = [], entry = '', prepare = '', changes = [] } = images[name]();
  const archive = join(inject('runFolder'), `${name.replace(/\W/g, '-')}.tar`);
  const recipe = {
    ARCHIVE: archive,
    PROGRAMS: programs.join(' '),
    PATHS: paths.join(' '),
    ENTRY: entry,
    PREPARE: prepare,
  };
  await run('flock', [`${archive}.lock`, 'sh', '-c', assemble], { env: { ...env, ...recipe } });
  const flags = ['ENV PATH=/usr/bin:/bin', ...changes].flatMap((change) => ['--change', change]);
  await run('docker', ['import', ...flags, archive, name], { env });
}
