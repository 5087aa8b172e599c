/** The steps of a visit to one domain: DNS, then HTTPS with its certificate, then plain HTTP. */
import type { Socket } from 'node:net';
import type { CheckStep } from '../../contract/access.ts';
import type { DomainSettings } from '../../contract/domains.ts';
import { messageOf } from '../../contract/refusal.ts';
import { type Domain, domainUrl, longestPathFirst, type Site } from '../../contract/sites.ts';
import { judgeCertificate, missingCertificate } from './certificate-check.ts';
import { checkDns, type Finding, type ServerAddresses } from './dns-check.ts';
import { type Answer, getOver, openPort, tlsHandshake } from './visit.ts';

export interface Visit {
  domain: string;
  site?: Site;
  stack?: string;
  healthPath: string | undefined;
  server: ServerAddresses;
  certificateError: string | undefined;
  settings: DomainSettings;
  signal: AbortSignal;
}

interface RouteVisit extends Visit {
  route: Domain;
  throughCloudflare: boolean;
}

/** `address` is where the domain led, if that is the server or may be. */
export async function checkDomain(visit: Visit): Promise<{ steps: CheckStep[]; address?: string }> {
  const { domain, site, settings, signal } = visit;
  const { address, throughCloudflare = false, ...dns } = await checkDns(domain, visit.server, settings, signal);
  const named = (findings: Record<string, Finding>, path = '') =>
    Object.entries(findings).map(([name, finding]) => ({ name: `${name} of ${domain}${path}`, ...finding }));
  if (!address) return { steps: named({ DNS: dns }) };

  const routes = longestPathFirst(site?.domains.filter(({ name }) => name === domain) ?? []).reverse();
  const [first = { name: domain }, ...others] = routes;
  const follow = (route: Domain) =>
    atPort(visit, address, 443, (socket) => checkHttps({ ...visit, route, throughCloudflare }, socket));
  const [secure, plain] = await Promise.all([
    follow(first),
    atPort(visit, address, 80, async (socket) => ({ 'HTTP redirect': await checkRedirect(visit, socket) })),
  ]);
  // A closed port 80 comes first, since it may be why there is no certificate.
  const steps = named({ DNS: dns, ...('Port 80' in plain && plain), ...secure, ...plain });
  for (const route of secure.HTTPS ? others : []) {
    const { Certificate, ...findings } = await follow(route);
    steps.push(...named(Certificate?.status === 'failed' ? { Certificate } : findings, route.path));
  }
  return { address: throughCloudflare ? undefined : address, steps };
}

async function atPort(
  { signal }: Visit,
  address: string,
  port: number,
  check: (socket: Socket) => Promise<Record<string, Finding>>,
): Promise<Record<string, Finding>> {
  const socket = await openPort(address, port, signal).catch((error: NodeJS.ErrnoException) => error);
  if (!(socket instanceof Error)) return check(socket).finally(() => socket.destroy());
  const [found, fix] =
    socket.code === 'ECONNREFUSED'
      ? [`${address} refuses connections`, 'Check that the proxy is running, and that no firewall rejects the port.']
      : [`${address} does not answer`, `Allow TCP port ${port} in the provider’s firewall.`];
  return { [`Port ${port}`]: { status: 'failed', found, fix } };
}

async function checkHttps(visit: RouteVisit, socket: Socket): Promise<Record<string, Finding>> {
  const { domain, route, certificateError, settings, signal } = visit;
  const secure = await tlsHandshake(socket, domain, settings.rootCertificates, signal).catch(
    (error: NodeJS.ErrnoException) => error,
  );
  if (secure instanceof Error) {
    // Caddy holds the handshake while it tries for a certificate, and sends this alert when it has none.
    return certificateError || ['ABORT_ERR', 'ERR_SSL_TLSV1_ALERT_INTERNAL_ERROR'].includes(secure.code ?? '')
      ? { Certificate: missingCertificate(certificateError) }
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
  // Only the main endpoint has a health path, and a path that is not stripped cannot reach it.
  const healthPath = !route.endpoint && !route.redirect && (!route.path || route.stripPath) && visit.healthPath;
  const path = `${route.path ?? ''}${healthPath || ''}` || '/';
  const answer = await getOver(secure, domain, path, signal).catch(messageOf);
  if (typeof answer === 'string')
    return {
      Certificate: certificate,
      HTTPS: { status: 'failed', found: `No answer to ${path} (${answer})`, fix: readLogs },
    };
  // These are Cloudflare's answers when its own handshake with the server fails.
  if (visit.throughCloudflare && [525, 526].includes(answer.status))
    return { Certificate: missingCertificate(certificateError) };
  return { Certificate: certificate, HTTPS: judgeAnswer(visit, path, answer, healthPath ? 400 : 500) };
}

const loopAdvice =
  'The snippet or the application takes the visit for plain HTTP. Remove its redirect, or have it read X-Forwarded-Proto.';
const readLogs = 'The proxy answers, but the application does not. Read its logs, or send /restart.';

export function judgeAnswer(visit: RouteVisit, path: string, answer: Answer, firstBadStatus: number): Finding {
  const { domain, route, site, stack } = visit;
  const found = `HTTP ${answer.status} from ${path}`;
  const isLoop = answer.location === `https://${domain}${path}`;
  if (visit.throughCloudflare && answer.stack !== stack) {
    const fix = isLoop
      ? 'That is a redirect to itself. At Cloudflare, set the SSL/TLS mode to Full (strict).'
      : 'At Cloudflare, check that the record holds the server’s address, and that no rule blocks this computer.';
    return { status: 'failed', found: `${found}, which did not come from this application’s site`, fix };
  }
  if (answer.downtime)
    return { status: 'unknown', found: `${found}: it is ${answer.downtime === 'down' ? 'stopped' : 'in maintenance'}` };
  if (route.redirect && answer.status === 308 && answer.location.startsWith(domainUrl(route.redirect)))
    return { status: 'passed', found: `HTTP 308 to ${answer.location}` };
  if (site?.user && answer.status === 401) return { status: 'passed', found: `${found}: it asks for the password` };
  if (isLoop) return { status: 'failed', found: `${found}, a redirect to itself`, fix: loopAdvice };
  if (site?.snippet && answer.status === 403)
    return { status: 'unknown', found: `${found}. The snippet may be keeping this computer out` };
  if (route.redirect) return { status: 'failed', found: `${found}, and no redirect`, fix: 'Add the redirect again.' };
  if (site?.user)
    return { status: 'failed', found: `${found}, with no password asked for`, fix: 'Set the password again.' };
  if (route.path && answer.status === 404 && firstBadStatus > 404) {
    const fix = `Unless nothing is meant to be there, check whether the application expects ${route.path} in its paths. Add it again ${route.stripPath ? 'without' : 'with'} --strip to change that.`;
    return { status: 'warning', found: `${found}, so Hallvi cannot tell that this path leads anywhere`, fix };
  }
  return answer.status < firstBadStatus ? { status: 'passed', found } : { status: 'failed', found, fix: readLogs };
}

async function checkRedirect({ domain, signal }: Visit, socket: Socket): Promise<Finding> {
  const answer = await getOver(socket, domain, '/', signal).catch(messageOf);
  const fix = 'Something other than Hallvi’s proxy may be answering on port 80.';
  if (typeof answer === 'string') return { status: 'failed', found: `No answer (${answer})`, fix };
  return answer.location === `https://${domain}/`
    ? { status: 'passed', found: `HTTP ${answer.status} to ${answer.location}` }
    : { status: 'failed', found: `HTTP ${answer.status}, and no redirect to HTTPS`, fix };
}
