/** The life of one call, whoever makes it: parse, prepare, gate, run, redact, record. */

import { parseInput } from '../contract/inputs.ts';
import { limits } from '../contract/limits.ts';
import { messageOf, Question, Refusal } from '../contract/refusal.ts';
import { head } from '../contract/text.ts';
import { HostFailure } from '../hosts/host.ts';
import { LostContact } from '../hosts/job.ts';
import type { Output } from '../hosts/job-output.ts';
import { LostReply } from '../providers/api.ts';
import { getApplication } from '../store/applications.ts';
import { getConversation } from '../store/conversations.ts';
import { spendingOf } from '../store/costs.ts';
import {
  addExecution,
  countExecutionsOfOperation,
  deleteSealedCall,
  type Execution,
  executionAt,
  explainPause,
  finishExecution,
  type NewExecution,
} from '../store/executions.ts';
import { identityOf, isAllowed } from './allowed-commands.ts';
import { untilDecided } from './approvals.ts';
import type { Run } from './command.ts';
import {
  type CallContext,
  type CallEnd,
  type Command,
  type CommandContext,
  findCommand,
  type GatedCommand,
  isGated,
  mayCall,
  mayCallInPreview,
  type PreparedCall,
} from './command.ts';
import { logCall, logResult } from './events.ts';
import { reasonToWait, releasesAlwaysAsk } from './gate.ts';
import { refuseIfOutdated } from './overtaken.ts';
import { followProgress, storeOutput } from './progress.ts';
import { sealCall, unsealCall } from './sealed-call.ts';

export interface Call {
  /** The model's id for the call; null for a direct request. */
  toolCallId: string | null;
  name: string;
  input: unknown;
}

const mostCallsFirst = 3;

/**
 * Makes a call and resolves with its finished record. It rejects, leaving the call open for Continue, only when
 * Hallvi quits, cannot write to its store, or loses contact with a job.
 */
export async function makeCall(run: Run, command: Command, call: Call): Promise<Execution> {
  if (!mayCall(getConversation(run.store, run.operation), command))
    return refuseCall(run, call, 'A side conversation can only read. Ask for this in the main conversation.');
  const { parentId } = getApplication(run.store, run.operation.applicationId);
  if (parentId && !mayCallInPreview(command)) {
    const { name } = getApplication(run.store, parentId);
    return refuseCall(run, call, `A preview cannot do that. To update or end it, send /preview to ${name}.`);
  }
  let input: unknown;
  let prepared: PreparedCall | undefined;
  try {
    input = parseInput(command.input, call.input);
    if (isGated(command) && !command.quotesOutput && call.toolCallId !== null) refusePlaceholders(input);
    if (isGated(command)) prepared = await command.prepare(input, commandContext(run));
  } catch (error) {
    // The owner knows a field by its label, and Pi by its name.
    const labelled = call.toolCallId === null && error instanceof Refusal && error.details.forOwner;
    return refuseCall(run, call, labelled || explain(run, error), keptOf(error));
  }

  if (!isGated(command)) {
    const execution = record(run, call, { intent: command.intent(input) });
    return perform(run, execution, async (context) => command.run(input, context));
  }
  const { preview, ask, insists, first, cost } = prepared as PreparedCall;
  if (first) return makeCallAfter(run, first, command, call);
  const spending = spendingOf(run.store, run.operation.applicationId);
  const { id, permissionMode: mode, releasesAsk } = getApplication(run.store, run.operation.applicationId);
  const rules = (call.toolCallId === null && command.slash?.rules) || command.rules;
  const reason =
    insists ??
    reasonToWait({ rules, mode, risks: preview.risks, ask, cost, spending }) ??
    (command.releases && releasesAsk ? releasesAlwaysAsk : null);
  const identity = command.canBeAllowed && identityOf(command.name, input, preview);
  const allowed = reason !== null && identity !== undefined && isAllowed(run, id, identity);
  const execution = record(
    run,
    call,
    {
      gated: true,
      intent: preview.intent,
      target: preview.target,
      waitReason: allowed ? null : reason,
      sealed: sealCall(run, { ...(prepared as PreparedCall), identity, input }),
    },
    allowed,
  );
  return passGate(run, command, execution);
}

async function makeCallAfter(
  run: Run,
  first: NonNullable<PreparedCall['first']>,
  command: Command,
  call: Call,
): Promise<Execution> {
  const { command: name, input } = first;
  if (call.toolCallId !== null)
    return refuseCall(
      run,
      call,
      `Call ${name} first, with ${JSON.stringify(input)}. Once that has succeeded, call this again.`,
    );
  if (countExecutionsOfOperation(run.store, run.operation.seq) >= mostCallsFirst)
    return refuseCall(run, call, `What it names changed each time while ${name} ran. Name a commit.`);
  const made = await makeCall(run, findCommand(run, name) as Command, { toolCallId: null, name, input });
  return made.status === 'succeeded' && !run.stop.aborted ? makeCall(run, command, call) : made;
}

