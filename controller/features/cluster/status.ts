/** How each server of an application's cluster is, for `/cluster` and its screen. */
import type { ServiceItem } from '../../contract/releases.ts';
import type { ClusterServer, ClusterStatus } from '../../contract/routes/cluster.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { lostQuorum, readNodes, type SwarmNode } from '../../runtime/swarm/cluster.ts';
import type { Application } from '../../store/applications.ts';
import type { Member } from '../../store/clusters.ts';
import type { Store } from '../../store/store.ts';
import { observeStack } from '../releases/inspect.ts';
import { hostOf, lastObserved } from '../releases/running.ts';
import { membersOf, nameOf } from './places.ts';

/** Asks the application's own server, and rejects with a HostFailure if that does not answer. */
export async function inspectCluster(
  { store, hosts }: { store: Store; hosts: Hosts },
  application: Application,
  signal: AbortSignal,
): Promise<Pick<ClusterStatus, 'servers' | 'problem'>> {
  const [nodes] = await Promise.all([
    readNodes(hosts.open(hostOf(application)), signal),
    observeStack({ store, hosts }, application, signal),
  ]);
  const services = nodes && lastObserved(store, application)?.services;
  return {
    servers: membersOf(store, application).map((member) => clusterServer(member, nodes, services)),
    problem: nodes ? null : `The cluster has lost its quorum. ${lostQuorum}`,
  };
}

function stateOf(node: SwarmNode | undefined): ClusterServer['state'] {
  if (!node?.isReady) return 'down';
  if (node.isCutOff) return 'cut-off';
  return node.takesReplicas ? 'ready' : 'drained';
}

export function clusterServer(member: Member, nodes?: SwarmNode[], services: ServiceItem[] = []): ClusterServer {
  const found = nodes?.find(({ node }) => node === member.node);
  return {
    id: member.id,
    name: nameOf(member),
    privateAddress: member.privateAddress,
    state: nodes ? stateOf(found) : 'unknown',
    isManager: found?.isManager ?? null,
    replicas: services.flatMap(({ name, instances = [] }) =>
      instances.flatMap(({ node }) => (node === member.node ? name : [])),
    ),
  };
}
