import { randomInt } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { parse } from 'yaml';
import { startDockerServer } from '../docker-server.ts';
import { listen } from '../scratch.ts';

/** Linux answers on all of 127/8, so a test can have ports 22, 53, 80 and 443 to itself. */
export const spareLoopbackAddress = () => `127.${randomInt(1, 255)}.${randomInt(255)}.${randomInt(1, 255)}`;

/** The server's public interface, as it sees it. It exists only in its own namespace. */
export const innerAddress = '192.0.2.10';

const sshd = '/usr/sbin/sshd';

/** Joins each connection to a port of `address` with the server's sshd, or with a program on its network. */
export function relay(server, address, port, command, admits = () => true) {
  const listener = createServer({ noDelay: true }, (socket) => {
    if (!admits(socket)) return socket.destroy();
    const inside = command[0] === sshd ? server.spawn(command) : server.spawnBeside(command);
    socket.on('error', () => {}).on('close', () => inside.kill());
    socket.pipe(inside.stdin.on('error', () => {}));
    inside.stdout.pipe(socket);
  });
  return listen(listener, port, address);
}

/**
 * A Docker server that has a loopback address of its own, where ports 22, 80 and 443 lead to it.
 * Nobody can sign in there until `boot` has done what cloud-init and Hetzner do with an order.
 */
export async function startRentableServer(options) {
  const server = await startDockerServer(options);
  const { folder } = server;
  const address = spareLoopbackAddress();
  const config = join(folder, 'public_sshd_config');
  mkdirSync(join(folder, 'root/.ssh'), { recursive: true });
  // Root's home is where the test can write to it, and the system's host keys are hidden.
  await server.run(
    `cp -a ${server.home}/.docker ${folder}/root/
    mount --bind ${folder}/root /root
    mount -t tmpfs tmpfs /etc/ssh
    ip address add ${innerAddress}/32 dev lo`,
    { asRoot: true },
  );
  writeFileSync(config, 'StrictModes no\nUsePAM no\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n');
  const sessions = new Set();
  let isOffline = false;
  await relay(server, address, 22, [sshd, '-i', '-f', config], (socket) => !isOffline && sessions.add(socket));
  /** Lets a port through, as a firewall rule would. */
  const expose = (port) => relay(server, address, port, ['busybox', 'nc', innerAddress, String(port)]);
  for (const port of [80, 443]) await expose(port);

  async function boot({ user_data }, publicKeys) {
    if (!user_data.startsWith('#cloud-config\n')) throw new Error('cloud-init would ignore this user data.');
    writeFileSync(join(folder, 'first-key'), parse(user_data).ssh_keys.ecdsa_private, { mode: 0o600 });
    writeFileSync(join(folder, 'root/.ssh/authorized_keys'), publicKeys.join('\n'));
    await server.run(`rm -f /etc/ssh/*; cp ${folder}/first-key /etc/ssh/ssh_host_ecdsa_key`, { asRoot: true });
    return address;
  }

  const deployKey = readFileSync(join(folder, 'id.pub'), 'utf8');
  return {
    ...server,
    address,
    boot,
    expose,
    /** Nobody reaches its sshd during `work`. */
    async whileOffline(work) {
      isOffline = true;
      for (const socket of sessions) socket.destroy();
      await work();
      isOffline = false;
    },
    /** Skips the renting: gives the server keys, and returns the way in as an application's host. */
    async owned() {
      writeFileSync(join(folder, 'root/.ssh/authorized_keys'), deployKey);
      await server.run(`cp ${folder}/host /etc/ssh/ssh_host_ed25519_key`, { asRoot: true });
      return { ...server.host, address, port: 22, user: 'root' };
    },
  };
}
