import type { HostAddress } from '../contract/owner.ts';
import type { HostFacts, HostReport } from '../contract/server.ts';
import factsProgram from '../remote/server/facts.sh';
import { canInstallDocker, hostChecks } from './checks.ts';
import type { Host } from './host.ts';
import type { Hosts } from './hosts.ts';

/** Signs in and inspects the server, changing nothing. */
export async function checkHost(hosts: Hosts, address: HostAddress, signal?: AbortSignal): Promise<HostReport> {
  let facts = await readHostFacts(hosts.open(address), signal);
  if (facts.docker === 'no-access') {
    // The user may have joined the docker group since the shared connection signed in.
    await hosts.signOut(address);
    facts = await readHostFacts(hosts.open(address), signal);
  }
  return { ...facts, checks: hostChecks(facts), canInstallDocker: canInstallDocker(facts) };
}

async function readHostFacts(host: Host, signal?: AbortSignal): Promise<HostFacts> {
  const { stdout } = await host.run(factsProgram, { signal });
  const fact = (name: string) => new RegExp(`^${name}=(.{1,200})`, 'm').exec(stdout)?.[1] ?? null;
  const bytes = (name: string) => (/^\d+$/.test(fact(name) ?? '') ? Number(fact(name)) * 1_024 : null);
  return {
    user: fact('user') ?? '',
    system: fact('system') ?? '',
    distribution: fact('distribution') ?? '',
    root: (fact('root') ?? 'none') as HostFacts['root'],
    docker: (fact('docker') ?? 'missing') as HostFacts['docker'],
    dockerVersion: fact('dockerVersion'),
    composeVersion: fact('composeVersion'),
    buildxVersion: fact('buildxVersion'),
    freeDiskBytes: bytes('freeDiskKb'),
    memoryBytes: bytes('memoryKb'),
    swapBytes: bytes('swapKb'),
  };
}
