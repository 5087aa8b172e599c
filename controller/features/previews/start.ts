/** Runs a preview's deployment in a call of its parent's. One that does not start is removed. */
import { Refusal } from '../../contract/refusal.ts';
import { counted } from '../../contract/text.ts';
import { findEvent, logEvent, outcomeOf } from '../../ledger/history/log.ts';
import type { AfterCall, CallContext, CallEnd, Runner } from '../../operator/command.ts';
import {
  addApplication,
  findApplication,
  getApplication,
  loosestPreviewMode,
  placeInProject,
  setReleasesAsk,
} from '../../store/applications.ts';
import { changeDeploymentSettings } from '../../store/deployment-settings.ts';
import { beginFill, endFill } from '../projects/fill.ts';
import { previewSettingsOf, projectFor } from '../projects/members.ts';
import { linkUrl } from '../releases/links/addresses.ts';
import { cleanUpDeployment, watchInterruptedDeployment } from '../releases/run/aftermath.ts';
import type { Conclusion } from '../releases/run/conclusion.ts';
import { resumeDeployment, runDeployment } from '../releases/run/deployment.ts';
import { runningDeployment } from '../releases/running.ts';
import { endNow } from './end.ts';
import { type PreviewPlan, refuseTooMany } from './plan.ts';
import { publish } from './publish.ts';
import { changePreview, findPreview, savePreview } from './queries.ts';
import { storeValues } from './values.ts';

export interface Started {
  applicationId: string;
  address: string | null;
  commit: string;
  expiresAt: string;
  publicUrl?: string;
}

export const previewRunner: Runner<PreviewPlan, Started> = {
  async run(plan, context) {
    admit(plan, context);
    const own = inPreview(plan, context);
    // With new data, its databases are made again with today's passwords.
    const beforeJob = plan.filling && (async () => {});
    return conclude(plan, context, await runDeployment(plan.deployment, own, beforeJob));
  },

  async resume(plan, context) {
    if (findPreview(context.store, plan.applicationId)?.executionId !== context.executionId)
      return {
        status: 'interrupted',
        summary: 'Hallvi was interrupted, and this preview is not there. Send /preview again.',
      };
    return conclude(plan, context, await resumeDeployment(plan.deployment, inPreview(plan, context)));
  },

  whileInterrupted: (plan, context) => watchInterruptedDeployment(plan.deployment, asPreview(plan, context)),
  cleanUp: (plan, context) => cleanUpDeployment(plan.deployment, asPreview(plan, context)),
};

const inPreview = ({ applicationId }: PreviewPlan, context: CallContext): CallContext => ({
  ...context,
  application: getApplication(context.store, applicationId),
});

const asPreview = ({ applicationId }: PreviewPlan, context: AfterCall): AfterCall => ({ ...context, applicationId });

const expiryOf = ({ hours }: PreviewPlan) => new Date(Date.now() + hours * 3_600_000).toISOString();

/** Stores the preview before anything is sent, so that whatever it leaves on the server is known of. */
function admit(plan: PreviewPlan, context: CallContext): void {
  const { store, vault, application: parent, executionId } = context;
  const { applicationId, name, isNew, ref, branch, values, filling, deployment } = plan;
  const existing = findPreview(store, applicationId);
  if (!isNew && (!existing || existing.state === 'ending'))
    throw new Refusal(409, 'Nothing ran. The preview ended while this waited. Send /preview again.');
  if (isNew) refuseTooMany(store, parent, previewSettingsOf(store, parent));
  store.write(() => {
    if (isNew) {
      const projectId = projectFor(store, parent.id);
      const permissionMode = loosestPreviewMode(store, parent.id);
      addApplication(
        store,
        { name, repositoryUrl: parent.repositoryUrl, permissionMode, host: deployment.host },
        applicationId,
      );
      placeInProject(store, applicationId, { projectId, environment: null, parentId: parent.id });
      setReleasesAsk(store, applicationId, parent.releasesAsk && !previewSettingsOf(store, parent).mode);
      changeDeploymentSettings(store, applicationId, { branch });
    }
    const fresh = { state: 'starting', reason: null, diskBytes: null, problem: null } as const;
    savePreview(store, {
      ...fresh,
      ...existing,
      applicationId,
      ref,
      branch,
      executionId,
      expiresAt: expiryOf(plan),
      given: values.given,
    });
    storeValues({ store, vault, application: { id: applicationId } }, values);
    if (filling) beginFill(store, applicationId, filling);
  });
  vault.showVariables();
}

async function conclude(plan: PreviewPlan, context: CallContext, conclusion: Conclusion): Promise<CallEnd<Started>> {
  const { store, application: parent, executionId } = context;
  const { applicationId, name, deployment, filling, publishing, values } = plan;
  const { result, summary, exitCode } = conclusion;
  if (filling) endFill(store, applicationId, deployment, filling, conclusion);
  const leftOut =
    values.leftOut.length > 0 &&
    `It was not given ${values.leftOut.join(', ')}. The owner can allow a secret in previews in ${parent.name}, under Settings, Variables.`;
  const lines = (...parts: (string | false | undefined)[]) => parts.filter(Boolean).join('\n');

  if (result !== 'live') {
    const application = findApplication(store, applicationId);
    const staysAsItWas = application && runningDeployment(store, application);
    const fate = staysAsItWas
      ? `${name} was not updated.`
      : `The preview did not start. ${await endNow(context, applicationId, 'did not start')}`;
    return {
      status: result === 'failed' ? 'failed' : 'interrupted',
      summary: lines(fate, summary, leftOut),
      exitCode,
      needsCleanUp: true,
    };
  }

  const expiresAt = expiryOf(plan);
  const call = findEvent(store, parent.id, 'execution', executionId);
  store.write(() => {
    changePreview(store, applicationId, { state: 'ready', expiresAt });
    const said = context.vault.redact(`The preview ${name} runs ${deployment.release.commit.slice(0, 7)}.`);
    logEvent(store, parent.id, {
      ...outcomeOf(call),
      topic: 'preview',
      subject: applicationId,
      summary: said,
      causes: [call],
    });
  });
  const problem = publishing && (await publish(publishing, deployment, inPreview(plan, context)));
  const publicUrl = problem ? undefined : publishing?.url;
  const address = deployment.release.recipe.http === false ? null : linkUrl(deployment.linkPort);
  return {
    status: 'succeeded',
    summary: lines(
      `The preview is the application ${name}. ${summary}`,
      publicUrl && `It is published at ${publicUrl}, behind the project’s password.`,
      problem && `It could not be published at ${publishing.url}. ${problem}`,
      filling && `It has the data of the newest backup, ${deployment.fill?.scrub ? 'scrubbed' : 'not scrubbed'}.`,
      deployment.confinement?.sealed && 'It has no route out.',
      leftOut,
      ...plan.notes,
      `It ends in ${counted(plan.hours, 'hour')}, or on /preview off ${plan.ref}`,
    ),
    result: { applicationId, address, commit: deployment.release.commit, expiresAt, publicUrl },
    ownFields: ['applicationId', 'address', 'commit', 'expiresAt', 'publicUrl'],
    exitCode,
    needsCleanUp: true,
  };
}
