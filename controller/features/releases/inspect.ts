/** Which release the server is running, and how its services are. It changes nothing there. */

import type { HostAddress } from '../../contract/owner.ts';
import { isDown, type ServiceItem } from '../../contract/releases.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import type { Container } from '../../runtime/compose/state.ts';
import { readStackState } from '../../runtime/compose/state.ts';
import type { Store } from '../../store/store.ts';
import { now } from '../../store/store.ts';
import type { ObservedStack } from './queries.ts';
import { findDeployment, saveObserved } from './queries.ts';
import { keepResult } from './result.ts';
import { serverOf } from './running.ts';

export async function inspectStack(
  hosts: Hosts,
  host: HostAddress,
  stack: string,
  quit: AbortSignal,
): Promise<ObservedStack> {
  const observedAt = now();
  const { services, ...state } = await readStackState(hosts.open(host), stack, quit);
  const items = services.map(({ name, role, containers }): ServiceItem => {
    const worst = containers.find((each) => isDown({ ...each, role })) ?? containers[0] ?? missing;
    const { id: _id, killedForMemory: _killed, ...container } = worst;
    return { name, role, ...container, ...(containers.length > 1 && { replicas: containers.length }) };
  });
  return {
    server: serverOf(host),
    ...state,
    services: items.toSorted((a, b) => Number(b.role === 'web') - Number(a.role === 'web')),
    observedAt,
  };
}

const missing: Container = {
  id: '',
  killedForMemory: false,
  image: null,
  state: 'missing',
  health: null,
  exitCode: null,
  restarts: 0,
  restartsByItself: false,
  startedAt: null,
  ports: [],
  mounts: [],
};

/** A deployment whose end Hallvi missed turns out to have gone live when the server is found running it. */
export function rememberObserved(store: Store, applicationId: string, observed: ObservedStack): void {
  store.write(() => {
    saveObserved(store, applicationId, observed);
    const current = observed.currentId ? findDeployment(store, applicationId, observed.currentId) : undefined;
    if (current?.result === 'unknown') keepResult(store, applicationId, current.id, 'live');
  });
}
