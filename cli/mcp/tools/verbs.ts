import { randomUUID } from 'node:crypto';
import verbs from 'virtual:verbs';
import { z } from 'zod';
import { tail } from '../../../controller/contract/text.ts';
import type { VerbDescription } from '../../../controller/contract/verbs.ts';
import type { Outcome } from '../../../controller/contract/wire.ts';
import { formatHandle, type Handle, parseUuid } from '../../client/address.ts';
import { findApplication } from '../../client/applications.ts';
import { aheadNotice } from '../../client/checkout.ts';
import { hasEndedOrWaits } from '../../client/follow.ts';
import { withWholeOutput } from '../../client/output.ts';
import { sendRequest } from '../../client/send.ts';
import { followWithProgress } from '../follow.ts';
import { untilAny } from '../signals.ts';
import { applicationField, type Tool, type ToolCall } from '../tool.ts';

/** Hosts give a call a minute, and most do not add to that for progress. */
const budgetMs = 55_000;
const outputCharacters = 12_000;

const argumentOf = (name: string) => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

export const verbTools: Tool[] = verbs.map((verb) => {
  const { onlyReads, destructive, inputs } = verb;
  const fields = inputs.map(({ name, schema, required }) => {
    const field = z
      .unknown()
      .refine((value) => value !== undefined, 'It is missing')
      .meta(schema);
    return [argumentOf(name), required ? field : field.optional()];
  });
  return {
    name: verb.tool,
    description: verb.description,
    // Strict, since a command that lost a mistyped field would do its default: deploy another commit, say.
    input: z.strictObject({
      application_id: applicationField,
      request_key: onlyReads ? z.string().optional() : z.string(),
      ...Object.fromEntries(fields),
    }),
    annotations: onlyReads
      ? { readOnlyHint: true }
      : { readOnlyHint: false, destructiveHint: destructive, idempotentHint: true },
    run: (given, call) => run(verb, given, call),
  };
});

async function run(verb: VerbDescription, given: Record<string, unknown>, call: ToolCall): Promise<object> {
  const { controller, signal: cancelled } = call;
  const deadline = performance.now() + budgetMs;
  const budget = AbortSignal.timeout(budgetMs);
  const requestKey = parseUuid(String(given.request_key ?? randomUUID()), 'request_key');
  const input = Object.fromEntries(verb.inputs.map(({ name }) => [name, given[argumentOf(name)] ?? undefined]));
  const { id: applicationId, mainChatId: chatId } = await findApplication(
    controller,
    String(given.application_id),
    cancelled,
  );
  const handle = { controller, applicationId, chatId, requestKey };

  const { accepted, failure } = await untilAny([cancelled, budget], (signal) =>
    sendRequest(handle, { command: verb.command, input }, { origin: 'mcp', retryPausesMs: [1_000], signal }),
  );
  if (failure)
    return {
      status: null,
      accepted,
      handle: formatHandle(handle),
      error: { code: failure.code, message: failure.message },
    };

  const timeoutSeconds = Math.max(deadline - performance.now(), 1) / 1_000;
  const isEnough = (outcome: Outcome) => hasEndedOrWaits(outcome) || outcome.attention !== null;
  // A script that pipes in its call has hung up before the answer, and still wants it.
  const options = { timeoutSeconds, isEnough, accepted: true, stoppedBy: [cancelled] };
  const { outcome, timedOut, error } = await followWithProgress(handle, options, call);
  const known = { accepted, handle: formatHandle(handle), ...(timedOut && { timedOut }) };
  if (error || !outcome) return { status: null, lastKnownStatus: outcome?.status, ...known, error };
  return { ...(await describeOutcome(verb, handle, outcome, call)), ...known };
}

/** Only what is there: an agent pays for each character. */
async function describeOutcome(
  verb: VerbDescription,
  handle: Handle,
  outcome: Outcome,
  { uiUrl, signal }: ToolCall,
): Promise<object> {
  const { status, result, answer, failure, attention, behind, guard, wentLive } = outcome;
  const excerpt = outcome.evidence.at(-1);
  const made = excerpt && verb.gives === 'output' ? await withWholeOutput(handle, excerpt, signal) : excerpt;
  const resultSaysAll = verb.gives === 'result' && status === 'completed';
  const isQuiet = resultSaysAll || (verb.printsLog && status === 'completed');
  const output = !made || isQuiet || made.output === made.summary ? '' : made.output;
  return {
    status,
    result,
    notice: await aheadNotice(outcome),
    answer: resultSaysAll ? undefined : (answer ?? undefined),
    failure: failure ?? undefined,
    attention: attention ? { ...attention, page: uiUrl + attention.page } : undefined,
    behind,
    // Until there is a verdict, the answer says enough.
    guard: guard?.status === 'watching' ? undefined : guard,
    wentLive,
    ...(output && { output: tail(output, outputCharacters) }),
    ...(output && (made?.outputTruncated || output.length > outputCharacters) && { outputTruncated: true }),
    executionId: made?.executionId,
  };
}
