import { z } from 'zod';
import { backupSettings } from '../../contract/backups.ts';
import { limits } from '../../contract/limits.ts';
import { removeJob } from '../../hosts/job.ts';
import type { Runner } from '../../operator/command.ts';
import { type CallEnd, gatedCommand, openCommand } from '../../operator/command.ts';
import { asksUnlessBypass, neverAsks } from '../../operator/gate.ts';
import { describeJobEnd } from '../../operator/job-result.ts';
import { cleanUpDeployment, watchInterruptedDeployment } from '../releases/run/aftermath.ts';
import { prepareRestore, restoreWarning } from './restore.ts';
import { jobOf, runTask, type TaskEnd, wasCutOff } from './run-task.ts';
import { type BackupTask, prepareAcceptance, prepareInstall, prepareRemoval, prepareRun } from './tasks.ts';
import { backupsView } from './view.ts';

const usage =
  'Send /backup alone, /backup drill, /backup accept, /backup off, or a plan, as in: /backup plan /mnt/backups';

/** The rest of a command whose call is a backup task. Even one that never asks is sealed, to be collected after a crash. */
const asTask: Runner<BackupTask> = {
  run: async (task, context) => callEnd(await runTask(task, context, false)),
  resume: async (task, context) => callEnd(await runTask(task, context, true)),
  async whileInterrupted(task, context) {
    if (task.deployment) await watchInterruptedDeployment(task.deployment, context);
  },
  async cleanUp(task, context) {
    if (task.deployment) await cleanUpDeployment(task.deployment, context);
    await removeJob(jobOf(task, context), context.quit);
  },
};

const backupStatus = openCommand({
  name: 'backup_status',
  description:
    'What holds this application’s data, its backup plan, its backups, and how its last backups and drills ended.',
  onlyReads: true,
  input: z.object({}),
  intent: () => 'Read the state of the backups',
  async run(_input, context) {
    const { seen, ...view } = await backupsView(context, context.application, context.quit);
    const recent = seen && {
      ...seen,
      holdings: undefined,
      copies: seen.copies.slice(0, 20),
      runs: seen.runs.slice(0, 5),
    };
    return {
      status: 'succeeded',
      summary: view.standing?.text ?? 'There is no backup plan.',
      output: JSON.stringify({ ...view, ...recent }),
    };
  },
});

export const planBackups = gatedCommand({
  name: 'plan_backups',
  description:
    'Propose a backup plan, or replace it. Once the owner approves, the server backs up every volume, bind mount and database by itself, and the first backup is restored to check it. The owner enters a bucket’s key on the Backups screen; never ask for it as a secret.',
  rules: asksUnlessBypass('Under this plan, backups and drills run without asking again.'),
  slash: {
    words: '/backup plan',
    help: 'Set backups up, with a destination',
    parse: (rest) => (rest ? readPlanWords(rest.split(/\s+/)) : undefined),
    usage,
    argument: ({ destination }) => destination,
  },
  input: backupSettings,
  prepare: (settings, context) => prepareInstall(context, settings),
  ...asTask,
});

const backUp = gatedCommand({
  name: 'back_up',
  description: 'Take a backup now, under the backup plan.',
  offered: 'with-server',
  rules: neverAsks,
  slash: {
    words: '/backup',
    help: 'Back up now, or add drill to prove the newest backup',
    usage,
  },
  input: z.object({}),
  prepare: (_input, context) => prepareRun(context, 'backup'),
  ...asTask,
});

const drillBackup = gatedCommand({
  name: 'drill_backup',
  description:
    'Restore the newest backup into a scratch stack with no network, check it, and remove it. The real data is not touched.',
  rules: neverAsks,
  slash: {
    words: '/backup drill',
    help: 'Restore the newest backup into a scratch stack, and check it',
    usage,
  },
  input: z.object({}),
  prepare: (_input, context) => prepareRun(context, 'drill'),
  ...asTask,
});

