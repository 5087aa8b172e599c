/** The notes that stand in for the older part of a conversation. */
import { replyText } from '../../contract/reply.ts';
import { head, tail } from '../../contract/text.ts';
import { type Model, ModelFailure, type ModelFailureKind, type ModelMessage } from '../../providers/model/model.ts';
import { addUsage } from '../../store/operations.ts';
import type { Run } from '../command.ts';
import { summaryPrompt } from './prompt.ts';

export interface SummaryInput {
  earlierNotes: string;
  messages: ModelMessage[];
  /** The most that the model is sent, and the most that is kept of its answer. */
  transcriptCharacters: number;
  notesCharacters: number;
}

/** The transcript itself causes these, so trying again with a later request would not help. */
const lastingFailures: ModelFailureKind[] = ['refused', 'overflow', 'setup'];

export async function summarise(
  { store, vault, operation }: Run,
  model: Model,
  signal: AbortSignal,
  { earlierNotes, messages, transcriptCharacters, notesCharacters }: SummaryInput,
): Promise<string> {
  let notes = '';
  try {
    await model.takeTurn({
      system: summaryPrompt,
      messages: [{ role: 'user', text: vault.redact(transcriptOf(earlierNotes, messages, transcriptCharacters)) }],
      tools: [],
      callable: [],
      signal,
      onReply(reply, usage) {
        notes = replyText(reply);
        addUsage(store, operation, usage);
      },
    });
  } catch (error) {
    if (!(error instanceof ModelFailure && lastingFailures.includes(error.kind))) throw error;
  }
  if (notes) return vault.redact(head(notes, notesCharacters));
  // Notes are sent as a user's words, which the output of a call must never be.
  const said = messages.filter(({ role }) => role !== 'result');
  return vault.redact(transcriptOf(head(earlierNotes, Math.floor(notesCharacters / 2)), said, notesCharacters / 2));
}

export function transcriptLine(message: ModelMessage): string {
  if (message.role === 'user') return `Request: ${message.text}`;
  if (message.role === 'result') return `Result: ${message.text}`;
  if (message.role === 'tools') return JSON.stringify(message.tools);
  const calls = message.reply.parts.flatMap((part) =>
    part.type === 'call' ? [`Call: ${part.name} ${JSON.stringify(part.input)}`] : [],
  );
  return [`Operator: ${replyText(message.reply)}`, ...calls].join('\n');
}

/** Shortens long messages first, and drops the oldest only if that is not enough. */
function transcriptOf(summary: string, messages: ModelMessage[], characters: number): string {
  const lines = messages.map(transcriptLine);
  const half = Math.max(300, Math.floor(characters / lines.length / 2));
  const shortened = lines.map((line) =>
    line.length > half * 2 ? `${head(line, half)} […] ${tail(line, half)}` : line,
  );
  return `${summary && `Earlier notes: ${summary}\n\n`}${tail(shortened.join('\n'), Math.floor(characters))}`;
}
