/** Ending a preview: it is marked, taken off its server, and only then forgotten. The sweeper finishes what is cut short. */

import { stopScript } from '../../hosts/job-scripts.ts';
import { findEvent, logEvent } from '../../ledger/history/log.ts';
import type { CallContext, Driving, Services } from '../../operator/command.ts';
import { runLoneJob } from '../../operator/lone-job.ts';
import { removeStackScript } from '../../runtime/compose/backups/scratch-scripts.ts';
import { findApplication } from '../../store/applications.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { forgetApplication, hasUnfinishedWork } from '../applications/removal.ts';
import { deleteSite } from '../domains/queries.ts';
import { findStack, latestDeployments } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { changePreview, findPreview } from './queries.ts';

/** Undefined if it was never deployed. It first stops the last deployment's job, which a Stop may not have reached. */
export function removalScript(store: Store, applicationId: string): string | undefined {
  const stack = findStack(store, applicationId)?.name;
  const [last] = latestDeployments(store, applicationId, 1);
  return stack && last && `(\n${stopScript(last.executionId)}\n)\n${removeStackScript(stack, domainSettings(store))}`;
}

/** Resolves with why it is still there, if it is. */
export async function takeOffServer(
  { store, vault, hosts }: Services,
  applicationId: string,
  quit: AbortSignal,
): Promise<string | undefined> {
  const host = findApplication(store, applicationId)?.host;
  const script = removalScript(store, applicationId);
  const problem = host && script ? await runLoneJob(hosts.open(host), script, quit) : undefined;
  changePreview(store, applicationId, { problem: problem ? vault.redact(problem) : null });
  return problem;
}

/** Once it is off its server. It does nothing while the preview's own conversation has work. */
export function forgetPreview(services: Services, operator: Driving, applicationId: string, quit: AbortSignal): void {
  const { store, vault } = services;
  const [preview, application] = [findPreview(store, applicationId), findApplication(store, applicationId)];
  if (!preview || !application?.host || hasUnfinishedWork(store, operator, applicationId)) return;
  const { parentId, reason } = preview;
  const summary = vault.redact(`The preview “${application.name}” ${reason}, and was removed.`);
  const [server, stack] = [serverOf(application.host), findStack(store, applicationId)?.name ?? ''];
  store.write(() => {
    const causes = [findEvent(store, parentId, 'preview', applicationId)];
    logEvent(store, parentId, { kind: 'observe', topic: 'preview', subject: applicationId, summary, causes });
    deleteSite(store, server, stack);
  });
  forgetApplication(services, applicationId, summary, () => !quit.aborted);
}

/** Ends a preview within a call of its parent's, and gives a sentence for that call's summary. */
export async function endNow(context: CallContext, applicationId: string, reason: string): Promise<string> {
  const { store, operator, executionId, quit } = context;
  changePreview(store, applicationId, { state: 'ending', reason, executionId });
  const problem = await takeOffServer(context, applicationId, quit);
  if (problem) return `Hallvi keeps trying to remove it from its server. ${problem}`;
  forgetPreview(context, operator, applicationId, quit);
  return nothingLeft;
}

export const nothingLeft = 'Nothing of it is left on the server.';
