/** Works out what a restore will run, and what the owner reads of it. Nothing here changes a server. */

import { type Backup, latestBackup, type ObservedBackups } from '../../contract/backups.ts';
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { dateAndTime } from '../../contract/time.ts';
import {
  createContainersScript,
  removalScript,
  repositoryOf,
  runScript,
} from '../../runtime/compose/backups/scripts.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { previewOf } from '../releases/approval/preview.ts';
import type { ReleaseContext } from '../releases/context.ts';
import { planDeploy } from '../releases/plan.ts';
import { usesDocker } from '../resident/job.ts';
import { inspectBackups } from './inspect.ts';
import { readBackups } from './queries.ts';
import { isOnServer } from './status.ts';
import { inspectRelease, installation, noPlan, note, type PreparedTask, prepared } from './tasks.ts';

export const restoreWarning = `All that was written since the backup is replaced. The safety backup keeps it for ${limits.safetyBackupDays} days.`;

export async function prepareRestore(context: ReleaseContext, wanted: string): Promise<PreparedTask> {
  const { store, application } = context;
  const { host, stack, observed } = await inspectRelease(context);
  // After a teardown there is no release, so one is deployed first.
  if (observed.currentId) refuseWhileStopped(store, application.id, 'A restore needs');
  await inspectBackups(context, application, context.quit);
  const { plan: inForce, stopped, seen } = readBackups(store, application.id);
  const plan = inForce ?? stopped;
  if (!plan) throw new Refusal(409, seen?.copies.length ? destinationUnknown : noPlan);

  // Only a server that has been taking the backups can say which is the newest.
  const knowsBackups = Boolean(inForce && isOnServer(plan, application) && seen?.scheduled && !seen.awaitsRestore);
  const backup = choose(seen?.copies ?? [], wanted, knowsBackups);
  const exact = knowsBackups && backup ? backup.id : wanted;
  const deployment = observed.currentId ? undefined : await planDeploy(context, backup?.commit ?? undefined);
  const first = deployment && previewOf(deployment);
  const missing = observed.services
    .filter(({ role, state }) => role !== 'job' && state === 'missing')
    .map(({ name }) => name);
  // Installing it afresh is also what lets the approval list every command.
  const { install, script, secrets } = installation(
    context,
    host,
    stack,
    plan.settings,
    inForce ? 'restore' : 'restore-only',
  );
  const job = [
    script,
    ...(missing.length > 0 ? [createContainersScript(stack, missing)] : []),
    // The plan is there only for as long as it may have to put the old data back.
    ...(inForce ? [] : [`remove_plan() (\n${removalScript(stack)}\n)\ntrap 'remove_plan >/dev/null' EXIT`]),
    runScript(stack, `restore ${exact}${inForce ? '' : ' only'}`),
  ].join('\n');

  return prepared(
    { host, deployment, install, job, restoresAfter: seen?.runs[0]?.at ?? '' },
    {
      intent: `Replace the application’s data with ${exact === 'latest' ? 'the newest backup' : `the backup ${exact}`}`,
      steps: [
        ...(first ? [`${first.intent}, since this server runs none`] : []),
        ...(missing.length > 0 ? [`Make the containers of ${missing.join(' and ')} again, without starting them`] : []),
        'Read the backup, load its databases in scratch containers, and check them',
        'Hold visitors in the proxy, stop the application, and set its present data aside',
        'Replace the data, and start the application. If it is not healthy, put the present data back',
        'Upload the data that was replaced, as a safety backup',
        ...(inForce ? [] : ['Leave the backups off']),
        ...(inForce && !knowsBackups ? ['Take the backups over, so that any other server takes no more backups'] : []),
      ],
      details: [
        { label: exact === 'latest' ? 'Newest backup known' : 'Backup', value: describeBackup(backup) },
        { label: 'Repository', value: repositoryOf(plan.settings, stack) },
        ...(first?.details ?? []),
      ],
      secrets: [...secrets, ...(first?.secrets ?? [])],
      risks: [
        { kind: 'destroys-data', text: restoreWarning },
        ...(backup && seen ? warningsAbout(backup, seen).map(note) : []),
        note('The application is stopped while its data is replaced.'),
        ...(knowsBackups ? [] : [usesDocker]),
        ...(first?.risks.filter(({ kind }) => kind !== 'unconfined') ?? []),
      ],
    },
  );
}

const destinationUnknown =
  'Backups are off, and Hallvi does not know where these are. Set backups up with the same destination, then restore one by its id.';

/** Without `knowsBackups`, the server searches the repository for a backup that Hallvi has not listed. */
function choose(backups: Backup[], wanted: string, knowsBackups: boolean): Backup | undefined {
  const backup = wanted === 'latest' ? latestBackup(backups) : backups.find(({ id }) => wanted.startsWith(id));
  if (!backup && knowsBackups) throw new Refusal(404, `There is no backup "${wanted}". The Backups screen lists them.`);
  if (wanted === 'latest' && backup?.lost)
    throw new Refusal(
      409,
      `The newest backup, ${backup.id}, has lost ${backup.lost.what}. Send /restore ${backup.lost.full} for the last full backup, or /restore ${backup.id} for the newest as it is.`,
    );
  return backup;
}

function warningsAbout({ id, lost, unusable }: Backup, { runs }: ObservedBackups): string[] {
  const drill = runs.find(({ kind, copy }) => kind === 'drill' && copy === id);
  return [
    ...(lost ? [`This backup has lost ${lost.what}. The last full one is ${lost.full}.`] : []),
    ...(unusable ? [`This backup was ${unusable.toLowerCase()}.`] : []),
    ...(drill && !drill.ok ? ['This backup failed its drill.'] : []),
  ];
}

export function describeBackup(backup: Backup | undefined): string {
  if (!backup) return 'Hallvi has not seen it. It is looked for in the repository';
  const from = backup.commit ? `, from release ${backup.release} (${backup.commit.slice(0, 7)})` : '';
  return `${backup.id}, taken ${dateAndTime(backup.at)}${from}`;
}
