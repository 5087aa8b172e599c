/** Works out what each request about backups will run, and what the owner reads of it. Nothing here changes a server. */
import { randomBytes } from 'node:crypto';
import {
  type Backup,
  type BackupSettings,
  dataMountWords,
  describeDrills,
  describeRetention,
  describeSchedule,
  isBucket,
} from '../../contract/backups.ts';
import { limits } from '../../contract/limits.ts';
import type { CallPreview, HostAddress, Risk } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import {
  installScript,
  keysScript,
  removalScript,
  repositoryOf,
  runScript,
} from '../../runtime/compose/backup-scripts.ts';
import { likelyDataMounts } from '../../runtime/compose/data-mounts.ts';
import { now } from '../../store/store.ts';
import { inspectStack, rememberObserved } from '../releases/inspect.ts';
import { type DeploymentPlan, planDeploy, type ReleaseContext } from '../releases/plan.ts';
import { previewOf } from '../releases/preview.ts';
import { findStack, type ObservedStack } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { inspectBackups } from './inspect.ts';
import { bucketKey } from './keys.ts';
import { type BackupPlan, readBackups } from './queries.ts';
import { isOnServer } from './status.ts';

export interface BackupTask {
  host: HostAddress;
  /** Goes first, on a server that runs no release. */
  deployment?: DeploymentPlan;
  install?: { plan: BackupPlan; keysScript: string };
  removesPlan?: boolean;
  job: string;
}

export interface PreparedTask {
  plan: BackupTask;
  preview: CallPreview;
}

export async function prepareInstall(context: ReleaseContext, settings: BackupSettings): Promise<PreparedTask> {
  const { host, stack, observed } = await inspectRelease(context);
  if (!observed.currentId) throw new Refusal(409, 'No release is running on the server. Send /deploy first.');
  const dataMounts = likelyDataMounts(observed.services, settings.exclude);
  const unknown = settings.exclude.find((mount) => !dataMounts.some((each) => each.mount === mount));
  const mounts = dataMounts.map(({ mount }) => mount).join(', ') || 'none';
  if (unknown)
    throw new Refusal(400, `The release has no writable mount "${unknown}" to leave out. It has: ${mounts}.`);
  if (dataMounts.every(({ how }) => how === 'excluded' || how === 'system'))
    throw new Refusal(409, 'No service has a volume or a writable bind mount to copy, so there is nothing to back up.');

  const { install, script, secrets } = installation(context, host, stack, settings, false);
  const { plan: before, seen: known } = readBackups(context.store, context.application.id);
  const task = { host, install, job: `${script}\n${runScript(stack, 'first')}` };
  return prepared(task, {
    intent: `Back up to ${settings.destination}, from now on`,
    steps: [
      'Build an image with restic, and store the password and keys in a file that only this user can read',
      'Create the repository, unless it is there',
      'Start a container that takes the backups and drills, without asking again',
      'Take the first backup, and restore it into a scratch stack to check it',
    ],
    details: [
      { label: 'Data', value: dataMounts.map(({ mount, how }) => `${mount}: ${dataMountWords[how]}`).join('\n') },
      {
        label: 'Later',
        value: 'SQLite databases among the files, and mounts that a release adds, are found at each run',
      },
      { label: 'Repository', value: repositoryOf(settings, stack) },
      { label: 'Schedule', value: describeSchedule(settings) },
      { label: 'Keeps', value: describeRetention(settings) },
      { label: 'Drills', value: describeDrills(settings) },
    ],
    secrets,
    risks: [
      usesDocker,
      ...(isBucket(settings.destination) ? [] : [note('A folder on the server’s own disk is lost with the server.')]),
      ...(before && (!isOnServer(before, context.application) || known?.awaitsRestore)
        ? [note('This brings no data from the old server, whose backups will expire in turn. /restore brings it.')]
        : []),
    ],
  });
}

/** A backup or a drill, which the plan's approval covers. */
export function prepareRun(context: ReleaseContext, kind: 'backup' | 'drill'): PreparedTask {
  const { host, stack } = installedPlan(context);
  const intent = kind === 'backup' ? 'Back up now' : 'Restore the newest backup into a scratch stack, and check it';
  return prepared({ host, job: runScript(stack, kind) }, { intent });
}

