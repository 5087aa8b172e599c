/** Reaching a new server without ever trusting a key on sight. */

import { setTimeout as sleep } from 'node:timers/promises';
import type { SshAddress } from '../contract/owner.ts';
import { programSaid } from '../contract/program-text.ts';
import makeOwnKey from '../remote/server/host-key.sh';
import { HostFailure } from './host.ts';
import type { Hosts } from './hosts.ts';
import { fingerprintOf, type KeyPair } from './ssh/key-pairs.ts';

/** Gives a server the ECDSA host key that Hallvi made for it. JSON is YAML, and needs no care over quoting. */
export function cloudConfig({ privateKey, publicKey }: KeyPair): string {
  const config = {
    ssh_deletekeys: true,
    ssh_keys: { ecdsa_private: privateKey, ecdsa_public: publicKey },
    ssh_pwauth: false,
  };
  return `#cloud-config\n${JSON.stringify(config, null, 2)}\n`;
}

const patienceMs = 300_000;

/**
 * Waits for a server that was given `cloudConfig`, and returns its address under a key that it made itself.
 * Any container on it can read the first key back from the provider's metadata service, so that one is used only once.
 */
export async function meetNewServer(hosts: Hosts, first: SshAddress, signal: AbortSignal): Promise<SshAddress> {
  const run = async (address: SshAddress, script: string) => {
    for (let waitedMs = 0, pauseMs = 250; ; waitedMs += pauseMs, pauseMs = Math.min(pauseMs * 2, 4_000)) {
      try {
        return await hosts.open(address).run(script, { signal });
      } catch (error) {
        // While it boots it may also show the image's key, or not have ours yet.
        if (!(error instanceof HostFailure) || waitedMs > patienceMs) throw error;
      }
      await sleep(pauseMs, undefined, { signal });
    }
  };
  const { exitCode, stdout, stderr } = await run(first, makeOwnKey);
  if (exitCode !== 0)
    throw new HostFailure(
      'refused',
      `The server could not make its own host key. ${programSaid('The server', stderr)}`,
    );
  const permanent = { ...first, hostKeyFingerprint: fingerprintOf(stdout.trim()) };
  await run(permanent, 'true');
  return permanent;
}
