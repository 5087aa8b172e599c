import { Refusal } from '../../contract/refusal.ts';
import { privateSite } from '../../contract/sites.ts';
import type { Host } from '../../hosts/host.ts';
import type { Services } from '../../operator/command.ts';
import { runLoneJob } from '../../operator/lone-job.ts';
import { markConnection, openConnection } from '../../providers/connections.ts';
import { setPublicPorts } from '../../providers/hetzner/firewall.ts';
import { publishingScript } from '../../runtime/compose/proxy/edge.ts';
import { closePortsScript } from '../../runtime/compose/state.ts';
import type { Server } from '../../store/servers.ts';
import { domainSettings } from '../../store/settings.ts';
import { forgetSite, listLeftSites } from '../domains/left-sites.ts';
import { refuseWhileOldCallsWait } from '../domains/prepare-change.ts';
import type { ListedSite } from '../domains/queries.ts';
import { serverOf } from '../releases/running.ts';

/** A left site may have no conversation to wait in, so the owner's own request is the approval. Its data stays. */
export async function takeDown(
  services: Services,
  { host }: Server,
  stack: string,
  quit: AbortSignal,
): Promise<{ warning?: string }> {
  const { store, hosts } = services;
  const site = listLeftSites(store).find((each) => each.server === serverOf(host) && each.stack === stack);
  if (!site || host.kind !== 'ssh')
    throw new Refusal(404, 'No such site was left on this server. It may be down already.');

  if (site.domains.length > 0) {
    refuseWhileOldCallsWait(services, host);
    const kept = site.applicationId ? { ...site, domains: [] } : privateSite;
    await run(hosts.open(host), publishingScript({ stack, site: kept, settings: domainSettings(store) }), quit);
  }
  if (site.leftPorts.length > 0) await run(hosts.open(host), closePortsScript(stack), quit);
  const warning =
    site.leftPorts.length > 0 && host.serverId && (await closeFirewall(services, host.serverId, site, quit));
  forgetSite(store, site);
  return warning ? { warning } : {};
}

/** Nothing listens there any more, so a failure is only a warning. */
async function closeFirewall(
  services: Services,
  serverId: string,
  { stack, leftPorts }: ListedSite,
  quit: AbortSignal,
): Promise<string | undefined> {
  try {
    await setPublicPorts(
      openConnection(services, markConnection(services.store, 'hetzner'), quit),
      serverId,
      stack,
      [],
    );
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `It is down, but Hetzner’s firewall may still let in ${leftPorts.join(', ')}. Remove the rules named after ${stack} in Hetzner’s console. ${error.message}`;
  }
}

async function run(host: Host, command: string, quit: AbortSignal): Promise<void> {
  const problem = await runLoneJob(host, command, quit);
  if (problem) throw new Refusal(409, `The site may still be public. ${problem}`);
}
