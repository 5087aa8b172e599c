import { programSaid } from '../../contract/program-text.ts';
import { HostFailure } from '../host.ts';
import { localNetworkAdvice } from '../local-network.ts';
import { passphraseWanted, type SshDestination, sshLabel } from './client.ts';

const neverConnected =
  /connect to host|could not resolve|_exchange_identification|banner exchange|stdio forwarding failed|UNKNOWN port 65535/i;

/** Turns what ssh printed into a cause and a fix. */
export function explainSsh(destination: SshDestination, stderr: string, hadPassphrase = false): HostFailure {
  const server = sshLabel(destination);
  const said = stderr.replaceAll(passphraseWanted, '').trim().split(/\r?\n/).slice(-3).join(' ').slice(-400);
  const refused = (message: string) => new HostFailure('refused', message);

  if (/UNPROTECTED PRIVATE KEY FILE/.test(stderr)) {
    return refused('ssh will not use a key file that other users can read. Run `chmod 600` on it.');
  }
  if (/Permission denied \(|Too many authentication failures/.test(stderr)) {
    if (!stderr.includes(passphraseWanted)) {
      return refused(
        `${server} refused the sign-in. Check the user name, and that your public key is in its authorized_keys. ${programSaid('ssh', said)}`,
      );
    }
    return refused(
      hadPassphrase
        ? `${server} refused the sign-in. Check the key's passphrase, and that the key is in the server's authorized_keys.`
        : `The SSH key for ${server} is encrypted. Enter its passphrase in the server's settings, or add the key to your SSH agent.`,
    );
  }
  if (/Host key verification failed/.test(stderr)) {
    return refused(
      `A jump host on the way to ${server} has a host key that ssh does not know. Connect to it once from a terminal.`,
    );
  }
  if (/bad configuration option|Bad owner or permissions/i.test(stderr)) {
    return refused(`ssh cannot read your SSH configuration. Correct ~/.ssh/config. ${programSaid('ssh', said)}`);
  }
  if (neverConnected.test(stderr)) {
    return new HostFailure(
      'unreachable',
      `Hallvi cannot reach ${server}. Check that the server is on and the address is right.${localNetworkAdvice(stderr)} ${programSaid('ssh', said)}`,
    );
  }
  return new HostFailure(
    'dropped',
    `The connection to ${server} closed before a shell answered. Try again, and check that this user may open a shell. ${programSaid('ssh', said)}`.trim(),
  );
}
