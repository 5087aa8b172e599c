/** Works out a preview, before the gate. Nothing here changes anything or sends anything to a server. */

import { randomUUID } from 'node:crypto';
import type { PreviewSettings } from '../../contract/projects.ts';
import { Refusal } from '../../contract/refusal.ts';
import { clipped, counted } from '../../contract/text.ts';
import type { PreparedCall } from '../../operator/command.ts';
import type { PullRequestHead } from '../../providers/github/open-pull-requests.ts';
import { generateValues, isUserName } from '../../runtime/compose/recipe/coolify/generate.ts';
import { checkForPreview } from '../../runtime/compose/recipe/for-preview.ts';
import { resolveSurvey } from '../../runtime/compose/recipe/resolve.ts';
import { secretNameFor } from '../../runtime/compose/recipe/secret-files.ts';
import { surveyCommit } from '../../runtime/compose/recipe/survey.ts';
import type { Confinement } from '../../runtime/compose/stack/confine.ts';
import { type Application, derivedName, getApplication } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { confinementOf } from '../projects/confinement.ts';
import { type Filling, prepareFill } from '../projects/fill.ts';
import { previewSettingsOf } from '../projects/members.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { type DeploymentPlan, planRelease } from '../releases/plan.ts';
import { hostOf, lastLiveRelease, serverOf } from '../releases/running.ts';
import { forkWarning } from '../releases/source/fork.ts';
import { nextNumber } from '../releases/source/next-release.ts';
import { type OpenSource, readSource } from '../releases/source/read.ts';
import { notPushedReason } from '../releases/source/review.ts';
import { approvalOf } from './approval.ts';
import { refOf, slugOf } from './names.ts';
import { type Publishing, planPublishing } from './publish.ts';
import { describeOrigin, forkNote, refuseDataForFork } from './pull-requests/forks.ts';
import { findNamedPullRequest, pullRequestRef, refuseReservedRef } from './pull-requests/refs.ts';
import { listPreviews, type Preview, previewsOf } from './queries.ts';
import { environmentOf, type PreviewValues, valuesFor } from './values.ts';

export interface PreviewPlan {
  applicationId: string;
  name: string;
  isNew: boolean;
  ref: string;
  branch: string | null;
  hours: number;
  values: PreviewValues;
  deployment: DeploymentPlan;
  filling?: Filling;
  publishing?: Publishing;
  /** What it does without, in sentences. */
  notes: string[];
}

export interface WantedPreview {
  ref?: string;
  checkout?: string;
  data?: boolean;
}

export async function preparePreview(
  context: ReleaseContext,
  wanted: WantedPreview,
): Promise<PreparedCall<PreviewPlan>> {
  const { store, application: parent } = context;
  const host = hostOf(parent);
  const settings = previewSettingsOf(store, parent);
  const pull = wanted.checkout ? undefined : await findNamedPullRequest(context, wanted.ref);
  const code = pull ? { ref: pull.commit, pull } : wanted;
  const read = await readSource(context, code, (source) => readPreview(context, wanted, source, pull));
  const { ref, existing, application, version, recipe, values, notes, review, fork } = read;
  const environment = environmentOf(values, recipe.secrets);

  if (wanted.data && serverOf(hostOf(application)) !== serverOf(host))
    throw new Refusal(
      409,
      `This preview is on the server that ${parent.name} has left. Send /preview off ${ref}, and then this again.`,
    );
  const data = wanted.data
    ? await prepareFill(context, { host, recipe, filledFrom: application.filledFrom, values: environment.values })
    : undefined;
  const megabytes = Math.ceil((data?.backup.bytes ?? 0) / 2 ** 20);
  if (megabytes > settings.diskMegabytes)
    throw new Refusal(
      409,
      `The newest backup holds ${megabytes} MB, and a preview may use ${settings.diskMegabytes} MB of disk. The owner can raise that on the project’s screen.`,
    );

  const own = { ...context, application };
  const release = { ...version, number: nextNumber(own), recipe, forkOrigin: fork?.origin };
  const deployment = { ...(await planRelease(own, 'deploy', release, { environment, fill: data?.fill })), review };
  const plan: PreviewPlan = {
    applicationId: application.id,
    name: application.name,
    isNew: !existing,
    ref,
    // A checkout's branch may never have been pushed.
    branch: wanted.checkout ? null : version.branch,
    hours: settings.hours,
    values,
    deployment,
    filling: data?.filling,
    publishing: planPublishing(context, application, ref, deployment),
    notes,
  };
  return {
    plan: fork ? { ...plan, notes: [...notes, forkNote] } : plan,
    preview: approvalOf(plan, settings, [...describeOrigin(pull, fork), ...(data?.details ?? [])]),
    ask: version.unpushed && notPushedReason,
    insists: fork ? forkWarning(fork.origin) : data?.insists,
  };
}