const acceptLoss = gatedCommand({
  name: 'accept_backup',
  description:
    'Accept that the data which the newest backup has lost was meant to go, and take a backup. Only when the owner says so.',
  rules: asksUnlessBypass('The last backup that has the lost data would no longer be kept.'),
  slash: {
    words: '/backup accept',
    help: 'Accept that what the newest backup has lost was meant to go',
    usage,
  },
  input: z.object({}),
  prepare: (_input, context) => prepareAcceptance(context),
  ...asTask,
});

const restoreBackup = gatedCommand({
  name: 'restore',
  description:
    'Replace the application’s data with a backup, and keep what it replaces as a safety backup. On a new server it deploys first. If it fails, the present data stays.',
  rules: asksUnlessBypass(restoreWarning),
  disrupts: true,
  releases: true,
  printsProgress: true,
  slash: {
    words: '/restore',
    help: 'Replace the data with a backup that you name, or the latest',
    parse: (copy) => (copy ? { copy } : undefined),
    usage: 'Write a backup’s id after /restore, as the Backups screen lists it, or: /restore latest',
    argument: ({ copy }) => copy,
  },
  input: z.object({
    copy: z
      .string()
      .trim()
      .toLowerCase()
      .regex(/^(latest|[\da-f]{8,64})$/, 'Name a backup by its id, as the Backups screen lists it, or write "latest".')
      .describe('Its id, or "latest".'),
  }),
  prepare: ({ copy }, context) => prepareRestore(context, copy),
  ...asTask,
});

const stopBackups = gatedCommand({
  name: 'stop_backups',
  description: 'Remove the backup plan from the server. The backups stay.',
  rules: asksUnlessBypass('The application’s data would no longer be backed up.'),
  slash: {
    words: '/backup off',
    help: 'Stop taking backups',
    usage,
  },
  input: z.object({}),
  prepare: (_input, context) => prepareRemoval(context),
  ...asTask,
});

export const commands = [backupStatus, planBackups, backUp, drillBackup, acceptLoss, restoreBackup, stopBackups];

/** The settings in the words after `/backup plan`, still to be parsed. */
function readPlanWords([place, ...words]: string[]): Record<string, unknown> {
  const pairs = words.map((word) => word.split(/=(.*)/s, 2) as [string, string?]);
  const read = (text = '') => (/^(\d+|true|false)$/.test(text) ? JSON.parse(text.replace(/^0+(?=\d)/, '')) : text);
  const unescaped = (text = '') => new URLSearchParams(`_=${text.replace(/[+&]/g, encodeURIComponent)}`).get('_');
  const repeated = (wanted: string) => pairs.filter(([name]) => name === wanted).map(([, text]) => unescaped(text));
  return {
    ...Object.fromEntries(pairs.map(([name, value]) => [name, read(value)])),
    destination: place,
    exclude: repeated('exclude'),
    stop: repeated('stop'),
    dump: repeated('dump'),
  };
}

function callEnd(end: TaskEnd): CallEnd {
  if ('deployment' in end) {
    const { result, summary } = end.deployment;
    return {
      status: result === 'failed' ? 'failed' : 'interrupted',
      summary: `Nothing was restored. ${summary}`,
      needsCleanUp: true,
    };
  }
  if ('restore' in end) {
    const { ok, text } = end.restore;
    return {
      status: ok ? 'succeeded' : 'failed',
      summary: ok ? text : `The restore failed. ${text}`,
      needsCleanUp: true,
    };
  }
  const { job, said } = end;
  const result = { ...describeJobEnd(job, limits.longestTimeoutSeconds), needsCleanUp: true };
  // Any other code is not the program's own, so what it said is not the whole story.
  if (job.kind === 'exited' && job.exitCode <= 1 && said) return { ...result, summary: said };
  if (!wasCutOff(job)) return { ...result, summary: `${result.summary} ${said}`.trim() };
  const after = 'The server finishes or clears up by itself, and the Backups screen says how it ended.';
  return { ...result, status: 'interrupted', summary: `${result.summary} ${after}` };
}
