/** What every command that deploys has in common. */

import { z } from 'zod';
import type { CallContext, CallEnd, PreparedCall } from '../../operator/command.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { getApplication } from '../../store/applications.ts';
import { describeStranded } from '../domains/missing-endpoints.ts';
import { previewOf, reasonToAsk } from './approval/preview.ts';
import type { DeploymentPlan } from './plan.ts';
import { cleanUpDeployment, watchInterruptedDeployment } from './run/aftermath.ts';
import type { Conclusion } from './run/conclusion.ts';
import { refuseIfOvertaken, resumeDeployment, runDeployment } from './run/deployment.ts';
import { describeFirewall } from './run/firewall.ts';
import { followUp } from './run/follow-up.ts';

export const deploymentResult = z.object({ release: z.int(), commit: z.string(), address: z.string().nullable() });

/** Spread into a command's declaration, this runs its plan as a deployment. */
export const asDeployment = {
  rules: asksWithCause,
  disrupts: true,
  printsProgress: true,
  releases: true,
  result: deploymentResult,
  async run(plan: DeploymentPlan, context: CallContext) {
    await refuseIfOvertaken(plan, context);
    return callEnd(plan, context, await runDeployment(plan, context));
  },
  resume: async (plan: DeploymentPlan, context: CallContext) =>
    callEnd(plan, context, await resumeDeployment(plan, context)),
  whileInterrupted: watchInterruptedDeployment,
  cleanUp: cleanUpDeployment,
} as const;

export function prepared(plan: DeploymentPlan, ask: string | undefined): PreparedCall<DeploymentPlan> {
  const preview = previewOf(plan);
  for (const domain of plan.stranded ?? []) preview.risks.push({ kind: 'disrupts', text: describeStranded(domain) });
  const firewall = describeFirewall(plan);
  if (firewall) preview.details.push({ label: 'Firewall', value: firewall });
  return { plan, preview, ask: ask || reasonToAsk(plan), insists: plan.insists };
}

export async function callEnd(
  plan: DeploymentPlan,
  context: CallContext,
  { result, ...rest }: Conclusion,
): Promise<CallEnd<{ release: number; commit: string; address: string | null }>> {
  if (result !== 'live') return { ...rest, status: result === 'failed' ? 'failed' : 'interrupted', needsCleanUp: true };
  const summary = rest.summary + (await followUp(plan, context));
  const { address } = getApplication(context.store, context.application.id);
  const live = { release: plan.release.number, commit: plan.release.commit, address };
  return { ...rest, summary, status: 'succeeded', result: live, ownFields: ['commit', 'address'], needsCleanUp: true };
}
