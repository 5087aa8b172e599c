/** Filling a preview or an environment from another application's newest backup. */
import type { Backup } from '../../contract/backups.ts';
import type { CallPreview, HostAddress } from '../../contract/owner.ts';
import type { FilledFrom } from '../../contract/projects.ts';
import { type Recipe, scrubOf } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { BorrowedBackup } from '../../runtime/compose/backups/scratch-scripts.ts';
import { readStackState } from '../../runtime/compose/state.ts';
import { getApplication, setFilledFrom } from '../../store/applications.ts';
import { changeProject, getProject } from '../../store/projects.ts';
import { now, type Store } from '../../store/store.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import { newestBackup } from '../backups/newest.ts';
import { describeBackup } from '../backups/restore.ts';
import type { ReleaseContext } from '../releases/context.ts';
import type { DeploymentPlan } from '../releases/plan.ts';
import { readRecipe } from '../releases/queries.ts';
import type { Conclusion } from '../releases/run/conclusion.ts';
import { lastLiveRelease, lastObserved, serverOf } from '../releases/running.ts';
import { databaseSettingName } from './derived-values.ts';
import { logProjectChange } from './members.ts';

/** It is sealed with a waiting call. */
export interface Filling {
  from: FilledFrom;
  /** Where its present data came from. This is put back if the fill fails before it replaces the data. */
  before: FilledFrom | null;
  /** Approving the call gives the project's consent, for this scrub command. */
  consent?: { scrub: string | null };
}

export interface PreparedFill {
  fill: BorrowedBackup;
  filling: Filling;
  backup: Backup;
  details: CallPreview['details'];
  insists?: string;
}

interface Target {
  host: HostAddress;
  recipe: Recipe;
  filledFrom: FilledFrom | null;
  /** Its variables and secrets. */
  values: Record<string, string>;
}

/** `context.application` is the one whose backup it is. */
export async function prepareFill(context: ReleaseContext, target: Target): Promise<PreparedFill> {
  const { store, application } = context;
  const { from, backup } = await newestBackup(context);
  refuseOtherDatabaseNames(context, target.values);
  const travels = serverOf(from.host) !== serverOf(target.host);
  const scrub = await chooseScrub(context, from, target.recipe, travels);
  const command = scrub ? `${scrub.service ? `${scrub.service}: ` : ''}${scrub.command}` : null;
  const given = application.projectId ? getProject(store, application.projectId).dataConsent : null;
  const insists = !given
    ? `This copies the data of ${application.name}. Approving it lets this project’s previews and environments be filled from its backups from now on.`
    : given.scrub !== command
      ? 'The scrub command is not the one that you agreed to for this project’s data.'
      : undefined;
  return {
    fill: { ...from, scrub, ...(travels && { travels, backup: backup.id }) },
    filling: {
      from: { application: application.name, at: backup.at },
      before: target.filledFrom,
      consent: insists ? { scrub: command } : undefined,
    },
    backup,
    details: [
      { label: 'Data', value: `The newest backup of ${application.name}: ${describeBackup(backup)}` },
      {
        label: 'Scrub command',
        value: command ?? 'None, so it gets the data as it is. Set "scrub" in the recipe to take personal data out',
      },
    ],
    insists,
  };
}

/** The data's owner says how it is scrubbed, and with its own code. A branch must not be able to leave that out. */
async function chooseScrub(
  { store, hosts, application, stop, quit }: ReleaseContext,
  { host, stack }: BorrowedBackup,
  recipe: Recipe,
  travels: boolean,
): Promise<BorrowedBackup['scrub']> {
  const running = lastLiveRelease(store, application)?.recipe;
  const own = scrubOf({ ...running, ...readRecipe(store, application.id) });
  if (!own || travels) return own ?? scrubOf(recipe);
  const { services } = await readStackState(hosts.open(host), stack, AbortSignal.any([stop, quit]));
  const [container] = services.find(({ name }) => name === (own.service ?? running?.service))?.containers ?? [];
  return { ...own, image: container?.imageId ?? undefined };
}

/** A dump brings its databases and users under the names that they had. */
function refuseOtherDatabaseNames(context: ReleaseContext, values: Record<string, string>): void {
  const own = applicationEnvironment(context).values;
  const names = Object.keys(own).filter(
    (name) => databaseSettingName.test(name) && name in values && values[name] !== own[name],
  );
  if (names.length > 0)
    throw new Refusal(
      409,
      `The copy would not find its database, since it has another value for ${names.join(' and ')} than ${context.application.name}. Give it the same: make a secret of that name a variable, or allow it in previews.`,
    );
}

/** Call it before anything is sent, so that no later release gives the data a route out. */
export function beginFill(store: Store, applicationId: string, { from, consent }: Filling): void {
  const { projectId, parentId } = getApplication(store, applicationId);
  store.write(() => {
    setFilledFrom(store, applicationId, from);
    if (!consent || !projectId) return;
    changeProject(store, projectId, { dataConsent: { at: now(), ...consent } });
    logProjectChange(
      store,
      parentId ?? applicationId,
      'The owner let backups fill the project’s previews and environments.',
    );
  });
}

/** Undoes `beginFill` after a failure that left the old release running, which means that its data was not replaced. */
export function endFill(
  store: Store,
  applicationId: string,
  plan: DeploymentPlan,
  { before }: Filling,
  { result }: Conclusion,
): void {
  const isUntouched = plan.replaces && lastObserved(store, getApplication(store, applicationId))?.currentId;
  if ((result === 'failed' || result === 'stopped') && isUntouched) setFilledFrom(store, applicationId, before);
}
