import type { RequestItem } from '../contract/owner.ts';
import { announceConversation, type Chat } from './conversations.ts';
import { addStep } from './steps.ts';
import { now, type Store } from './store.ts';

export interface Request extends RequestItem {
  seq: number;
  number: number;
  textHash: string;
  /** The name, if it came as `{command, input}`. */
  command: string | null;
  /** Until it has ended: that input as JSON, or a slash command from which `text` hides a secret. */
  sealedText: Buffer | null;
  /** The operation that took it; null while it waits, and for good once Stop has dropped it. */
  operationSeq: number | null;
  droppedAt: string | null;
}

type NewRequest = Pick<Request, 'requestKey' | 'textHash' | 'origin' | 'delivery' | 'text' | 'command' | 'sealedText'>;

export function addRequest(store: Store, chat: Chat, request: NewRequest): void {
  store.run(
    `INSERT INTO requests (chatId, number, requestKey, textHash, origin, delivery, createdAt, text, command, sealedText)
     VALUES (@chatId, (SELECT coalesce(max(number), 0) + 1 FROM requests WHERE chatId = @chatId),
             @requestKey, @textHash, @origin, @delivery, @createdAt, @text, @command, @sealedText)`,
    { ...request, chatId: chat.chatId, createdAt: now() },
  );
  announceConversation(store, chat);
}

export function findRequest(store: Store, { chatId }: Chat, requestKey: string): Request | undefined {
  return store.get('SELECT * FROM requests WHERE chatId = ? AND requestKey = ?', chatId, requestKey);
}

export function requestAt(store: Store, seq: number): Request {
  return store.get('SELECT * FROM requests WHERE seq = ?', seq) as Request;
}

/** The requests that no operation has taken yet, oldest first. */
export function queuedRequests(store: Store, { chatId }: Chat): Request[] {
  return store.all(
    `SELECT * FROM requests INDEXED BY queuedRequests
     WHERE chatId = ? AND operationSeq IS NULL AND droppedAt IS NULL ORDER BY seq`,
    chatId,
  );
}

export function latestRequests(store: Store, { chatId }: Chat, limit: number): Request[] {
  const sql = 'SELECT * FROM requests WHERE chatId = ? ORDER BY number DESC LIMIT ?';
  return store.all<Request>(sql, chatId, limit).reverse();
}

export function requestsOfOperation(store: Store, operationSeq: number): Request[] {
  return store.all('SELECT * FROM requests WHERE operationSeq = ? ORDER BY seq', operationSeq);
}

export function takeRequests(store: Store, chat: Chat, operationSeq: number, requests: Request[]): void {
  store.write(() => {
    for (const { seq } of requests) {
      store.run('UPDATE requests SET operationSeq = ? WHERE seq = ?', operationSeq, seq);
      addStep(store, chat, { kind: 'request', operationSeq, requestSeq: seq });
    }
  });
}

export function dropQueuedRequests(store: Store, chat: Chat): void {
  store.write(() => {
    for (const { seq } of queuedRequests(store, chat)) {
      store.run('UPDATE requests SET droppedAt = ?, sealedText = NULL WHERE seq = ?', now(), seq);
      addStep(store, chat, { kind: 'request', operationSeq: null, requestSeq: seq });
    }
  });
}
