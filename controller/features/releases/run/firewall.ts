/** The firewall of a server that Hallvi rented follows the running release's `publicPorts`. */
import { Refusal } from '../../../contract/refusal.ts';
import { HostFailure } from '../../../hosts/host.ts';
import { markConnection, openConnection } from '../../../providers/connections.ts';
import { setPublicPorts } from '../../../providers/hetzner/firewall.ts';
import { readExposure } from '../../../runtime/compose/proxy/exposure.ts';
import { openPorts } from '../../../runtime/compose/release.ts';
import type { ConclusionContext } from '../context.ts';
import type { DeploymentPlan } from '../plan.ts';

/** What the approval says of it, if the deployment may change it. */
export function describeFirewall({ firewall, release }: DeploymentPlan): string | undefined {
  if (!firewall) return undefined;
  const ports = openPorts(release.recipe).join(', ');
  return `Once the release is live, Hetzner’s firewall lets in ${ports ? `ports ${ports}` : 'no port'} for this application`;
}

/** Returns a sentence for the call's summary. The release is live either way. */
export async function updateFirewall(
  { firewall, host, stack, release }: DeploymentPlan,
  context: ConclusionContext,
): Promise<string> {
  if (!firewall) return '';
  const { publicPorts = [] } = release.recipe;
  try {
    // A recipe names no protocol, so the server is asked which it publishes.
    const { ports } = await readExposure(context.hosts.open(host), context.quit);
    const open = ports.filter(({ port, local }) => !local && publicPorts.includes(port));
    const attached = await setPublicPorts(
      openConnection(context, markConnection(context.store, 'hetzner'), context.quit),
      firewall.serverId,
      stack,
      open,
    );
    if (!attached)
      return ' The firewall that Hallvi made is no longer attached to this server at Hetzner, so its rules do nothing.';
    const names = open.map(({ port, protocol }) => `${port}/${protocol}`).join(', ');
    return ` Hetzner’s firewall lets in ${names || 'no port'} for it.`;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
    return ` Hetzner’s firewall may not match its public ports. ${error.message} /restart tries again.`;
  }
}
