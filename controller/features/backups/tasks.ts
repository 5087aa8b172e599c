/** Works out what each request about backups will run, and what the owner reads of it. Nothing here changes a server. */
import { randomBytes } from 'node:crypto';
import {
  type BackupSettings,
  dataMountWords,
  describeDrills,
  describeRetention,
  describeSchedule,
  isBucket,
  latestBackup,
  serviceOf,
} from '../../contract/backups.ts';
import type { CallPreview, HostAddress, Risk } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { knownDataMounts, likelyDataMounts } from '../../runtime/compose/backups/data-mounts.ts';
import {
  forgetVolumesScript,
  installScript,
  keysScript,
  removalScript,
  repositoryOf,
  runScript,
} from '../../runtime/compose/backups/scripts.ts';
import { now } from '../../store/store.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { previewOf } from '../releases/approval/preview.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { inspectStack, rememberObserved } from '../releases/inspect.ts';
import type { DeploymentPlan } from '../releases/plan.ts';
import { findStack, type ObservedStack } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { installStep, usesDocker } from '../resident/job.ts';
import { inspectBackups } from './inspect.ts';
import { keyNamesFor } from './keys.ts';
import { type BackupPlan, readBackups } from './queries.ts';
import { backupStatusOf, isOnServer } from './status.ts';

export interface BackupTask {
  host: HostAddress;
  /** Goes first, on a server that runs no release. */
  deployment?: DeploymentPlan;
  /** With a purpose, the plan is installed so that a restore can run. After `restore-only`, backups stay off. */
  install?: { plan: BackupPlan; keysScript: string; purpose?: 'restore' | 'restore-only' };
  removesPlan?: boolean;
  /** With backups off, the owner accepts that the application runs without their data. */
  goesWithoutData?: boolean;
  /** For a restore: when the server's last run before it was, by that server's clock. */
  restoresAfter?: string;
  job: string;
}

export interface PreparedTask {
  plan: BackupTask;
  preview: CallPreview;
}

export async function prepareInstall(context: ReleaseContext, settings: BackupSettings): Promise<PreparedTask> {
  refuseWhileStopped(context.store, context.application.id, 'A backup needs');
  const { host, stack, observed } = await inspectRelease(context);
  if (!observed.currentId) throw new Refusal(409, 'No release is running on the server. Send /deploy first.');
  const { plan: before, seen: known } = readBackups(context.store, context.application.id);
  const unmounted = (known?.holdings ?? [])
    .filter((each) => each.unmounted)
    .map((each) => (settings.exclude.includes(each.mount) ? { ...each, how: 'excluded' as const } : each));
  const dataMounts = knownDataMounts(likelyDataMounts(observed.services, settings), unmounted);
  const names = observed.services.filter(({ role }) => role !== 'job').map(({ name }) => name);
  const absent = [...settings.stop, ...settings.dump.map(serviceOf)].find((name) => !names.includes(name));
  if (absent !== undefined)
    throw new Refusal(400, `The release has no service "${absent}" to stop or dump. It has: ${names.join(', ')}.`);
  const twice = settings.dump.map(serviceOf).find((name, index, all) => all.indexOf(name) < index);
  if (twice) throw new Refusal(400, `The plan has two dump commands for ${twice}. Join them with &&.`);
  // Data in no mount is no longer listed once it has been left out.
  const leftOut = before?.settings.exclude ?? [];
  const unknown = settings.exclude.find(
    (mount) => ![...leftOut, ...dataMounts.map((each) => each.mount)].includes(mount),
  );
  const mounts = dataMounts.map(({ mount }) => mount).join(', ') || 'none';
  if (unknown)
    throw new Refusal(400, `The release has no writable mount "${unknown}" to leave out. It has: ${mounts}.`);
  if (dataMounts.every(({ how }) => how === 'excluded' || how === 'system'))
    throw new Refusal(409, 'No service has a volume or a writable bind mount to copy, so there is nothing to back up.');

  const { install, script, secrets } = installation(context, host, stack, settings);
  const task = { host, install, job: `${script}\n${runScript(stack, 'first')}` };
  return prepared(task, {
    intent: `Back up to ${settings.destination}, from now on`,
    steps: [
      'Build an image with restic, and store the password and keys in a file that only this user can read',
      'Create the repository, unless it is there',
      `${installStep}. It takes the backups and drills, without asking again`,
      'Take the first backup, and restore it into a scratch stack to check it',
    ],
    details: [
      { label: 'Data', value: dataMounts.map(({ mount, how }) => `${mount}: ${dataMountWords[how]}`).join('\n') },
      {
        label: 'Later',
        value: 'SQLite databases among the files, and mounts that a release adds, are found at each run',
      },
      ...settings.dump.map((value) => ({ label: 'Dump command', value })),
      { label: 'Repository', value: repositoryOf(settings, stack) },
      { label: 'Schedule', value: describeSchedule(settings) },
      { label: 'Keeps', value: describeRetention(settings) },
      { label: 'Drills', value: describeDrills(settings) },
    ],
    secrets,
    risks: [
      usesDocker,
      ...settings.stop.map((name) => note(`Each backup stops ${name} while its files are copied, and visitors wait.`)),
      ...(isBucket(settings.destination) ? [] : [note('A folder on the server’s own disk is lost with the server.')]),
      ...(before && (!isOnServer(before, context.application) || known?.awaitsRestore)
        ? [note('This brings no data from the old server, whose backups will expire in turn. /restore brings it.')]
        : []),
    ],
  });
}