async function readPreview(context: ReleaseContext, wanted: WantedPreview, source: OpenSource, pull?: PullRequestHead) {
  const { store, application: parent } = context;
  const { folder, noted, review, fork } = source;
  const version = pull ? { ...source.version, branch: pull.branch } : source.version;
  const ref = pull ? pullRequestRef(pull.number) : refOf(version, wanted.ref);
  if (!pull) refuseReservedRef(ref);
  const existing = previewsOf(store, parent.id).find((each) => each.ref === ref && each.state !== 'ending');
  if (!existing) refuseTooMany(store, parent, previewSettingsOf(store, parent));
  const application = existing ? getApplication(store, existing.applicationId) : newApplication(store, parent, ref);
  if (fork && (wanted.data || application.filledFrom)) refuseDataForFork(fork);
  const given = { ...source.recipe, schedules: [], guard: { seconds: 0 }, publicPorts: [] };
  const deployed = (lastLiveRelease(store, application) ?? lastLiveRelease(store, parent))?.recipe;

  async function surveyWith(values: PreviewValues) {
    const environment = environmentOf(values, given.secrets);
    return { values, survey: await surveyCommit(folder, given, environment.values, environment.variables, deployed) };
  }
  const isFork = fork !== undefined;
  let { values, survey } = await surveyWith(valuesFor(context, existing, { isFork }));
  const needed = [
    ...survey.reading.missing.flatMap(({ name, required }) => (required ? name : [])),
    ...survey.missingSecrets.map(({ name }) => secretNameFor(name)),
  ].filter((name) => values.leftOut.includes(name));
  if (needed.length > 0) ({ values, survey } = await surveyWith(valuesFor(context, existing, { needed, isFork })));

  const notes = await checkForPreview(survey, confinementOf(store, application, given, false) as Confinement);
  const resolved = noted(await resolveSurvey(survey));
  const lacking = (resolved.template?.generates ?? []).filter(
    (name) => !(name in values.secrets || name in values.variables),
  );
  for (const [name, value] of Object.entries(generateValues(lacking, (name) => values.secrets[name])))
    values[isUserName(name) ? 'variables' : 'secrets'][name] = value;
  const secrets =
    resolved.secrets &&
    [...resolved.secrets, ...(resolved.template?.generates ?? [])].filter((name) => name in values.secrets);
  return { ref, existing, application, version, recipe: { ...resolved, secrets }, values, notes, review, fork };
}

/** It is stored only once the call runs. */
function newApplication(store: Store, parent: Application, ref: string): Application {
  const name = derivedName(store, parent.name, slugOf(ref, 34));
  return { ...parent, id: randomUUID(), name, address: null, environment: null, parentId: parent.id, filledFrom: null };
}

/** Those that count against the project's limit. */
export const livePreviews = (store: Store, projectId: string | null): Preview[] =>
  listPreviews(store).filter((each) => each.projectId === projectId && each.state !== 'ending');

export function refuseTooMany(store: Store, { projectId }: Application, { count }: PreviewSettings): void {
  const others = livePreviews(store, projectId);
  if (others.length < count) return;
  if (count === 0) throw new Refusal(409, 'The owner has turned previews off for this project.');
  const refs = others.map(({ ref }: Preview) => clipped(ref, 60)).join(', ');
  throw new Refusal(
    409,
    `The project may have ${counted(count, 'preview')} at a time, and has: ${refs}. End one with /preview off, or have the owner raise the limit on the project’s screen.`,
  );
}
