import { limits } from '../../contract/limits.ts';
import { type Reply, replyText } from '../../contract/reply.ts';
import { ModelFailure, type Turn } from '../../providers/model/model.ts';
import { getApplication } from '../../store/applications.ts';
import { getConversation, saveContextTokens } from '../../store/conversations.ts';
import { addUsage, type Ending } from '../../store/operations.ts';
import { queuedRequests, takeRequests } from '../../store/requests.ts';
import { addStep, stepsOfOperation } from '../../store/steps.ts';
import { makeCall, refuseCall } from '../calls.ts';
import type { Run } from '../command.ts';
import { findCommand, mayCall, onlyReads } from '../command.ts';
import { isDirect } from '../direct-requests.ts';
import { throttle } from '../throttle.ts';
import { buildContext } from './context.ts';
import { systemPrompt } from './prompt.ts';
import { redactReply } from './redaction.ts';
import { toolboxOf, toTool } from './tools.ts';

const draftIntervalMs = 60;

/** Lets Pi take turns until it answers. Resolves with nothing when the run is stopped or Hallvi quits. */
export async function runPi(run: Run, onDraft: (text: string) => void): Promise<Ending | undefined> {
  const signal = AbortSignal.any([run.stop, run.quit]);
  const failed = (failure: string): Ending => ({ status: 'failed', answer: lastWords(run), failure });
  let overflowed = false;

  for (let turns = 0; !signal.aborted; turns++) {
    takeSteers(run);
    const final = finalReply(run);
    if (final?.cutShort)
      return failed(
        'The model reached its output limit before it finished. Its answer is incomplete. Send a narrower request.',
      );
    if (final) {
      const answer = lastWords(run);
      return answer
        ? { status: 'completed', answer }
        : failed('The model replied with nothing. Send a new request, or try another model.');
    }
    if (turns === limits.turnsPerOperation) {
      return failed(
        `Pi took ${turns} turns without finishing, so Hallvi ended the operation. Read the evidence, then send a narrower request.`,
      );
    }
    try {
      await takeTurn(run, signal, overflowed, onDraft);
      overflowed = false;
    } catch (error) {
      if (signal.aborted && error === signal.reason) break;
      if (!(error instanceof ModelFailure)) throw error;
      if (error.kind !== 'overflow' || overflowed) return failed(error.message);
      overflowed = true;
    }
  }
  return undefined;
}

/** Pi's last reply in this operation that had any text. */
export function lastWords({ store, operation }: Run): string | null {
  const replies = stepsOfOperation(store, operation.seq, 50).flatMap((step) =>
    step.kind === 'reply' ? [replyText(step.reply)] : [],
  );
  return replies.findLast(Boolean) ?? null;
}

async function takeTurn(
  run: Run,
  signal: AbortSignal,
  overflowed: boolean,
  onDraft: (text: string) => void,
): Promise<void> {
  const { store, vault, operation } = run;
  const model = await run.model.open();
  const conversation = getConversation(store, operation);
  const application = getApplication(store, operation.applicationId);
  const system = vault.redact(systemPrompt(application, conversation));
  const toolbox = toolboxOf(run.commands, application, conversation);
  const messages = await buildContext(run, model, signal, { system, toolbox, overflowed });

  const draft = throttle<string>(draftIntervalMs, (text) => onDraft(vault.redact(text, { unfinished: true })));
  const clearDraft = () => {
    draft.cancel();
    onDraft('');
  };
  // The calls of one reply were planned together, so after one has gone wrong the rest are refused.
  let earlierFailure: string | undefined;
  const turn: Turn = {
    system,
    messages,
    tools: toolbox.offered,
    callable: toolbox.commands.map(toTool),
    sessionId: operation.chatId,
    signal,
    onText: draft.offer,
    onReply(reply, usage) {
      store.write(() => {
        addStep(store, operation, { kind: 'reply', operationSeq: operation.seq, reply: redactReply(vault, reply) });
        addUsage(store, operation, usage);
        saveContextTokens(store, operation, usage.inputTokens + usage.outputTokens);
      });
      clearDraft();
    },
    async onCall({ id, name, input }, problem) {
      const command = findCommand(toolbox, name) ?? findCommand(run, name);
      const call = { toolCallId: id, name, input };
      if (earlierFailure)
        return void refuseCall(run, call, `An earlier call of the same reply ${earlierFailure}. Read that first.`);
      // A command that was withheld is refused by `makeCall`, which says why.
      const { status } =
        !command || (problem && mayCall(conversation, command))
          ? refuseCall(run, call, `The model's call was malformed. ${problem}`)
          : await makeCall(run, command, call);
      if (status === 'declined') earlierFailure = 'was declined';
      else if (status === 'interrupted') earlierFailure = 'has an unknown result';
      else if (status === 'failed' && !(command && onlyReads(command, input))) earlierFailure = 'failed';
    },
  };
  await model.takeTurn(turn).finally(clearDraft);
}

/** A steer joins the operation under way, between two turns. A built-in command never does. */
function takeSteers(run: Run): void {
  const { store, operation } = run;
  const steers = queuedRequests(store, operation).filter(
    (request) => request.delivery === 'steer' && !isDirect(run, request),
  );
  if (steers.length > 0) takeRequests(store, operation, operation.seq, steers);
}

/** The operation's last step, if that is a reply that calls nothing. */
function finalReply({ store, operation }: Run): Reply | undefined {
  const [last] = stepsOfOperation(store, operation.seq, 1);
  return last?.kind === 'reply' && !last.reply.parts.some((part) => part.type === 'call') ? last.reply : undefined;
}