export function prepareRemoval(context: ReleaseContext): PreparedTask {
  const { host, stack } = installedPlan(context);
  const task = { host, removesPlan: true, job: removalScript(stack) };
  return prepared(task, { intent: 'Stop taking backups', risks: [note('No more backups will be taken.')] });
}

export async function prepareRestore(context: ReleaseContext, wanted: string): Promise<PreparedTask> {
  const { store, application } = context;
  const { host, stack, observed } = await inspectRelease(context);
  await inspectBackups(context, application, context.quit);
  const { plan, seen: known } = readBackups(store, application.id);
  if (!plan) throw new Refusal(409, noPlan);

  // Only a server that has been taking the backups can say which is the newest.
  const informed = isOnServer(plan, application) && known?.scheduled && !known.awaitsRestore;
  const backup = known?.copies.find(({ id, kind }) =>
    wanted === 'latest' ? kind === 'backup' : wanted.startsWith(id),
  );
  if (informed && !backup) throw new Refusal(404, `There is no backup "${wanted}". The Backups screen lists them.`);
  const exact = informed && backup ? backup.id : wanted;
  const deployment = observed.currentId ? undefined : await planDeploy(context, backup?.commit ?? undefined);
  const first = deployment && previewOf(deployment);
  // Installing it afresh is also what lets the approval list every command.
  const { install, script, secrets } = installation(context, host, stack, plan.settings, true);
  const job = `${script}\n${runScript(stack, `restore ${exact}`)}`;

  return prepared(
    { host, deployment, install, job },
    {
      intent: `Replace the application’s data with ${exact === 'latest' ? 'the newest backup' : `the backup ${exact}`}`,
      steps: [
        ...(first ? [`${first.intent}, since this server runs none`] : []),
        'Read the backup, load its databases in scratch containers, and check them',
        'Hold visitors in the proxy, and stop the application',
        'Take a safety backup of the present data',
        'Replace the data, and start the application. If it is not healthy, put the present data back',
        ...(informed ? [] : ['Take the backups over, so that any other server takes no more backups']),
      ],
      details: [
        { label: exact === 'latest' ? 'Newest backup known' : 'Backup', value: describeBackup(backup) },
        { label: 'Repository', value: repositoryOf(plan.settings, stack) },
        ...(first?.details ?? []),
      ],
      secrets: [...secrets, ...(first?.secrets ?? [])],
      risks: [
        {
          kind: 'destroys-data',
          text: restoreWarning,
        },
        note('The application is stopped while its data is replaced.'),
        ...(informed ? [] : [usesDocker]),
        ...(first?.risks.filter(({ kind }) => kind !== 'unconfined') ?? []),
      ],
    },
  );
}

export const restoreWarning = `All that was written since the backup is replaced. The safety backup keeps it for ${limits.safetyBackupDays} days.`;
const noPlan =
  'This application has no backup plan. Set one up on the Backups screen, or send /backup plan with a destination.';
const note = (text: string): Risk => ({ kind: 'disrupts', text });
const usesDocker: Risk = {
  kind: 'root',
  text: 'The container that takes the backups uses Docker, so it can control the whole server.',
};

function describeBackup(backup: Backup | undefined): string {
  if (!backup) return 'Hallvi has not seen it. It is looked for in the repository';
  const from = backup.commit ? `, from release ${backup.release} (${backup.commit.slice(0, 7)})` : '';
  return `${backup.id}, taken ${backup.at.slice(0, 16).replace('T', ' ')} UTC${from}`;
}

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

async function inspectRelease(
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

function installation(
  { vault, application }: ReleaseContext,
  host: HostAddress,
  stack: string,
  settings: BackupSettings,
  forRestore: boolean,
) {
  const plan = { id: randomBytes(8).toString('hex'), server: serverOf(host), settings, approvedAt: now() };
  return {
    install: { plan, keysScript: keysScript(stack, plan.id) },
    script: installScript(stack, plan, forRestore),
    secrets: ['RESTIC_PASSWORD', ...Object.keys(bucketKey(vault, application.id, settings.destination))],
  };
}

function prepared(task: BackupTask, shown: Partial<CallPreview> & { intent: string }): PreparedTask {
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
