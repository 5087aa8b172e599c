import type { HostAddress } from '../../contract/owner.ts';
import type { ServerUsage } from '../../contract/servers.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { diskScript, loadScript, memoryScript, readDisk, readLoad, readMemory } from '../../hosts/usage.ts';
import { now } from '../../store/store.ts';
import { programSeconds } from '../checks/check.ts';
import { inspectServer } from '../checks/inspect.ts';

/** Asks the server itself, so that one with no application has figures too. */
export async function readUsage(hosts: Hosts, host: HostAddress, signal: AbortSignal): Promise<ServerUsage> {
  const scripts = [loadScript, memoryScript, diskScript(programSeconds)];
  const { printed, failure = null } = await inspectServer(hosts, host, scripts, { signal, unattended: true });
  const [load, memory, disk] = scripts.map((script) => printed.get(script)?.text);
  return { observedAt: now(), failure, load: readLoad(load), memory: readMemory(memory), disk: readDisk(disk) };
}
