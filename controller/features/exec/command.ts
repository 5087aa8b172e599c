import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { serviceName } from '../../contract/logs.ts';
import type { Risk } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { splitFirstWord } from '../../contract/text.ts';
import { duration } from '../../contract/time.ts';
import { HostFailure } from '../../hosts/host.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { writeFlags } from '../../operator/arguments.ts';
import { type CallContext, type CallEnd, gatedCommand } from '../../operator/command.ts';
import { ask, intent } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { asJob } from '../../operator/job-command.ts';
import { commandRisks, scriptOnlyReads } from '../../operator/risks.ts';
import { execGraceSeconds, execScript, requireShell, type ServicePlace } from '../../runtime/compose/exec.ts';
import {
  type BackupFirstPlan,
  backedUp,
  backupFirst,
  howToUndo,
  prepareBackupFirst,
} from '../backups/before-commands.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { requireRunning } from '../releases/running.ts';
import { findPlace } from './place.ts';

type ExecPlan = BackupFirstPlan & ServicePlace;

/** The exit code is null if the command did not run to its end. */
const execResult = backedUp.partial().extend({ service: z.string(), exitCode: z.int().nullable() });
const job = backupFirst(asJob);

export const execInService = gatedCommand({
  name: 'exec_in_service',
  inPreviews: true,
  description: 'Run a shell command in a running container of the release, with its environment. It has no input.',
  offered: 'with-server',
  rules: asksWithCause,
  callOnlyReads: scriptOnlyReads,
  canBeAllowed: true,
  slash: {
    words: '/exec',
    help: 'Run a command in the web service’s container, or in another’s',
    parse: readExec,
    usage:
      'Write /exec [--service SERVICE] [--server SERVER] [--timeout SECONDS] [--no-backup] COMMAND, as in: /exec --service db pg_isready',
    argument: ({ service, server, timeoutSeconds, withoutBackup, command }) =>
      [
        ...writeFlags({ service, server, timeout: timeoutSeconds }),
        ...(withoutBackup ? ['--no-backup'] : []),
        command,
      ].join(' '),
    rules: asksUnlessBypass('It was sent with /exec, so no model has judged it.'),
  },
  verb: {
    name: 'exec',
    tool: 'hallvi_exec_in_service',
    description: 'Run a shell command in a running container. Gives its output and exit code.',
    inputs: { command: '', service: 'Default: the web service' },
    positional: ['command'],
    gives: 'output',
  },
  input: z.object({
    command: z
      .string()
      .max(limits.execCommandCharacters)
      .refine((text) => text.trim() !== '', 'It is empty')
      .refine((text) => !text.includes('\0'), 'It holds a NUL character'),
    service: serviceName.optional().describe('Default: the web service.'),
    server: z.string().trim().min(1).max(300).optional(),
    intent: intent.optional(),
    timeoutSeconds: z.int().min(1).max(limits.longestTimeoutSeconds).optional(),
    withoutBackup: z.boolean().optional().describe('Only after its backup has failed.'),
    ask,
  }),
  result: execResult,
  afterword: howToUndo,

  async prepare({ command, timeoutSeconds = limits.defaultTimeoutSeconds, ...input }, context) {
    refuseWhileStopped(context.store, context.application.id, 'A command in a container needs');
    const { release, observed } = requireRunning(context.store, context.application);
    const { service = release.recipe.service } = input;
    const services = observed.services.map(({ name }) => name);
    if (!services.includes(service))
      throw new Refusal(404, `There is no service "${service}". It has ${services.join(', ')}.`);

    const { host, name, ...place } = await findPlace(context, service, input.server);
    const first = prepareBackupFirst(context, command, input.withoutBackup ?? false);
    const risks: Risk[] = [...first.risks, ...commandRisks(command)];
    if (release.recipe.privileged.includes(service))
      risks.push({ kind: 'root', text: `The container of ${service} can control the server.` });
    if (host.kind === 'local') risks.push({ kind: 'unconfined', text: 'Runs in a container on this computer.' });
    const details = [{ label: 'Time limit', value: duration(timeoutSeconds * 1_000) }, ...first.details];
    const plan: ExecPlan = {
      host,
      ...place,
      command: execScript(place, command),
      secrets: [],
      timeoutSeconds,
      graceSeconds: execGraceSeconds,
      asRoot: false,
      backup: first.backup,
    };
    const { intent = `Run a command in ${service}${name ? ` on ${name}` : ''}` } = input;
    return {
      plan,
      ask: input.ask,
      preview: { intent, target: `${hostLabel(host)}, in ${service}`, command, details, secrets: [], risks },
    };
  },

  run: async (plan, context) => withResult(plan, (await cannotRun(plan, context)) ?? (await job.run(plan, context))),
  resume: async (plan, context) => withResult(plan, await job.resume(plan, context)),
  cleanUp: (plan, context) => job.cleanUp(plan, context),
});

/** Flags come first, and the rest is the command as it was written. */
function readExec(text: string): object | undefined {
  const input: Record<string, unknown> = {};
  let command = text;
  while (command.startsWith('-')) {
    const [flag, rest] = splitFirstWord(command.replace(/^(--\w+)=/, '$1 '));
    const [value, afterValue] = splitFirstWord(rest);
    command = flag === '--' || flag === '--no-backup' ? rest : afterValue;
    if (flag === '--') break;
    if (flag === '--no-backup') input.withoutBackup = true;
    else if (flag === '--service' || flag === '-s') input.service = value;
    else if (flag === '--server') input.server = value;
    else if (flag === '--timeout' && /^\d+$/.test(value)) input.timeoutSeconds = Number(value);
    else return undefined;
  }
  return command ? { ...input, command } : undefined;
}

/** Asked before the backup and the job, so that Docker's exit code never passes for the command's. */
async function cannotRun(plan: ExecPlan, { hosts, stop, quit }: CallContext): Promise<CallEnd | undefined> {
  try {
    await requireShell(hosts.open(plan.host), plan, AbortSignal.any([stop, quit]));
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof HostFailure)) throw error;
    return { status: 'failed', summary: `The command did not run. ${error.message}` };
  }
}

function withResult(
  { service }: ExecPlan,
  end: CallEnd<z.output<typeof backedUp>>,
): CallEnd<z.output<typeof execResult>> {
  return { ...end, result: { service, exitCode: end.exitCode ?? null, ...end.result }, ownFields: ['service'] };
}