/** A backup or a drill, which the plan's approval covers. */
export function prepareRun(context: ReleaseContext, kind: 'backup' | 'drill'): PreparedTask {
  refuseWhileStopped(context.store, context.application.id, `A ${kind} needs`);
  const { host, stack } = installedPlan(context);
  const intent = kind === 'backup' ? 'Back up now' : 'Restore the newest backup into a scratch stack, and check it';
  const steps = [
    kind === 'backup'
      ? 'Have the server take a backup, as its plan says'
      : 'Have the server run a drill, and then remove the scratch stack. The real data is not touched',
  ];
  return prepared({ host, job: runScript(stack, kind) }, { intent, steps });
}

export function prepareRemoval(context: ReleaseContext): PreparedTask {
  const { host, stack } = installedPlan(context);
  const task = { host, removesPlan: true, job: removalScript(stack) };
  return prepared(task, {
    intent: 'Stop taking backups',
    steps: ['Remove the plan from the server. The backups that were taken stay'],
    risks: [note('No more backups will be taken.')],
  });
}

/** Takes a backup that is compared with the newest one, and no longer with the last full one. */
export async function prepareAcceptance(context: ReleaseContext): Promise<PreparedTask> {
  const { store, application } = context;
  await inspectBackups(context, application, context.quit);
  const { plan, seen } = readBackups(store, application.id);
  const status = plan ? null : backupStatusOf(store, application);
  if (status) return prepareGoingWithout(context, status.text);
  refuseWhileStopped(store, application.id, 'A backup needs');
  const { host, stack } = installedPlan(context);
  const lost = latestBackup(seen?.copies ?? [])?.lost;
  if (!lost) throw new Refusal(409, 'The newest backup has lost nothing, so there is nothing to accept.');
  return prepared(
    { host, job: runScript(stack, 'backup accept') },
    {
      intent: 'Accept that this data is gone, and back up what there is now',
      steps: ['Take a backup, which later ones are compared with'],
      details: [{ label: 'Gone', value: lost.what }],
      risks: [{ kind: 'destroys-data', text: `The backup ${lost.full}, which has it, will expire like any other.` }],
    },
  );
}

async function prepareGoingWithout(context: ReleaseContext, found: string): Promise<PreparedTask> {
  const { host, stack } = await inspectRelease(context);
  return prepared(
    { host, goesWithoutData: true, job: forgetVolumesScript(stack) },
    {
      intent: 'Go on without the data that the backups have',
      steps: ['Have the server forget the old volumes. The backups stay'],
      details: [{ label: 'Found', value: found }],
    },
  );
}

export const noPlan =
  'This application has no backup plan. Set one up on the Backups screen, or send /backup plan with a destination.';
export const note = (text: string): Risk => ({ kind: 'disrupts', text });

function installedPlan({ store, application }: ReleaseContext): { host: HostAddress; stack: string } {
  const { plan } = readBackups(store, application.id);
  const stack = findStack(store, application.id)?.name;
  if (!plan || !stack || !application.host) throw new Refusal(409, noPlan);
  if (!isOnServer(plan, application))
    throw new Refusal(
      409,
      'The backup plan is on another server. Send /restore latest to bring the data and the plan here.',
    );
  return { host: application.host, stack };
}

export async function inspectRelease(
  context: ReleaseContext,
): Promise<{ host: HostAddress; stack: string; observed: ObservedStack }> {
  const { store, hosts, application, stop, quit } = context;
  const { id, host } = application;
  const stack = findStack(store, id)?.name;
  if (!host || !stack) throw new Refusal(409, 'Hallvi backs up what it has deployed. Send /deploy first.');
  const observed = await inspectStack(hosts, host, stack, AbortSignal.any([stop, quit]));
  rememberObserved(store, id, observed);
  return { host, stack, observed };
}

export function installation(
  { vault, application }: ReleaseContext,
  host: HostAddress,
  stack: string,
  settings: BackupSettings,
  purpose?: 'restore' | 'restore-only',
) {
  const plan = { id: randomBytes(8).toString('hex'), server: serverOf(host), settings, approvedAt: now() };
  return {
    install: { plan, keysScript: keysScript(stack, plan.id), purpose },
    script: installScript(stack, plan, purpose !== undefined),
    secrets: keyNamesFor(vault, application.id, settings.destination),
  };
}

export function prepared(
  task: BackupTask,
  shown: Partial<CallPreview> & { intent: string; steps: string[] },
): PreparedTask {
  const { host, deployment, install, job } = task;
  const parts = [
    deployment && previewOf(deployment).command,
    install && `### Store the password and keys\n${install.keysScript}`,
    install ? `### Then, as one job:\n${job}` : job,
  ];
  const local: Risk[] =
    host.kind === 'local' ? [{ kind: 'unconfined', text: 'Runs on this computer, with Docker.' }] : [];
  const command = parts.filter(Boolean).join('\n\n');
  return {
    plan: task,
    preview: {
      details: [],
      secrets: [],
      ...shown,
      target: hostLabel(host),
      command,
      risks: [...(shown.risks ?? []), ...local],
    },
  };
}
