import { isIP } from 'node:net';
import { inspect } from 'node:util';
import { isPrivateAddress } from '../providers/dns/address-ranges.ts';

/** As ssh says it, and as Node does. */
const noRoute = /connect to host (\S+) port \d+: No route to host|EHOSTUNREACH (\S+):\d+/g;
const linkLocal = /^(169\.254\.|fe80:)/i;

const advice =
  ' macOS may be keeping Hallvi off your local network: allow it in System Settings, under Privacy & Security, Local Network.';

/**
 * macOS 15 and later answer "No route to host" when an app may not use the local network. Takes an error or a program's
 * text, and gives a sentence to append, with its leading space, or nothing. A name may lead to a local address.
 */
export function localNetworkAdvice(failure: unknown, platform = process.platform): string {
  if (platform !== 'darwin') return '';
  // Inspecting reaches an error's cause, and each address that was tried.
  const text = typeof failure === 'string' ? failure : inspect(failure);
  const hosts = Array.from(text.matchAll(noRoute), ([, fromSsh, fromNode]) => fromSsh ?? fromNode ?? '');
  return hosts.some((host) => !isIP(host) || linkLocal.test(host) || isPrivateAddress(host)) ? advice : '';
}
