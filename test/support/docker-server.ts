import { execFileSync, spawn } from 'node:child_process';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  globSync,
  mkdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { cleanUp } from './clean-up.ts';
import { importImage } from './docker-images.ts';
import { findDockerProgram, serverSystem } from './needs.ts';
import { startProcess } from './processes.ts';
import { listen, scratchFolder, until } from './scratch.ts';
import { makeKey } from './ssh-server.ts';

const systemPath = '/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';
const uid = 54_321;

/**
 * A Debian 13 server with real OpenSSH, Docker, Compose and the `caddy:2` image, in namespaces of its own with no route
 * out. Its user, `deploy`, is in the docker group and has no sudo. Of this machine's files it sees only its `folder`.
 * docker-images.ts lists the `images` that it can have. The `engine` may also be '20.10'.
 * A `disk` is a folder of this machine that it sees too, and that can pass to another server.
 */
export async function startDockerServer({
  images = ['local/busybox:1'],
  shell = '/bin/bash',
  engine = '26',
  disk = '',
} = {}) {
  const folder = scratchFolder();
  const home = join(folder, 'home');
  const fingerprint = layOut(folder, engine);
  const dockerEnv = { DOCKER_HOST: `unix://${folder}/docker.sock`, DOCKER_CONFIG: join(folder, 'docker-client') };
  cleanUp(() => removeControlGroups(basename(folder)));

  let unshare;
  let initPid;
  const enter = () => ['--target', initPid, '--net', '--mount', '--pid', '--uts', '--ipc'];

  async function powerOn(plugIn = async () => {}) {
    writeFileSync(join(folder, 'unplugged'), '');
    const namespaces = ['--net', '--mount', '--uts', '--ipc', '--pid', '--fork', '--kill-child', '--mount-proc'];
    const boot = ['sh', join(import.meta.dirname, 'boot.sh'), folder, serverSystem, shell, uid, engine, disk];
    unshare = spawn('unshare', [...namespaces, 'tini', '--', ...boot], {
      env: { PATH: systemPath },
      stdio: ['ignore', 'ignore', 'pipe'],
    });
    let log = '';
    unshare.stderr.on('data', (text) => {
      log = (log + text).slice(-20_000);
    });
    initPid = await until(() => readFileSync(`/proc/${unshare.pid}/task/${unshare.pid}/children`, 'utf8').trim());
    await plugIn();
    rmSync(join(folder, 'unplugged'));
    await until(
      () => {
        if (unshare.exitCode !== null) throw new Error(`Docker did not start: ${log}`);
        return log.includes('API listen on');
      },
      () => `Docker to start: ${log}`,
      // It starts all its containers first, and may have over a hundred.
      600_000,
    );
  }
  async function powerOff() {
    unshare?.kill('SIGKILL');
    // The first process goes last, once every other in its namespace has gone.
    await until(() => !existsSync(`/proc/${initPid}/exe`) && !existsSync(`/proc/${initPid}/ns/net`));
  }
  cleanUp(powerOff);
  await powerOn();
  const client = { PATH: systemPath, DOCKER_HOST: dockerEnv.DOCKER_HOST };
  await Promise.all(['caddy:2', ...images].map((image) => importImage(image, client)));

  // The server has no network that this machine can reach, so each connection is relayed to an sshd inside it.
  const sockets = new Set();
  const relay = createServer({ noDelay: true }, (socket) => {
    if (server.offline) return socket.destroy();
    const sshd = server.spawn(['/usr/sbin/sshd', '-i', '-f', join(folder, 'sshd_config')]);
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => [sshd.stdin.destroy(), sshd.stdout.destroy()]);
    socket.pipe(sshd.stdin.on('error', () => {}));
    sshd.stdout.pipe(socket);
  });

  const server = {
    home,
    folder,
    host: {
      kind: 'ssh',
      address: '127.0.0.1',
      port: await listen(relay),
      user: 'deploy',
      identityFile: join(folder, 'id'),
      hostKeyFingerprint: fingerprint,
    },
    /** With these variables, `docker` on this machine talks to the server's engine. */
    dockerEnv,
    /** While true, a new connection is closed at once. */
    offline: false,
    /** Runs a script on the server, as `deploy` in its home folder, and gives what it printed. It must succeed. */
    async run(script, { asRoot = false } = {}) {
      const user = asRoot ? [] : ['setpriv', '--reuid=deploy', '--regid=deploy', '--init-groups'];
      const { code, stdout, stderr } = await startProcess(
        'nsenter',
        [...enter(), ...user, 'sh', '-ec', `cd; ${script}`],
        {
          env: { PATH: systemPath, HOME: home },
        },
      ).ended;
      if (code !== 0) throw new Error(`${script}\nexited with ${code}: ${stdout}${stderr}`);
      return stdout.trim();
    },
    /** Starts a program on the server as root, with pipes to its input and output. It ends with the server. */
    spawn: (command) =>
      spawn('nsenter', [...enter(), ...command], { env: { PATH: systemPath }, stdio: ['pipe', 'pipe', 'ignore'] }),
    /** Starts one of this machine's programs, with this machine's files, on the server's network. It ends with the server. */
    spawnBeside: (command) =>
      spawn('nsenter', ['--target', initPid, '--net', '--pid', ...command], {
        env: { PATH: systemPath },
        stdio: ['pipe', 'pipe', 'ignore'],
      }),
    untilListening: (port) =>
      until(() => server.run(`grep -ci ':${port.toString(16)} 00000000:0000 0A' /proc/net/tcp || true`).then(Number)),
    /** The process whose network is the server's. */
    pid: () => initPid,
    /** Called each time it starts again, before Docker does. */
    onBoot: async () => {},
    cutConnections() {
      for (const socket of sockets) socket.destroy();
    },
    /** It never comes back. */
    async destroy() {
      server.offline = true;
      await powerOff();
      server.cutConnections();
    },
    /** A power cut. Its disks stay as they were. */
    async reboot() {
      await server.destroy();
      await powerOn(server.onBoot);
      server.offline = false;
    },
  };
  return server;
}

