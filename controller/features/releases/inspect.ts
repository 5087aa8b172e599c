/** Which release the server is running, and how its services are. It changes nothing there. */

import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { isDown, type ServiceItem } from '../../contract/releases.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import type { Container } from '../../runtime/compose/state.ts';
import { readStackState } from '../../runtime/compose/state.ts';
import type { Application } from '../../store/applications.ts';
import { endDowntime } from '../../store/downtimes.ts';
import type { Store } from '../../store/store.ts';
import { now } from '../../store/store.ts';
import { noteGuardsRollback } from '../guard/verdict.ts';
import type { ObservedStack } from './queries.ts';
import { findDeployment, findStack, saveObserved } from './queries.ts';
import { recordResult } from './run/result.ts';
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
    const { id: _id, imageId: _image, killedForMemory: _killed, node: inCluster, ...container } = worst;
    const instances = containers.map(({ node = '-', state, restarts, startedAt }) => ({
      node: node === '-' ? null : node,
      server: null,
      state,
      restarts,
      startedAt,
    }));
    return {
      name,
      role,
      ...container,
      ...(containers.length > 1 && { replicas: containers.length }),
      ...(inCluster && { instances }),
    };
  });
  return {
    server: serverOf(host),
    ...state,
    services: items.toSorted((a, b) => Number(b.role === 'web') - Number(a.role === 'web')),
    imageId: services.find(({ role }) => role === 'web')?.containers[0]?.imageId ?? null,
    observedAt,
  };
}

const missing: Container = {
  id: '',
  imageId: null,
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
    if (observed.currentId) noteGuardsRollback(store, applicationId, observed.currentId);
    const current = observed.currentId ? findDeployment(store, applicationId, observed.currentId) : undefined;
    if (current?.result === 'unknown') recordResult(store, applicationId, current.id, 'live');
    if (observed.currentId) endDowntime(store, applicationId, 'teardown');
  });
}

/** Inspects an application's stack and remembers what it finds, or says why the server could not tell. */
export async function observeStack(
  { store, hosts }: { store: Store; hosts: Hosts },
  { id, host }: Application,
  signal: AbortSignal,
): Promise<{ found?: ObservedStack; problem: string | null }> {
  const stack = findStack(store, id);
  try {
    const found = stack && host && (await inspectStack(hosts, host, stack.name, signal));
    // A deployment that ended meanwhile has inspected it later.
    if (!found || findStack(store, id)?.seen?.observedAt !== stack.seen?.observedAt) return { problem: null };
    rememberObserved(store, id, found);
    return { found, problem: null };
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
    return { problem: error.message };
  }
}
