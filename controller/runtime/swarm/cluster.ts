/** What Hallvi runs on servers to make a cluster of them, and what they answer. */
import type { Host } from '../../hosts/host.ts';
import { withParameters } from '../../hosts/parameters.ts';
import admit from '../../remote/swarm/admit.sh';
import drain from '../../remote/swarm/drain.sh';
import enter from '../../remote/swarm/enter.sh';
import forget from '../../remote/swarm/forget.sh';
import inspect from '../../remote/swarm/inspect.sh';
import leave from '../../remote/swarm/leave.sh';
import listen from '../../remote/swarm/listen.sh';
import nodes from '../../remote/swarm/nodes.sh';
import reach from '../../remote/swarm/reach.sh';
import { askDocker } from '../compose/ask.ts';
import { proxyImage } from '../compose/names.ts';

/** The name under which the job that joins is given the token. */
export const tokenVariable = 'HALLVI_JOIN_TOKEN';
export const oldestEngine = '20.10';

export const lostQuorum =
  'Swarm answers only while more than half of its managers run and can reach each other. Start the others. If they are gone for good, send: /run docker swarm init --force-new-cluster';

export const openOverlay = 'Let UDP 4789, and TCP and UDP 7946, through between the servers’ private addresses.';

export interface SwarmFacts {
  version: string;
  architecture: string;
  /** Docker's word: `inactive` outside a swarm. */
  state: string;
  node: string;
  advertised: string;
  isManager: boolean;
  liveRestore: boolean;
  /** The nodes of the managers that it knows. */
  managers: string[];
  joinedByHallvi: boolean;
  /** Its own, each with the size of its packets. */
  interfaces: { address: string; mtu: number }[];
  routes: string[];
}

export async function inspectForSwarm(host: Host, signal: AbortSignal): Promise<SwarmFacts> {
  const pairs = (await askDocker(host, inspect, { signal, seconds: 60 })).split('\n').map((line) => line.split('='));
  const all = (wanted: string) => pairs.flatMap(([name, value]) => (name === wanted && value) || []);
  const one = (wanted: string) => all(wanted)[0] ?? '';
  return {
    version: one('version'),
    architecture: one('architecture'),
    state: one('state'),
    node: one('node'),
    advertised: one('advertised'),
    isManager: one('manager') === 'true',
    liveRestore: one('liveRestore') === 'true',
    managers: all('knows'),
    joinedByHallvi: one('ours') === 'true',
    interfaces: all('interface')
      .map((line) => line.split(' '))
      .map(([address = '', mtu]) => ({ address, mtu: Number(mtu) })),
    routes: all('route'),
  };
}

export interface SwarmNode {
  node: string;
  isReady: boolean;
  isManager: boolean;
  takesReplicas: boolean;
  /** It is ready, but containers on the first server cannot reach its containers. */
  isCutOff: boolean;
}

export const nodesScript = (seconds: number): string => withParameters(nodes, { seconds });

/** Takes what `nodesScript` printed. */
export function parseNodes(printed: string): SwarmNode[] {
  const lines = printed.split('\n');
  return lines
    .filter((line) => line && !line.startsWith('cut-off '))
    .map((line) => line.split(' '))
    .map(([node = '', status, availability, manager]) => ({
      node,
      isReady: status === 'Ready',
      isManager: Boolean(manager),
      takesReplicas: availability === 'Active',
      isCutOff: lines.includes(`cut-off ${node}`),
    }));
}

/** Undefined if the server is no manager, or the cluster has no quorum. */
export async function readNodes(host: Host, signal: AbortSignal): Promise<SwarmNode[] | undefined> {
  const { exitCode, stdout } = await host.run(nodesScript(15), { signal });
  return exitCode === 0 ? parseNodes(stdout) : undefined;
}

interface Admitted {
  name: string;
  node: string;
  mtu: number;
}

const image = { proxy_image: proxyImage };

export const clusterScripts = {
  listen: (address: string) => withParameters(listen, { address, ...image }),
  reach: (address: string) => withParameters(reach, { address, ...image }),
  /** Without a `manager` it starts a swarm, whose overlays take their addresses from `pool`. */
  enter: (address: string, pool: string, manager = '') => withParameters(enter, { address, pool, manager, ...image }),
  token: 'docker swarm join-token -q worker',
  admit: (own: Admitted, { name, node, mtu }: Admitted) =>
    withParameters(admit, { name, node, mtu, own_name: own.name, own_mtu: own.mtu, ...image }),
  drain: (node: string) => withParameters(drain, { node }),
  leave: withParameters(leave, image),
  forget: (node: string) => withParameters(forget, { node }),
};
