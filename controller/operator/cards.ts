import { randomUUID } from 'node:crypto';
import type { Card, CardQuestion } from '../contract/owner.ts';
import { addCard, closeCard, openCards, type StoredCard } from '../store/cards.ts';
import { operationAt } from '../store/operations.ts';
import type { Store } from '../store/store.ts';
import type { CallContext, CallEnd } from './command.ts';
import { requestEvents } from './events.ts';
import type { Operator } from './operator.ts';

/** One phrase a card, for `attention.reason`. */
export function describeCard({ question }: Pick<Card, 'question'>): string {
  switch (question.kind) {
    case 'host':
      return 'Choose where this application runs.';
    case 'deployment':
      return 'Choose how this application is deployed.';
    case 'dns-access':
      return `Give access to the DNS of ${question.domain}.`;
    case 'dns-record':
      return `Add the DNS record ${question.record.name} ${question.record.type} ${question.record.value}.`;
    case 'secret':
      return `Enter the secret ${question.name}.`;
  }
}

function cardsAsking(store: Store, applicationId: string, question: CardQuestion): StoredCard[] {
  return openCards(store, applicationId).filter((card) => describeCard(card) === describeCard({ question }));
}

/** Closes the cards that asked `question` and starts nothing: Pi has answered it, or is asking it anew. */
export function withdrawCards(store: Store, applicationId: string, question: CardQuestion): void {
  for (const card of cardsAsking(store, applicationId, question)) closeCard(store, card, null);
}

/**
 * Closes the cards that asked `question`, and tells Pi `answer` in a request of Hallvi's own, which starts a new operation.
 * Call it in the transaction that stores the answer. The owner may have given it on the card or anywhere else.
 */
export function answerCards(
  store: Store,
  operator: Operator,
  applicationId: string,
  question: CardQuestion,
  answer: string,
): void {
  for (const card of cardsAsking(store, applicationId, question)) {
    const requestKey = randomUUID();
    closeCard(store, card, requestKey);
    operator.send(card, {
      message: `${answer} Carry on with the request that needed it.`,
      requestKey,
      delivery: 'next',
      origin: 'hallvi',
      causes: requestEvents(store, operationAt(store, card.operationSeq)),
    });
  }
}

export function showCard({ store, vault, operation }: CallContext, question: CardQuestion, reason: string): CallEnd {
  store.write(() => {
    // The owner sees a question once, from whoever asked it last.
    withdrawCards(store, operation.applicationId, question);
    addCard(store, operation, question, vault.redact(reason));
  });
  return {
    status: 'succeeded',
    summary:
      'The card is showing. Do what you can without the answer, then end your reply. Hallvi will send you a message when the owner has answered.',
  };
}
