import { isIP } from 'node:net';
import { type CheckStep, isProxyContainer, type ListeningPort, type PublicCheck } from '../../contract/access.ts';
import type { DomainSettings } from '../../contract/domains.ts';
import type { SshAddress } from '../../contract/owner.ts';
import type { Site } from '../../contract/sites.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { isPrivateAddress } from '../../providers/dns/address-ranges.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { type Exposure, readExposure } from '../../runtime/compose/proxy/exposure.ts';
import { now } from '../../store/store.ts';
import type { Finding, ServerAddresses } from './dns-check.ts';
import { checkDomain } from './domain-check.ts';
import { openPort } from './visit.ts';

/** JSON, so that a check runs as its approval showed it. */
export interface CheckPlan {
  host: SshAddress;
  /** The names in `site`. A plan in a call of format 1 has these alone. */
  domains: string[];
  site?: Site;
  stack?: string;
  healthPath?: string;
  /** Those that the owner opened in the application's recipe. */
  publicPorts: number[];
  settings: DomainSettings;
}

const mostProbes = 200;

export async function runPublicCheck(hosts: Hosts, plan: CheckPlan, signal: AbortSignal): Promise<PublicCheck> {
  const { host, domains, site, stack, healthPath, settings } = plan;
  // Visitors do not need SSH, so the rest is checked without it.
  const exposure = await readExposure(hosts.open(host), signal).catch((error) =>
    error instanceof HostFailure ? error : Promise.reject(error),
  );
  const observed = exposure instanceof HostFailure ? undefined : exposure;
  const server = await serverAddresses(plan, observed, signal);
  const visits = await Promise.all(
    domains.map((domain) =>
      checkDomain({
        domain,
        site,
        stack,
        healthPath,
        server,
        certificateError: observed?.certificateErrors.get(domain),
        settings,
        signal,
      }),
    ),
  );

  const address = server.outside ?? visits.find((visit) => visit.address)?.address;
  const candidates = observed?.ports.filter(({ local, protocol }) => !local && protocol === 'tcp') ?? [];
  const probes = address
    ? await Promise.all(candidates.slice(0, mostProbes).map(({ port }) => probe(address, port, signal)))
    : [];
  signal.throwIfAborted();
  const unknown =
    exposure instanceof HostFailure ? exposure.message : !address && 'Hallvi does not know the server’s public address';
  const ports = unknown ? ({ status: 'unknown', found: unknown } as const) : judgePorts(plan, candidates, probes);
  return {
    steps: [...visits.flatMap(({ steps }) => steps), { name: 'Open ports', ...ports }],
    probes,
    checkedAt: now(),
  };
}

/** Over a VPN, or by a name in the owner's SSH config, Hallvi may reach a server without knowing where visitors do. */
export async function serverAddresses(
  { host, settings }: CheckPlan,
  observed: Exposure | undefined,
  signal: AbortSignal,
): Promise<ServerAddresses> {
  let reachedAt = [host.address];
  if (!isIP(host.address)) {
    const lookup = host.address.includes('.')
      ? await lookUp(host.address, settings.resolvers, signal).catch(() => null)
      : null;
    reachedAt = lookup?.records.map(({ value }) => value).filter(isIP) ?? [];
  }
  const addresses = [...reachedAt, ...(observed?.addresses ?? [])];
  return { addresses, outside: addresses.find((address) => !isPrivateAddress(address)), sshFailed: !observed };
}

async function probe(address: string, port: number, signal: AbortSignal): Promise<PublicCheck['probes'][number]> {
  const socket = await openPort(address, port, signal).catch(() => undefined);
  socket?.destroy();
  return { port, open: socket !== undefined };
}

function judgePorts(
  { host, publicPorts }: CheckPlan,
  listening: ListeningPort[],
  probes: PublicCheck['probes'],
): Finding {
  const open = listening.filter(({ port }) => probes.some((each) => each.port === port && each.open));
  const surprising = open.filter(
    ({ port, container }) => !isProxyContainer(container) && ![host.port, ...publicPorts].includes(port),
  );
  const names = (ports: ListeningPort[]) =>
    ports.map(({ port, container }) => (container ? `${port} (${container})` : port)).join(', ');
  if (surprising.length > 0) {
    const fix =
      'Unless that is meant, bind it to 127.0.0.1 or close it in the provider’s firewall. ufw does not cover ports that Docker publishes.';
    return {
      status: 'warning',
      found: `This application does not need ${names(surprising)}, which anyone can reach`,
      fix,
    };
  }
  if (listening.length > probes.length)
    return { status: 'unknown', found: `Only the first ${probes.length} of ${listening.length} ports were tried` };
  return { status: 'passed', found: names(open) || 'None' };
}

export function describeStep({ name, status, found, fix = '' }: CheckStep): string {
  return `${name} (${status}): ${found.replace(/\.$/, '')}. ${fix}`.trim();
}

/** The step to fix first. */
export function firstProblem({ steps }: PublicCheck): CheckStep | undefined {
  return ['failed', 'warning', 'unknown'].flatMap((status) => steps.filter((step) => step.status === status))[0];
}
