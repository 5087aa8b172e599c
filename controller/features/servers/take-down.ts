import { randomUUID } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';
import { privateSite } from '../../contract/sites.ts';
import type { Host } from '../../hosts/host.ts';
import { LostContact, removeJob, runJob } from '../../hosts/job.ts';
import type { Services } from '../../operator/command.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { listConnections, markConnection, openConnection } from '../../providers/connections.ts';
import { setPublicPorts } from '../../providers/hetzner/firewall.ts';
import { publishingScript } from '../../runtime/compose/edge.ts';
import { closePortsScript } from '../../runtime/compose/state.ts';
import type { Server } from '../../store/servers.ts';
import { domainSettings } from '../../store/settings.ts';
import { forgetSite, listLeftSites } from '../domains/left-sites.ts';
import { refuseWhileOldCallsWait } from '../domains/prepare-change.ts';
import { serverOf } from '../releases/running.ts';

const timeoutSeconds = 300;

/** A left site may have no conversation to wait in, so the owner's own request is the approval. Its data stays. */
export async function takeDown(services: Services, { host }: Server, stack: string, quit: AbortSignal): Promise<void> {
  const { store, hosts } = services;
  const site = listLeftSites(store).find((each) => each.server === serverOf(host) && each.stack === stack);
  if (!site || host.kind !== 'ssh')
    throw new Refusal(404, 'No such site was left on this server. It may be down already.');

  if (site.domains.length > 0) {
    refuseWhileOldCallsWait(services, host);
    const kept = site.applicationId ? { ...site, domains: [] } : privateSite;
    await run(hosts.open(host), publishingScript({ stack, site: kept, settings: domainSettings(store) }), quit);
  }
  if (site.leftPorts.length > 0) {
    await run(hosts.open(host), closePortsScript(stack), quit);
    if (host.serverId && listConnections(store).hetzner)
      await setPublicPorts(openConnection(services, markConnection(store, 'hetzner'), quit), host.serverId, stack, []);
  }
  forgetSite(store, site);
}

async function run(host: Host, command: string, quit: AbortSignal): Promise<void> {
  const job = { id: randomUUID(), host, timeoutSeconds, graceSeconds: 120, asRoot: false };
  let output = () => ({ text: '' });
  const watch = { stop: new AbortController().signal, quit, onOutput: (read: typeof output) => (output = read) };
  const end = await runJob(job, { command, secrets: {} }, watch).catch((error) =>
    error instanceof LostContact ? ({ kind: 'unknown', reason: error.message } as const) : Promise.reject(error),
  );
  const { status, summary } = describeJobEnd(end, timeoutSeconds);
  if (end.kind === 'exited') await removeJob(job, quit).catch(() => {});
  if (status !== 'succeeded')
    throw new Refusal(409, `The site may still be public. ${output().text.trim() || summary}`);
}