/** Writes the server's disks and settings, and returns its host key's fingerprint. */
function layOut(folder, engine) {
  const [onServer, onClient] = ['home/.docker', 'docker-client'].map((name) => join(folder, name, 'cli-plugins'));
  for (const path of [onServer, onClient]) mkdirSync(path, { recursive: true });
  for (const plugin of ['docker-compose', 'docker-buildx']) {
    symlinkSync(findDockerProgram(plugin), join(onClient, plugin));
    // The oldest engine gets the newest Compose, and the others keep Debian's own.
    if (engine === '20.10') copyFileSync(findDockerProgram(plugin), join(onServer, plugin));
  }
  execFileSync('chown', ['-hR', `${uid}:${uid}`, join(folder, 'home')]);
  chmodSync(folder, 0o755);

  const settings = {
    hosts: ['unix:///run/docker.sock', `unix://${folder}/docker.sock`],
    'data-root': join(folder, 'docker'),
    'cgroup-parent': basename(folder),
    'exec-opts': ['native.cgroupdriver=cgroupfs'],
    dns: ['127.0.0.1'],
    ...(process.env.IMAGE_STORE === 'containerd' &&
      engine === '26' && { features: { 'containerd-snapshotter': true } }),
  };
  writeFileSync(join(folder, 'daemon.json'), JSON.stringify(settings));
  writeFileSync(
    join(folder, 'sshd_config'),
    `HostKey ${folder}/host
AuthorizedKeysFile ${folder}/id.pub
AllowUsers deploy
StrictModes no
UsePAM no
PasswordAuthentication no
KbdInteractiveAuthentication no
`,
  );
  makeKey(join(folder, 'id'));
  return makeKey(join(folder, 'host'));
}

/** Control groups belong to the whole machine, and outlive the containers that a power cut ends. */
function removeControlGroups(name) {
  return until(() => {
    const groups = globSync([`{,*/}${name}/**/`], { cwd: '/sys/fs/cgroup' });
    try {
      for (const group of groups.sort().reverse()) rmdirSync(join('/sys/fs/cgroup', group));
    } catch (error) {
      if (error.code !== 'EBUSY' && error.code !== 'ENOENT') throw error;
    }
    return groups.length === 0;
  });
}
