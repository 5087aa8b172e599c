import { clusterRoutes } from '../../contract/routes/cluster.ts';
import { HostFailure } from '../../hosts/host.ts';
import { now } from '../../store/store.ts';
import { applicationOf, handle } from '../feature.ts';
import { hostOf } from '../releases/running.ts';
import { membersOf } from './places.ts';
import { clusterServer, inspectCluster } from './status.ts';

export const handlers = [
  handle(clusterRoutes.status, async (request, backend) => {
    const { signal } = request;
    const application = applicationOf(request, backend);
    const members = membersOf(backend.store, application);
    const alone = { servers: [], problem: null, isUnreachable: false, observedAt: now() };
    try {
      if (members.length > 0) return { ...alone, ...(await inspectCluster(backend, application, signal)) };
      await backend.hosts.open(hostOf(application)).run('true', { signal });
      return alone;
    } catch (error) {
      if (!(error instanceof HostFailure)) throw error;
      const servers = members.map((member) => clusterServer(member));
      return { ...alone, servers, problem: error.message, isUnreachable: error.kind !== 'refused' };
    }
  }),
];
