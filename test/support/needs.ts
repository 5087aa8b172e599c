import { existsSync, globSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'vitest';
import { findElectron } from '../../build/electron-binary.ts';

export function findProgram(...names) {
  const folders = [...process.env.PATH.split(delimiter), '/usr/sbin', '/Applications/Google Chrome.app/Contents/MacOS'];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(existsSync);
}

export const findBrowser = () => findProgram('chromium', 'chromium-browser', 'google-chrome', 'Google Chrome');

/** Compose, Buildx and Caddy: from where .ci/run installs them, or else the system's. */
export function findDockerProgram(name) {
  const folders = ['/opt/hallvi-test/bin', '/usr/libexec/docker/cli-plugins', '/usr/bin'];
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

export const findPostgres = () => globSync('/usr/lib/postgresql/*/bin/initdb')[0]?.replace('/bin/initdb', '');

/** A second major version, to upgrade to. Only the long suite needs it. */
export const postgres17Folder = '/opt/hallvi-test/postgres17';

export const findSystemd = () => ['/usr/lib/systemd/systemd', '/lib/systemd/systemd'].find(existsSync);

/** Where the unified control groups are mounted. */
export const findCgroups = () =>
  ['/sys/fs/cgroup', '/sys/fs/cgroup/unified'].find((folder) => existsSync(`${folder}/cgroup.controllers`));

/** What .ci/build-server-system makes. */
export const serverSystem = '/opt/hallvi-test/debian13';

/** .ci/install-long-programs makes these two. */
export const mongoFolder = '/opt/hallvi-test/mongodb/bin';
export const timescaleSystem = '/opt/hallvi-test/timescaledb';

/** Python with pip and the usual web frameworks. .ci/install-long-programs makes it. */
export const pythonFolder = '/opt/hallvi-test/python';

export const nodeRedFolder = '/opt/hallvi-test/node-red';

/** The Rust coreutils, which Ubuntu has in place of GNU's from 25.10 on. */
export const uutilsFolder = '/usr/lib/cargo/bin/coreutils';

export const hapiProgram = `/opt/hallvi-test/hapi/node_modules/@twsxtd/hapi-linux-${process.arch}/bin/hapi`;

const apt = (program, name = program) => ({ has: () => findProgram(program), get: `sudo apt-get install ${name}` });

/** What a suite may need, and the one command that provides it. .ci/run installs them all. */
const needs = {
  sshd: apt('sshd', 'openssh-server'),
  sandbox: { has: () => findProgram('bwrap', 'sandbox-exec'), get: 'sudo apt-get install bubblewrap' },
  gitLfs: apt('git-lfs'),
  fish: apt('fish'),
  sudo: apt('sudo'),
  busybox: apt('busybox', 'busybox-static'),
  uutils: { has: () => existsSync(`${uutilsFolder}/dd`), get: 'sudo apt-get install rust-coreutils' },
  jq: apt('jq'),
  shellcheck: { has: () => findProgram('shellcheck') && findProgram('jq'), get: 'sudo apt-get install shellcheck jq' },
  root: { has: () => process.platform === 'linux' && process.getuid() === 0, get: 'sudo npm test (on Linux)' },
  /** All that `startDockerServer` uses. */
  docker: {
    has: () =>
      needs.root.has() &&
      existsSync(`${serverSystem}/.built`) &&
      ['docker', 'tini', 'busybox'].every((name) => findProgram(name)) &&
      ['docker-compose', 'docker-buildx', 'caddy'].every(findDockerProgram),
    get: 'sudo .ci/run (on Linux)',
  },
  compose: { has: () => findDockerProgram('docker-compose'), get: 'sudo .ci/run (on Linux)' },
  caddy: { has: () => findDockerProgram('caddy'), get: 'sudo .ci/run (on Linux)' },
  ip: apt('ip', 'iproute2'),
  /** macOS has another program of this name. */
  script: { has: () => process.platform === 'linux' && findProgram('script'), get: 'sudo apt-get install bsdutils' },
  python: { has: () => existsSync('/usr/bin/python3'), get: 'sudo apt-get install python3' },
  systemd: { has: () => needs.root.has() && findSystemd() && findCgroups(), get: 'sudo .ci/run (on Linux)' },
  'node-red': {
    has: () => existsSync(`${nodeRedFolder}/node_modules/node-red`),
    get: 'sudo .ci/install-long-programs',
  },
  hapi: { has: () => existsSync(hapiProgram) && needs.python.has(), get: 'sudo .ci/run (on Linux)' },
  pebble: apt('pebble'),
  postgres: { has: findPostgres, get: 'sudo apt-get install postgresql' },
  postgres17: {
    has: () => existsSync(`${postgres17Folder}/bin/initdb`),
    get: 'sudo .ci/install-long-programs',
  },
  /** All that the stand-in for restic's image is made of, and a bucket. */
  restic: {
    has: () => ['restic', 'rclone'].every(findDockerProgram) && findProgram('jq') && findProgram('sqlite3'),
    get: 'sudo .ci/run (on Linux)',
  },
  mariadb: apt('mariadbd', 'mariadb-server'),
  mongodb: { has: () => existsSync(`${mongoFolder}/mongod`), get: 'sudo .ci/install-long-programs' },
  pythonFrameworks: { has: () => existsSync(`${pythonFolder}/bin/gunicorn`), get: 'sudo .ci/install-long-programs' },
  timescaledb: { has: () => existsSync(`${timescaleSystem}/.built`), get: 'sudo .ci/install-long-programs' },
  registry: apt('docker-registry'),
  redis: apt('redis-server'),
  browser: { has: findBrowser, get: 'sudo apt-get install chromium' },
  display: { has: () => process.platform === 'darwin' || findProgram('Xvfb'), get: 'sudo apt-get install xvfb' },
  /** All that `startLinuxDesktop` uses. */
  linuxDesktop: {
    has: () =>
      ['dbus-daemon', 'busctl', 'gio', 'xdg-mime', 'xfce4-panel', 'dunst', 'gnome-keyring-daemon', 'xdotool'].every(
        (name) => findProgram(name),
      ),
    get: 'sudo .ci/run (on Linux)',
  },
  // A machine with no way to download Electron cannot be made to have it.
  electron: { has: findElectron, get: 'npx install-electron', optionalInCi: true },
};

/** A suite that needs programs. Without one it is skipped by name, which under CI=true is a failure. */
export function describeWith(names, title, body) {
  const missing = names.filter((name) => !needs[name].has());
  if (missing.length === 0) return describe(title, body);

  const notice = `${title}: needs ${missing.map((name) => `${name} (${needs[name].get})`).join(' and ')}`;
  const mustFail = process.env.CI === 'true' && !missing.some((name) => needs[name].optionalInCi);
  test(notice, (context) => {
    if (mustFail) throw new Error(`${notice}. CI may not skip it.`);
    process.stderr.write(`Skipped. ${notice}\n`);
    context.skip();
  });
}
