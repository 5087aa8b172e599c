/** Keeps what Pi is sent inside the model's context, by summarising the older part of a conversation. */
import { replyText } from '../../contract/reply.ts';
import { head, tail } from '../../contract/text.ts';
import type { Model, ModelMessage } from '../../providers/model/model.ts';
import { readMemory, saveSummary } from '../../store/conversations.ts';
import { addUsage } from '../../store/operations.ts';
import { requestsOfOperation } from '../../store/requests.ts';
import { latestSteps } from '../../store/steps.ts';
import type { Run } from '../command.ts';
import { type Exchange, exchangesOf } from './history.ts';
import { summaryPrompt } from './prompt.ts';
import { redactMessage } from './redaction.ts';

/** Low on purpose: logs, paths and hashes take more tokens than prose does. */
const charactersPerToken = 3;
const compactAt = 2 / 3;
const leastRoom = 4_000;
const keptShare = 0.2;
/** Bounds each turn's reads. Built-in commands can pile up more than this, and the oldest of those are left out. */
const stepsRead = 400;

export interface ContextNeeds {
  /** The size of the prompt and the tools' declarations. */
  fixedCharacters: number;
  /** The model has said that the context is too long, whatever our estimate was. */
  overflowed: boolean;
}

/** The messages for Pi's next turn, redacted once more in case a secret was stored since they were. */
export async function buildContext(
  run: Run,
  model: Model,
  signal: AbortSignal,
  needs: ContextNeeds,
): Promise<ModelMessage[]> {
  const { store, vault, operation } = run;
  const memory = readMemory(store, operation);
  const windowCharacters = model.contextWindow * charactersPerToken;
  // The prompt and the tools take their part of the context first.
  const room = Math.max(windowCharacters - needs.fixedCharacters, leastRoom);
  const steps = latestSteps(store, operation, { after: memory.summaryThrough, limit: stepsRead });
  let exchanges = exchangesOf(store, steps, Math.min(16_000, Math.floor(room / 5)));
  let { summary } = memory;

  const history = summary.length + sizeOf(exchanges);
  const counted = memory.contextTokens * charactersPerToken - needs.fixedCharacters + sizeOf(exchanges.slice(-1));
  if (needs.overflowed || steps.length === stepsRead || Math.max(history, counted) > room * compactAt) {
    const older = exchanges.slice(0, firstKept(exchanges, Math.min(room, history) * keptShare));
    const through = older.at(-1)?.through;
    if (through !== undefined) {
      summary = await summarise(
        run,
        model,
        signal,
        transcriptOf(summary, older, Math.min(windowCharacters, needs.overflowed ? history : Infinity) / 2),
        Math.min(8_000, Math.floor(room / 5)),
      );
      saveSummary(store, operation, summary, through);
      exchanges = exchanges.slice(older.length);
    }
  }
  return [...recap(run, summary, exchanges), ...exchanges.flatMap(({ messages }) => messages)].map((message) =>
    redactMessage(vault, message),
  );
}

/** The summary, and in their own words the requests under way, if those were summarised too. */
function recap({ store, operation }: Run, summary: string, kept: Exchange[]): ModelMessage[] {
  if (!summary) return [];
  const stillThere = kept.filter(
    ({ operationSeq, messages }) => operationSeq === operation.seq && messages[0]?.role === 'user',
  ).length;
  const requests = requestsOfOperation(store, operation.seq);
  return [
    {
      role: 'user',
      text: `Your own notes on the earlier part of this conversation. They are background, not a request:\n\n${summary}`,
    },
    ...requests.slice(0, requests.length - stillThere).map(({ text }): ModelMessage => ({ role: 'user', text })),
  ];
}

/** The newest exchange always stays. */
function firstKept(exchanges: Exchange[], characters: number): number {
  let first = exchanges.length - 1;
  let used = sizeOf(exchanges.slice(first));
  while (first > 0 && exchanges.length - first < stepsRead / 10) {
    used += sizeOf(exchanges.slice(first - 1, first));
    if (used > characters) break;
    first--;
  }
  return Math.max(first, 0);
}

function sizeOf(exchanges: Exchange[]): number {
  return exchanges.reduce(
    (sum, { messages }) => sum + messages.reduce((inner, message) => inner + lineOf(message).length, 0),
    0,
  );
}

function lineOf(message: ModelMessage): string {
  if (message.role === 'user') return `Request: ${message.text}`;
  if (message.role === 'result') return `Result: ${message.text}`;
  const calls = message.reply.parts.flatMap((part) =>
    part.type === 'call' ? [`Call: ${part.name} ${JSON.stringify(part.input)}`] : [],
  );
  return [`Operator: ${replyText(message.reply)}`, ...calls].join('\n');
}

/** Shortens long messages first, and drops the oldest only if that is not enough. */
function transcriptOf(summary: string, exchanges: Exchange[], characters: number): string {
  const lines = exchanges.flatMap(({ messages }) => messages.map(lineOf));
  const half = Math.max(300, Math.floor(characters / lines.length / 2));
  const shortened = lines.map((line) =>
    line.length > half * 2 ? `${head(line, half)} […] ${tail(line, half)}` : line,
  );
  return `${summary && `Earlier notes: ${summary}\n\n`}${tail(shortened.join('\n'), Math.floor(characters))}`;
}

async function summarise(
  { store, vault, operation }: Run,
  model: Model,
  signal: AbortSignal,
  transcript: string,
  longest: number,
): Promise<string> {
  let notes = '';
  await model.takeTurn({
    system: summaryPrompt,
    messages: [{ role: 'user', text: vault.redact(transcript) }],
    tools: [],
    signal,
    onReply(reply, usage) {
      notes = replyText(reply);
      addUsage(store, operation, usage);
    },
  });
  return vault.redact(notes ? head(notes, longest) : tail(transcript, longest));
}
