import { describeStranded, recordStranded } from '../../domains/missing-endpoints.ts';
import type { ConclusionContext } from '../context.ts';
import type { DeploymentPlan } from '../plan.ts';
import { updateFirewall } from './firewall.ts';

/** Brings the firewall and the domains' check in line with a release that went live. Returns what its summary adds. */
export async function followUp(plan: DeploymentPlan, context: ConclusionContext): Promise<string> {
  const { stranded = [] } = plan;
  recordStranded(context, stranded);
  return [await updateFirewall(plan, context), ...stranded.map(describeStranded)].join('\n');
}
