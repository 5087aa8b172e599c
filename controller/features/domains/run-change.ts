/** Changing an application's site is one job, and then a check from outside. */
import { isSameDomain, privateSite, type Site } from '../../contract/sites.ts';
import { runJob } from '../../hosts/job.ts';
import { keepingOutput } from '../../hosts/job-watch.ts';
import type { CallContext, CallEnd, Runner } from '../../operator/command.ts';
import { asJob, jobOf } from '../../operator/job-command.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { passwordVariable } from '../../runtime/compose/proxy/edge.ts';
import { changeApplication } from '../../store/applications.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import type { ChangePlan } from './prepare-change.ts';
import { deleteSite, savePublicCheck, saveSite, siteOf } from './queries.ts';
import { checkFromOutside } from './run-check.ts';

const certificateSeconds = 60;

export const changingSite: Runner<ChangePlan> = {
  run: (plan, context) => change(launch, plan, context),
  resume: (plan, context) => change(asJob.resume, plan, context),
  cleanUp: asJob.cleanUp,
};

async function launch(plan: ChangePlan, context: CallContext): Promise<CallEnd> {
  const secrets: Record<string, string> = plan.password ? { [passwordVariable]: plan.password } : {};
  return describeJobEnd(
    await runJob(jobOf(plan, context), { command: plan.command, secrets }, context),
    plan.timeoutSeconds,
  );
}

async function change(follow: typeof launch, plan: ChangePlan, context: CallContext): Promise<CallEnd> {
  const { store, application } = context;
  const { site = { ...privateSite, domains: plan.check.domains.map((name) => ({ name })) } } = plan.check;
  const { watch, output } = keepingOutput(context);
  const job = await follow(plan, { ...context, ...watch });
  // Exit code 1 means that the script undid its change.
  // After any other failure the proxy's state is unknown, unless nothing was sent.
  if (job.exitCode === 1) return { ...job, summary: `Its domains are as they were. ${output().text.trim()}` };
  if (!job.needsCleanUp) return job;
  if (job.status !== 'succeeded') {
    saveChangedSite(context, plan, leastProtected(siteOf(store, { ...application, host: plan.host }), site));
    return { ...job, summary: `${job.summary} The change may have been made. Send it again to be sure.` };
  }

  store.write(() => {
    saveChangedSite(context, plan, site);
    for (const stack of plan.replaces ?? []) deleteSite(store, serverOf(plan.host), stack);
    changeApplication(store, application.id, { address: plan.address });
  });
  const published = plan.address?.startsWith('https:') ? plan.address : `https://${plan.check.domains[0]}`;
  const done =
    site.domains.length > 0
      ? `Published at ${published}.`
      : `It is private${plan.address ? `, at ${plan.address}` : ''}.`;
  const knowsAddress = runningDeployment(store, application)?.release.recipe.template?.addresses.length;
  const advice = knowsAddress ? ' Its template tells it its addresses: if one has changed, send /restart.' : '';
  const checked = await checkFromOutside(plan.check, context, certificateSeconds).catch((error): CallEnd => {
    if (context.stop.aborted)
      return { status: 'interrupted', summary: 'The owner pressed Stop before the public check ended.' };
    throw error;
  });
  return { ...checked, needsCleanUp: true, summary: `${done} ${checked.summary}${advice}` };
}

/** For a change whose result is unknown: it has every domain of either, and a password only if both have one. */
function leastProtected(before: Site, after: Site): Site {
  const added = after.domains.filter((domain) => !before.domains.some((old) => isSameDomain(old, domain)));
  return { domains: [...before.domains, ...added], user: before.user && after.user, snippet: before.snippet };
}

function saveChangedSite({ store, application }: CallContext, plan: ChangePlan, site: Site): void {
  const server = serverOf(plan.host);
  const stack = plan.check.stack ?? findStack(store, application.id)?.name ?? '';
  store.write(() => {
    saveSite(store, { ...site, server, stack, applicationId: application.id });
    savePublicCheck(store, application.id, server, null);
  });
}
