import { pagePath } from '../../contract/addresses.ts';
import type { Card } from '../../contract/owner.ts';
import { head } from '../../contract/text.ts';
import type { Attention } from '../../contract/wire.ts';
import { describeCard } from '../../operator/cards.ts';
import { openCards } from '../../store/cards.ts';
import type { Chat } from '../../store/conversations.ts';
import { type Execution, findUnfinishedExecution } from '../../store/executions.ts';
import type { Backend } from '../feature.ts';

/** The call that the owner can decide on now. One in an interrupted conversation is not asking yet. */
export function waitingCall({ store, operator }: Backend, chat: Chat): Execution | undefined {
  const execution = findUnfinishedExecution(store, chat);
  return execution?.status === 'awaiting-approval' && operator.status(chat) === 'working' ? execution : undefined;
}

export function waitingFor(backend: Backend, chat: Chat): 'approval' | 'input' | null {
  if (waitingCall(backend, chat)) return 'approval';
  return openCards(backend.store, chat.applicationId).some((card) => card.chatId === chat.chatId) ? 'input' : null;
}

export function approvalAttention({ id, applicationId, chatId, tool, target, input }: Execution): Attention {
  return {
    kind: 'approval',
    reason: `${tool} on ${target}: ${head(input, 200)}`,
    page: pagePath(applicationId, chatId),
    executionId: id,
  };
}

export function inputAttention(backend: Backend, chat: Chat, cards: Card[]): Attention {
  const { applicationId, chatId } = chat;
  // The page names its card only when the conversation would open at something else.
  const first = openCards(backend.store, applicationId).find((card) => card.chatId === chatId);
  const behindAnother =
    first?.id !== cards[0]?.id || waitingCall(backend, chat) || backend.operator.status(chat) === 'interrupted';
  const page = pagePath(applicationId, chatId, behindAnother ? cards[0]?.id : undefined);
  return { kind: 'input', reason: cards.map(describeCard).join(' '), page };
}

export function interruptedAttention({ applicationId, chatId }: Chat): Attention {
  return {
    kind: 'interrupted',
    reason:
      'Hallvi quit, or lost contact with the server, with work unfinished. Nothing runs until the owner chooses Continue or Stop.',
    page: pagePath(applicationId, chatId),
  };
}