/** Takes up a call that a crash or a quit left open. One that was waiting asks again; one that had started is never repeated. */
export async function resumeCall(run: Run, command: Command | undefined, execution: Execution): Promise<Execution> {
  const gated = command && isGated(command) ? command : undefined;
  try {
    unsealCall(run, execution);
  } catch (error) {
    return finish(run, execution, { status: 'interrupted', summary: explain(run, error) });
  }
  if (gated && execution.status === 'awaiting-approval') return passGate(run, gated, execution);
  if (execution.summary) explainPause(run.store, execution, null);
  return perform(run, execution, async (context) => {
    if (gated?.resume) return gated.resume(unsealCall(run, execution)?.plan, context);
    return {
      status: 'interrupted',
      summary:
        'Hallvi was interrupted during this call, so its result is unknown. It was not repeated. Check its effect before trying again.',
    };
  });
}

/** Records a call that could not be made. */
export function refuseCall(run: Run, call: Call, problem: string, kept?: Kept): Execution {
  const typed = call.toolCallId === null && findCommand(run, call.name)?.slash?.words;
  return run.store.write(() => {
    const execution = record(run, call, { intent: typed || `Call ${call.name}` });
    return finish(run, execution, { status: 'failed', summary: `Nothing ran. ${problem}`, ...kept });
  });
}

async function passGate(run: Run, command: GatedCommand, asked: Execution): Promise<Execution> {
  const execution = await untilDecided(run, asked);
  run.quit.throwIfAborted();
  if (execution.status === 'declined') return execution;
  if (run.stop.aborted)
    return finish(run, execution, {
      status: 'interrupted',
      summary: 'The owner pressed Stop, so this call did not run.',
    });
  return perform(run, execution, async (context) => {
    const call = unsealCall(run, execution);
    if (call && execution.decidedAt) await refuseIfOutdated(command, call, context);
    return command.run(call?.plan, context);
  });
}

async function perform(
  run: Run,
  execution: Execution,
  work: (context: CallContext) => Promise<CallEnd<unknown>>,
): Promise<Execution> {
  const progress = followProgress(run, execution);
  const end = await work({ ...commandContext(run), executionId: execution.id, ...progress.listeners })
    .finally(progress.stop)
    .catch((error): CallEnd<unknown> => {
      const inDoubt = run.stop.aborted || error instanceof LostReply;
      if (!(error instanceof LostContact))
        return { status: inDoubt ? 'interrupted' : 'failed', summary: explain(run, error), ...keptOf(error) };
      const summary = `Hallvi lost contact with this command, which may still be running. Continue collects its result. ${error.message}`;
      explainPause(run.store, execution, run.vault.redact(summary));
      throw error;
    });
  const output = end.output !== undefined ? { text: end.output, cut: false } : progress.lastOutput();
  return finish(run, execution, { ...end, finishedAt: progress.jobEndedAt() }, output);
}

function finish(
  run: Run,
  execution: Execution,
  end: CallEnd<unknown> & { finishedAt?: string },
  output?: Output,
): Execution {
  const { store, vault } = run;
  const summary = head(
    vault.redact(end.summary),
    end.status === 'succeeded' ? limits.answerCharacters : limits.failureCharacters,
  );
  return store.write(() => {
    if (output) storeOutput(run, execution, output);
    finishExecution(store, execution, {
      status: end.status,
      exitCode: end.exitCode ?? null,
      summary,
      finishedAt: end.finishedAt,
      result: end.result && vault.redactJson(end.result, end.ownFields),
    });
    if (!end.needsCleanUp) deleteSealedCall(store, execution);
    const finished = executionAt(store, execution.seq);
    logResult(store, finished);
    return finished;
  });
}

function record(
  run: Run,
  call: Call,
  fields: Pick<NewExecution, 'intent'> & Partial<NewExecution>,
  allowed = false,
): Execution {
  const { store, vault, operation } = run;
  const redacted: NewExecution = {
    gated: false,
    target: null,
    sealed: null,
    ...fields,
    // Hallvi finds a call again by these two, so they are never redacted.
    tool: head(call.name, 200),
    toolCallId: call.toolCallId,
    intent: vault.redact(fields.intent),
    waitReason: fields.waitReason ? vault.redact(fields.waitReason) : null,
    input: JSON.stringify(vault.redactJson(call.input ?? {})),
    mode: getApplication(store, operation.applicationId).permissionMode,
  };
  return store.write(() => {
    const execution = addExecution(store, operation, redacted);
    logCall(run, operation, execution, allowed);
    return execution;
  });
}

/** A model that reads a file and writes it back would replace each real password with the mark that hid it. */
function refusePlaceholders(input: unknown): void {
  if (!JSON.stringify({ ...(input as object), intent: '', ask: '' }).includes('[redacted')) return;
  throw new Refusal(
    400,
    'The input holds "[redacted", which marks text that Hallvi hid and is not the real value. Edit the file in place, leaving that value alone, or name a stored secret in "secrets".',
  );
}

function commandContext(run: Run): CommandContext {
  return { ...run, application: getApplication(run.store, run.operation.applicationId) };
}

type Kept = Pick<CallEnd<unknown>, 'result' | 'ownFields'>;

/** A question's choices hold names and no values, and are saved as they are once the owner picks one. */
const keptOf = (error: unknown): Kept =>
  error instanceof Question ? { result: { choices: error.choices }, ownFields: ['choices'] } : {};

function explain(run: Run, error: unknown): string {
  run.quit.throwIfAborted();
  if (error instanceof Refusal || error instanceof HostFailure) return error.message;
  if (run.stop.aborted) return 'The owner pressed Stop.';
  run.log('A command failed unexpectedly', error);
  return `Hallvi hit a fault of its own: ${messageOf(error)}`;
}
