/** Approving from a phone, through the owner's own HTTPS tunnel. */

import { z } from 'zod';
import { loopbackNames } from './addresses.ts';
import { labelled } from './field-labels.ts';

export interface PhoneAccess {
  /** The tunnel's name as a browser sends it in Host: in lower case, and with a port only if that is not 443. */
  host: string;
  /** The loopback port that the tunnel leads to. */
  port: number;
  /** Why that port could not be opened when Hallvi started. */
  problem: string | null;
}

export const defaultPhonePort = 4748;

/** The name may be pasted as the address that the tunnel's program prints. */
const tunnelHost = z
  .string()
  .trim()
  .max(300)
  .transform((text, context) => {
    const refuse = (message: string) => {
      context.addIssue({ code: 'custom', message });
      return z.NEVER;
    };
    const address = text.includes('://') ? text : `https://${text}`;
    const url = URL.canParse(address) ? new URL(address) : null;
    if (url && url.protocol !== 'https:') return refuse('The tunnel must use HTTPS, since it carries your passphrase.');
    if (url && loopbackNames.includes(url.hostname))
      return refuse(`A phone cannot reach ${url.hostname}. Give the name of your tunnel.`);
    if (!url || !/^([a-z\d-]+\.)*[a-z\d-]+\.?$/.test(url.hostname))
      return refuse('Give the one host name of your tunnel, such as desk.example.ts.net.');
    if (url.href !== `${url.origin}/`)
      return refuse(`Hallvi needs the whole of a name. Give ${url.host}, with nothing around it.`);
    // Tailscale prints its names with the root's dot, which a browser does not send.
    url.hostname = url.hostname.replace(/\.$/, '');
    return url.host;
  });

const portRule = 'The port must be a whole number from 1024 to 65535.';

export const phoneAccessInput = labelled(
  { host: 'The tunnel’s host name', port: 'Port on this computer' },
  z.object({
    host: tunnelHost,
    port: z.int(portRule).min(1_024, portRule).max(65_535, portRule).default(defaultPhonePort),
  }),
);

/** The page of one approval. Once that is decided, it says what became of the call. */
export function approvalPath(applicationId: string, executionId: string): string {
  return `/applications/${applicationId}/approvals/${executionId}`;
}
