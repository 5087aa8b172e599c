/** Keeps what Pi is sent inside the model's context, by summarising the older part of a conversation. */
import type { Model, ModelMessage } from '../../providers/model/model.ts';
import { readMemory, saveSummary } from '../../store/conversations.ts';
import { requestsOfOperation } from '../../store/requests.ts';
import { stepsInTurn } from '../../store/steps.ts';
import type { Run } from '../command.ts';
import { type Exchange, exchangesOf } from './history.ts';
import { redactMessage } from './redaction.ts';
import { summarise, transcriptLine } from './summary.ts';
import { type Toolbox, withLoadedTools } from './tools.ts';

/** Low on purpose: logs, paths and hashes take more tokens than prose does. */
const charactersPerToken = 3;
const compactAt = 2 / 3;
const leastRoom = 4_000;
const keptShare = 0.2;
/** Of the whole context, and not of the room that is left, so that an output is cut the same way in every request. */
const outputShare = 1 / 8;
/** Bounds each turn's reads. Built-in commands can pile up more than this, and the oldest of those are left out. */
const stepsRead = 400;

export interface ContextInput {
  system: string;
  toolbox: Toolbox;
  /** The model has said that the context is too long, whatever our estimate was. */
  overflowed: boolean;
}

/** The messages for Pi's next turn, redacted once more in case a secret was stored since they were. */
export async function buildContext(
  run: Run,
  model: Model,
  signal: AbortSignal,
  needs: ContextInput,
): Promise<ModelMessage[]> {
  const { store, vault, operation } = run;
  const memory = readMemory(store, operation);
  const windowCharacters = model.contextWindow * charactersPerToken;
  const steps = stepsInTurn(store, operation, memory.summaryThrough, stepsRead);
  let exchanges = exchangesOf(run, steps, Math.min(16_000, Math.floor(windowCharacters * outputShare)));
  let { summary } = memory;

  // The prompt and the tools take their part of the context first.
  const loaded = withLoadedTools(needs.toolbox, messagesOf(exchanges)).filter(({ role }) => role === 'tools');
  const fixedCharacters = needs.system.length + JSON.stringify([needs.toolbox.offered, loaded]).length;
  const room = Math.max(windowCharacters - fixedCharacters, leastRoom);
  const history = summary.length + sizeOf(exchanges);
  const counted = memory.contextTokens * charactersPerToken - fixedCharacters + sizeOf(exchanges.slice(-1));
  if (needs.overflowed || steps.length === stepsRead || Math.max(history, counted) > room * compactAt) {
    const older = exchanges.slice(0, firstKept(exchanges, Math.min(room, history) * keptShare));
    const through = older.at(-1)?.through;
    if (through !== undefined) {
      summary = await summarise(run, model, signal, {
        earlierNotes: summary,
        messages: messagesOf(older),
        transcriptCharacters: Math.min(windowCharacters, needs.overflowed ? history : Infinity) / 2,
        notesCharacters: Math.min(8_000, Math.floor(room / 5)),
      });
      saveSummary(store, operation, summary, through);
      exchanges = exchanges.slice(older.length);
    }
  }
  const messages = withLoadedTools(needs.toolbox, [...recap(run, summary, exchanges), ...messagesOf(exchanges)]);
  return messages.map((message) => redactMessage(vault, message));
}

/** The summary, and in their own words the requests whose work it cuts through, also once that work has ended. */
function recap({ store, operation }: Run, summary: string, kept: Exchange[]): ModelMessage[] {
  if (!summary) return [];
  const work = kept.filter(({ messages }) => messages.some(({ role }) => role !== 'assistant'));
  const operations = new Set([...work.flatMap(({ operationSeq }) => operationSeq ?? []), operation.seq]);
  const summarised = [...operations].flatMap((seq) => {
    const stillThere = kept.filter(
      ({ operationSeq, messages }) => operationSeq === seq && messages[0]?.role === 'user',
    );
    const requests = requestsOfOperation(store, seq);
    return requests.slice(0, requests.length - stillThere.length);
  });
  return [
    {
      role: 'user',
      text: `Your own notes on the earlier part of this conversation. They are background, not a request:\n\n${summary}`,
    },
    ...summarised.map(({ text }): ModelMessage => ({ role: 'user', text })),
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

const messagesOf = (exchanges: Exchange[]) => exchanges.flatMap(({ messages }) => messages);

function sizeOf(exchanges: Exchange[]): number {
  return messagesOf(exchanges).reduce((sum, message) => sum + transcriptLine(message).length, 0);
}
