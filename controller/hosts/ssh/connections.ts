import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import type { SshAddress } from '../../contract/owner.ts';
import type { Host } from '../host.ts';
import type { PtyProgram } from '../pty.ts';
import { quote } from '../quote.ts';
import { rootShell, runInShell } from '../shell.ts';
import { type SshClient, sshPath } from './client.ts';
import { explainSsh } from './failures.ts';
import { keyMismatch, pinnedKeyFile } from './host-keys.ts';

export interface SshConnections {
  host(server: SshAddress, keyPassphrase: string | undefined): Host;
  /** `signIn` is called if the shared connection has to be opened first. */
  connect(server: SshAddress, socketPath: string, signIn: () => Promise<unknown>): Promise<Socket>;
  pty(server: SshAddress, keyPassphrase: string | undefined, line: string): Promise<PtyProgram>;
  signOut(server: SshAddress): Promise<unknown>;
  close(): Promise<void>;
}

/** macOS allows a socket's path 104 bytes. Our name takes 17 of them, and ssh adds 17 while it creates the socket. */
const longestSocketFolder = 68;

/** Keeps one shared connection a server, which makes a command about ten times quicker than a new connection would. */
export function createSshConnections(ssh: SshClient): SshConnections {
  const sockets = new Set<string>();
  const forwarding = new Map<string, Promise<void>>();
  let temporaryFolder: string | undefined;

  function socketFor(server: SshAddress): string {
    const identity = [server.user, server.address, server.port, server.identityFile, server.hostKeyFingerprint];
    if (Buffer.byteLength(ssh.folder) > longestSocketFolder) temporaryFolder ??= mkdtempSync('/tmp/hallvi-');
    const name = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 16);
    const socket = join(temporaryFolder ?? ssh.folder, name);
    sockets.add(socket);
    return socket;
  }

  const pinned = async (server: SshAddress, keyPassphrase: string | undefined) => ({
    UserKnownHostsFile: sshPath(await pinnedKeyFile(ssh, server, keyPassphrase)),
    StrictHostKeyChecking: 'yes',
  });

  const tell = (socket: string, order: 'stop' | 'exit' | 'forward' | 'cancel', ...more: string[]) =>
    ssh.run(['-F', '/dev/null', '-o', `ControlPath=${sshPath(socket)}`, '-O', order, ...more, 'server']);

  /** Has the shared connection listen on a socket here. That lasts as long as the connection does. */
  async function forward(server: SshAddress, near: string, far: string, signIn: () => Promise<unknown>) {
    await signIn();
    const ends = ['-L', `[${near}]:[${far}]`];
    await tell(socketFor(server), 'cancel', ...ends);
    rmSync(near, { force: true });
    await tell(socketFor(server), 'forward', ...ends);
  }

  return {
    host: (server, keyPassphrase) => ({
      async run(script, options = {}) {
        const args = ssh.args(server, {
          ...(await pinned(server, keyPassphrase)),
          ControlMaster: 'auto',
          ControlPath: sshPath(socketFor(server)),
          ControlPersist: '300',
        });
        // The login shell may be fish or csh. It only has to start sh, which reads the script.
        const command = options.asRoot ? `sh -c ${quote(rootShell)}` : 'sh';
        const explain = (stderr: string) =>
          /Host key for hallvi-server has changed|host key is known for hallvi-server/.test(stderr)
            ? keyMismatch(server, /SHA256:[\w+/]{43}/.exec(stderr)?.[0] ?? 'a key of another type')
            : explainSsh(server, stderr, keyPassphrase !== undefined);
        return runInShell(
          { program: 'ssh', args: [...args, command], env: ssh.env(keyPassphrase), explain },
          script,
          options,
        );
      },
    }),
    async connect(server, far, signIn) {
      const near = `${socketFor(server)}-${createHash('sha256').update(far).digest('hex').slice(0, 12)}`;
      const socket = await dial(near).catch(() => undefined);
      if (socket) return socket;
      const opening = forwarding.get(near) ?? forward(server, near, far, signIn).finally(() => forwarding.delete(near));
      forwarding.set(near, opening);
      await opening;
      return dial(near);
    },
    async pty(server, keyPassphrase, line) {
      // A connection of its own: it takes none of the shared one's ten channels, and a flood on it delays no job.
      const args = ssh.args(server, {
        ...(await pinned(server, keyPassphrase)),
        ControlPath: 'none',
        RequestTTY: 'force',
        EscapeChar: 'none',
      });
      return { program: 'ssh', args: [...args, `exec sh -c ${quote(line)}`], env: ssh.env(keyPassphrase) };
    },
    signOut: (server) => tell(socketFor(server), 'stop'),
    async close() {
      await Promise.allSettled([...sockets].map((socket) => tell(socket, 'exit')));
      if (temporaryFolder) rmSync(temporaryFolder, { recursive: true, force: true });
    },
  };
}

async function dial(path: string): Promise<Socket> {
  const socket = connect(path);
  await once(socket, 'connect');
  return socket;
}
