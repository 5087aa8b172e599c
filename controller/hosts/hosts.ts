import { existsSync } from 'node:fs';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import type { HostInput, SshDestinationInput } from '../contract/inputs.ts';
import type { HostAddress, SshAddress } from '../contract/owner.ts';
import { Refusal } from '../contract/refusal.ts';
import type { ShownKey } from '../contract/server.ts';
import type { Vault } from '../vault/vault.ts';
import { type Host, HostFailure, type ScriptOptions } from './host.ts';
import { localHost } from './local.ts';
import { localPty, type PtyProgram } from './pty.ts';
import { createSshClient, type SshDestination, sshLabel } from './ssh/client.ts';
import { createSshConnections } from './ssh/connections.ts';
import { type ContactListener, watchContact } from './ssh/contact.ts';
import { explainSsh } from './ssh/failures.ts';
import { offeredKeys } from './ssh/host-keys.ts';
import { rememberRefusals } from './ssh/refusals.ts';

export interface Hosts {
  open(address: HostAddress): Host;
  /** Hears of each script that fails to reach a server, and of the first that reaches it again. Returns the way to stop. */
  onContact(listener: ContactListener): () => void;
  /** Connects to a Unix socket on a server, through SSH. If nothing listens there, the connection ends at once. */
  connect(server: SshAddress, socketPath: string, options?: Pick<ScriptOptions, 'unattended'>): Promise<Socket>;
  /** How to run one line of sh on a pseudo-terminal there. */
  pty(address: HostAddress, line: string): Promise<PtyProgram>;
  /** Completes what the owner typed from their SSH configuration, and keeps a key's passphrase in the vault. */
  adopt(input: HostInput): Promise<HostAddress>;
  /** The key a server shows, for the owner to confirm. Nothing is pinned and nobody signs in. */
  showKey(input: SshDestinationInput): Promise<ShownKey>;
  /** Makes the next script sign in anew, as it must to see a change in the user's groups. Running ones go on. */
  signOut(address: HostAddress): Promise<void>;
  close(): Promise<void>;
}

export const keyPassphraseScope = 'ssh';
export const keyPassphraseName = (server: SshDestination): string =>
  `passphrase of ${server.identityFile ?? sshLabel(server)}`;

export function createHosts(stateDir: string, vault: Vault, env: NodeJS.ProcessEnv): Hosts {
  const ssh = createSshClient(stateDir, env);
  const connections = createSshConnections(ssh);
  const withRefusalMemory = rememberRefusals();
  const contact = watchContact();
  const passphraseFor = (server: SshDestination) => vault.get(keyPassphraseScope, keyPassphraseName(server));

  async function resolve({ address, port, user, identityFile }: SshDestinationInput): Promise<SshDestination> {
    const key = identityFile && { identityFile: findKeyFile(identityFile, env.HOME ?? homedir()) };
    if (port && user) return { address, port, user, ...key };
    const { stdout, stderr } = await ssh.run(['-G', ...ssh.args({ address, port, user }, {})]);
    const setting = (name: string) => new RegExp(`^${name} (.+)$`, 'm').exec(stdout)?.[1] ?? '';
    const destination = { address, port: Number(setting('port')), user: setting('user'), ...key };
    if (!destination.user) throw explainSsh(destination, stderr);
    return destination;
  }

  function open(address: HostAddress): Host {
    if (address.kind === 'local') return localHost(env);
    const passphrase = passphraseFor(address);
    const host = withRefusalMemory(connections.host(address, passphrase), JSON.stringify([address, passphrase]));
    return contact.watched(host, address);
  }

  return {
    open,
    onContact: contact.listen,
    connect: (server, socketPath, options) =>
      connections.connect(server, socketPath, () => open(server).run('true', options)),
    pty: async (address, line) =>
      address.kind === 'local' ? localPty(line, env) : connections.pty(address, passphraseFor(address), line),
    async adopt(input) {
      if (input.kind === 'local') return input;
      const server: SshAddress = {
        kind: 'ssh',
        ...(await resolve(input)),
        hostKeyFingerprint: input.hostKeyFingerprint,
      };
      if (!input.keyPassphrase) return server;
      // Other applications may share this key, so a mistyped passphrase must not replace the one they use.
      if (server.identityFile && !(await ssh.opens(server.identityFile, input.keyPassphrase))) {
        throw new Refusal(400, `That passphrase does not open ${server.identityFile}. Check the key's passphrase.`);
      }
      vault.put(keyPassphraseScope, keyPassphraseName(server), input.keyPassphrase);
      return server;
    },
    async showKey(input) {
      const server = await resolve(input);
      for await (const { type, fingerprint } of offeredKeys(
        ssh,
        server,
        input.keyPassphrase ?? passphraseFor(server),
      )) {
        return { target: sshLabel(server), type, fingerprint };
      }
      throw new HostFailure(
        'refused',
        `${sshLabel(server)} has no Ed25519, ECDSA or RSA host key. Run \`ssh-keygen -A\` on it.`,
      );
    },
    async signOut(address) {
      if (address.kind === 'ssh') await connections.signOut(address);
    },
    close: connections.close,
  };
}

export function hostLabel(address: HostAddress): string {
  return address.kind === 'local' ? 'This computer' : sshLabel(address);
}

function findKeyFile(typed: string, home: string): string {
  const file = typed.startsWith('~/') ? join(home, typed.slice(2)) : typed;
  if (!isAbsolute(file) || !existsSync(file)) {
    throw new Refusal(
      400,
      `There is no key file at ${typed}. Give its full path, or leave it empty to use your SSH agent and configuration.`,
    );
  }
  return file;
}
