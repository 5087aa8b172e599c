/** The steps of a visit to one domain: DNS, then HTTPS with its certificate, then plain HTTP. */
import { isIP, type Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { CheckStep } from '../../contract/access.ts';
import { type DomainSettings, describeRecords } from '../../contract/domains.ts';
import { messageOf } from '../../contract/refusal.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { isPrivateAddress } from '../../providers/dns/private-address.ts';
import { getOver, openPort, shakeHands } from './visit.ts';

export interface Visit {
  domain: string;
  healthPath: string | undefined;
  /**
   * The server's own addresses. `outside` is the one that visitors use, where Hallvi knows it.
   * `unasked` means that SSH was down, so only the address that Hallvi connects to is known.
   */
  server: { addresses: string[]; outside: string | undefined; unasked: boolean };
  certificateError: string | undefined;
  settings: DomainSettings;
  signal: AbortSignal;
}

type Finding = Omit<CheckStep, 'name'>;

export const noCertificateYet = 'The server has no certificate for it yet';

/** `address` is where the domain led, if that is the server or may be. */
export async function checkDomain(visit: Visit): Promise<{ steps: CheckStep[]; address?: string }> {
  const { address, ...dns } = await checkDns(visit);
  const findings: Record<string, Finding> = { DNS: dns };
  if (address) {
    const [secure, plain] = await Promise.all([
      atPort(visit, address, 443, (socket) => checkHttps(visit, socket)),
      atPort(visit, address, 80, async (socket) => ({ 'HTTP redirect': await checkRedirect(visit, socket) })),
    ]);
    // A closed port 80 comes first, since it may be why there is no certificate.
    Object.assign(findings, 'Port 80' in plain && plain, secure, plain);
  }
  return {
    address,
    steps: Object.entries(findings).map(([name, finding]) => ({ name: `${name} of ${visit.domain}`, ...finding })),
  };
}

async function checkDns({ domain, server, settings, signal }: Visit): Promise<Finding & { address?: string }> {
  const lookup = await lookUp(domain, settings.resolvers, signal).catch(messageOf);
  if (typeof lookup === 'string') return { status: 'unknown', found: lookup };
  const found = describeRecords(lookup.records);
  const addresses = lookup.records.filter(({ type }) => type !== 'CNAME');
  const strays = addresses.filter(({ value }) => !server.addresses.includes(value));
  const address = addresses[0]?.value;
  const pointIt = `Point it at ${server.outside ?? 'the server’s public address'}`;

  if (!address) return { status: 'failed', found: 'It has no address', fix: `${pointIt}.` };
  // With the owner's own authority, the domain may be meant for their network alone.
  const hidden = settings.acmeDirectory ? [] : addresses.filter(({ value }) => isPrivateAddress(value));
  if (hidden.length > 0)
    return { status: 'failed', found: `${describeRecords(hidden)} is a private address`, fix: `${pointIt}.` };
  if (strays.length === 0) return { status: 'passed', found, address };
  const { outside, unasked } = server;
  if (!outside || (unasked && strays.every(({ value }) => isIP(value) !== isIP(outside))))
    return { status: 'unknown', found: `${found}. Hallvi cannot tell whether that is this server`, address };
  const proxyHint = lookup.provider === 'cloudflare' ? ', with Cloudflare’s proxy turned off' : '';
  return {
    status: 'failed',
    found: `${describeRecords(strays)} is not this server`,
    fix:
      strays.length < addresses.length
        ? 'Remove that record. Visitors and certificate authorities may follow it.'
        : `${pointIt}${proxyHint}.`,
  };
}

async function atPort(
  { signal }: Visit,
  address: string,
  port: number,
  check: (socket: Socket) => Promise<Record<string, Finding>>,
): Promise<Record<string, Finding>> {
  const socket = await openPort(address, port, signal).catch((error: NodeJS.ErrnoException) => error);
  if (!(socket instanceof Error)) return check(socket).finally(() => socket.destroy());
  const finding: Finding =
    socket.code === 'ECONNREFUSED'
      ? {
          status: 'failed',
          found: `${address} refuses connections`,
          fix: 'Check that the proxy is running, and that no firewall rejects the port.',
        }
      : {
          status: 'failed',
          found: `${address} does not answer`,
          fix: `Allow TCP port ${port} in the provider’s firewall.`,
        };
  return { [`Port ${port}`]: finding };
}

async function checkHttps(visit: Visit, socket: Socket): Promise<Record<string, Finding>> {
  const { domain, healthPath, certificateError, settings, signal } = visit;
  const secure = await shakeHands(socket, domain, settings.rootCertificates, signal).catch(
    (error: NodeJS.ErrnoException) => error,
  );
  if (secure instanceof Error) {
    const again = 'Fix that, then publish again.';
    if (certificateError)
      return {
        Certificate: { status: 'failed', found: `Caddy could not obtain one: ${certificateError}`, fix: again },
      };
    // This alert is Caddy's answer for a name that it has no certificate for.
    return secure.code === 'ERR_SSL_TLSV1_ALERT_INTERNAL_ERROR'
      ? { Certificate: { status: 'failed', found: noCertificateYet, fix: 'Check again in a minute.' } }
      : {
          Certificate: {
            status: 'failed',
            found: `Port 443 did not complete a TLS handshake (${secure.code})`,
            fix: 'Check that the proxy is running.',
          },
        };
  }

  const certificate = judgeCertificate(secure);
  if (certificate.status === 'failed') return { Certificate: certificate };
  const path = healthPath ?? '/';
  const answer = await getOver(secure, domain, path, signal).catch(messageOf);
  const found = typeof answer === 'string' ? `No answer to ${path} (${answer})` : `HTTP ${answer.status} from ${path}`;
  const well = typeof answer !== 'string' && answer.status < (healthPath ? 400 : 500);
  const fix = 'The proxy answers, but the application does not. Read its logs, or send /restart.';
  return { Certificate: certificate, HTTPS: well ? { status: 'passed', found } : { status: 'failed', found, fix } };
}

function judgeCertificate(secure: TLSSocket): Finding {
  const { issuer, subjectaltname = '', valid_from, valid_to } = secure.getPeerCertificate();
  const [from, to] = [Date.parse(valid_from), Date.parse(valid_to)];
  const names = subjectaltname.replaceAll('DNS:', '') || 'no name';
  const found = `For ${names}, from ${issuer?.O ?? issuer?.CN}, until ${new Date(to).toISOString().slice(0, 10)}`;
  const renewal = 'Caddy has not renewed it. Read `docker logs hallvi-proxy` on the server.';
  // Caddy renews when a third of its life is left.
  if (secure.authorized)
    return to - Date.now() < (to - from) / 6 ? { status: 'warning', found, fix: renewal } : { status: 'passed', found };
  const code = String(secure.authorizationError);
  if (code === 'CERT_HAS_EXPIRED') return { status: 'failed', found: `Expired. ${found}`, fix: renewal };
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID')
    return {
      status: 'failed',
      found: `For another name. ${found}`,
      fix: 'Something other than Hallvi’s proxy answers on port 443.',
    };
  return {
    status: 'failed',
    found: `Browsers will not trust it (${code}). ${found}`,
    fix: 'If it is from your own authority, add its root in Settings, under Domains.',
  };
}

async function checkRedirect({ domain, signal }: Visit, socket: Socket): Promise<Finding> {
  const answer = await getOver(socket, domain, '/', signal).catch(messageOf);
  const fix = 'Something other than Hallvi’s proxy may be answering on port 80.';
  if (typeof answer === 'string') return { status: 'failed', found: `No answer (${answer})`, fix };
  return answer.location === `https://${domain}/`
    ? { status: 'passed', found: `HTTP ${answer.status} to ${answer.location}` }
    : { status: 'failed', found: `HTTP ${answer.status}, and no redirect to HTTPS`, fix };
}
