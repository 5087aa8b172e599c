import { randomUUID } from 'node:crypto';
import { limits } from '../contract/limits.ts';
import { Refusal } from '../contract/refusal.ts';
import { tail } from '../contract/text.ts';
import type { CallStatus, PermissionMode } from '../contract/wire.ts';
import { announceConversation, type Chat } from './conversations.ts';
import type { Lane, Operation } from './operations.ts';
import { addStep } from './steps.ts';
import { now, type Store } from './store.ts';

/** The record of one tool call. Every text in it is redacted. */
export interface Execution extends Chat {
  seq: number;
  id: string;
  operationSeq: number;
  lane: Lane;
  number: number | null;
  /** Null when a built-in command made the call. */
  toolCallId: string | null;
  tool: string;
  intent: string;
  target: string | null;
  mode: PermissionMode;
  status: CallStatus;
  approvalId: string | null;
  waitReason: string | null;
  decidedAt: string | null;
  exitCode: number | null;
  summary: string | null;
  /** JSON, in the shape that its command declares. */
  result: string | null;
  createdAt: string;
  /** When it was let through the gate; null for a call that never was. */
  startedAt: string | null;
  outputAt: string | null;
  finishedAt: string | null;
  outputLength: number;
  outputCut: 0 | 1;
  outputExcerpt: string;
  input: string;
}

export interface NewExecution extends Pick<Execution, 'toolCallId' | 'tool' | 'intent' | 'target' | 'mode' | 'input'> {
  gated: boolean;
  /** Why it waits for the owner, or null to let it run. */
  waitReason: string | null;
  sealed: Buffer | null;
}

export function addExecution(store: Store, operation: Operation, call: NewExecution): Execution {
  const waits = call.waitReason !== null;
  return store.write(() => {
    const seq = store.run(
      `INSERT INTO executions (id, applicationId, chatId, operationSeq, lane, number, toolCallId, tool, intent, target, mode,
         status, approvalId, waitReason, createdAt, startedAt, input)
       VALUES (@id, @applicationId, @chatId, @operationSeq, @lane, @number, @toolCallId, @tool, @intent, @target, @mode,
         @status, @approvalId, @waitReason, @createdAt, @startedAt, @input)`,
      {
        ...call,
        id: randomUUID(),
        applicationId: operation.applicationId,
        chatId: operation.chatId,
        operationSeq: operation.seq,
        lane: operation.lane,
        number: call.gated ? countGatedExecutions(store, operation.applicationId) + 1 : null,
        status: waits ? 'awaiting-approval' : 'running',
        approvalId: waits ? randomUUID() : null,
        createdAt: now(),
        startedAt: waits ? null : now(),
      },
    );
    if (call.sealed) store.run('INSERT INTO sealedCalls (executionSeq, sealed) VALUES (?, ?)', seq, call.sealed);
    addStep(store, operation, { kind: 'call', operationSeq: operation.seq, executionSeq: seq });
    return executionAt(store, seq);
  });
}

export function saveDecision(store: Store, execution: Execution, approved: boolean): void {
  const sql = approved
    ? `UPDATE executions SET decidedAt = @at, startedAt = @at, status = 'running' WHERE seq = @seq`
    : 'UPDATE executions SET decidedAt = @at WHERE seq = @seq';
  store.run(sql, { at: now(), seq: execution.seq });
  announceConversation(store, execution);
}

/** Replaces a call's output with `text`, or its end. `cut` says that an earlier part was dropped already. */
export function saveOutput(store: Store, execution: Execution, text: string, cut: boolean): void {
  const kept = tail(text, limits.outputCharacters);
  store.write(() => {
    store.run('REPLACE INTO outputs (executionSeq, text) VALUES (?, ?)', execution.seq, kept);
    store.run(
      'UPDATE executions SET outputLength = ?, outputCut = ?, outputExcerpt = ?, outputAt = ? WHERE seq = ?',
      ...[
        kept.length,
        Number(cut || kept.length < text.length),
        tail(kept, limits.excerptCharacters),
        now(),
        execution.seq,
      ],
    );
    store.announce({ topic: 'output', applicationId: execution.applicationId, chatId: execution.chatId });
  });
}

/** Says why an unfinished call is not being followed, or with null that it is again. */
export function explainPause(store: Store, execution: Execution, summary: string | null): void {
  store.run('UPDATE executions SET summary = ? WHERE seq = ?', summary, execution.seq);
  announceConversation(store, execution);
}

/** Keeps what an unfinished call has found so far, for when it is resumed. */
export function saveResult(store: Store, id: string, result: unknown): void {
  store.run('UPDATE executions SET result = ? WHERE id = ?', JSON.stringify(result), id);
}

export function finishExecution(
  store: Store,
  execution: Execution,
  end: Pick<Execution, 'status' | 'exitCode' | 'summary'> & { result?: unknown; finishedAt?: string },
): void {
  store.run(
    `UPDATE executions SET status = @status, exitCode = @exitCode, summary = @summary, result = @result, finishedAt = @at
      WHERE seq = @seq`,
    { ...end, result: JSON.stringify(end.result) ?? null, at: end.finishedAt ?? now(), seq: execution.seq },
  );
  announceConversation(store, execution);
}

export function executionAt(store: Store, seq: number): Execution {
  return store.get('SELECT * FROM executions WHERE seq = ?', seq) as Execution;
}

export function findExecution(store: Store, id: string): Execution | undefined {
  return store.get('SELECT * FROM executions WHERE id = ?', id);
}

export function getExecution(store: Store, applicationId: string, id: string): Execution {
  const execution = store.get<Execution>(
    'SELECT * FROM executions WHERE id = ? AND applicationId = ?',
    id,
    applicationId,
  );
  if (!execution)
    throw new Refusal(404, 'This application has no such execution. Use an `executionId` from its evidence.');
  return execution;
}

/** The call of the operation whose turn it is, or else the one that waits behind that. Never a read beside them. */
export function findUnfinishedExecution(store: Store, chat: Chat): Execution | undefined {
  return unfinishedExecutions(store, chat).findLast(({ lane }) => lane !== 'beside');
}

/** In every lane, oldest first. An operation has at most one. */
export function unfinishedExecutions(store: Store, { chatId }: Chat): Execution[] {
  const sql =
    'SELECT * FROM executions INDEXED BY unfinishedExecution WHERE chatId = ? AND finishedAt IS NULL ORDER BY seq';
  return store.all(sql, chatId);
}

/** An operation's last `limit` calls, oldest first. */
export function executionsOfOperation(store: Store, operationSeq: number, limit: number): Execution[] {
  const sql = 'SELECT * FROM executions WHERE operationSeq = ? ORDER BY seq DESC LIMIT ?';
  return store.all<Execution>(sql, operationSeq, limit).reverse();
}

/** Oldest first. */
export function executionsWithResults(store: Store, operationSeq: number): Execution[] {
  return store.all('SELECT * FROM executions WHERE operationSeq = ? AND result IS NOT NULL ORDER BY seq', operationSeq);
}

export function countExecutionsOfOperation(store: Store, operationSeq: number): number {
  const sql = 'SELECT count(*) AS count FROM executions WHERE operationSeq = ?';
  return store.get<{ count: number }>(sql, operationSeq)?.count ?? 0;
}

/** Newest first. */
export function latestGatedExecutions(store: Store, applicationId: string, limit: number): Execution[] {
  const sql = 'SELECT * FROM executions WHERE applicationId = ? AND number IS NOT NULL ORDER BY number DESC LIMIT ?';
  return store.all(sql, applicationId, limit);
}

/** An application's calls of every kind, newest first. */
export function executionsBefore(store: Store, applicationId: string, before: number, limit: number): Execution[] {
  const sql = 'SELECT * FROM executions WHERE applicationId = ? AND seq < ? ORDER BY seq DESC LIMIT ?';
  return store.all(sql, applicationId, before, limit);
}

export function countGatedExecutions(store: Store, applicationId: string): number {
  const sql = 'SELECT max(number) AS count FROM executions WHERE applicationId = ? AND number IS NOT NULL';
  return store.get<{ count: number | null }>(sql, applicationId)?.count ?? 0;
}

export function readOutput(store: Store, { seq }: Execution): string {
  return store.get<{ text: string }>('SELECT text FROM outputs WHERE executionSeq = ?', seq)?.text ?? '';
}

export function findSealedCall(store: Store, { seq }: Execution): Buffer | undefined {
  return store.get<{ sealed: Buffer }>('SELECT sealed FROM sealedCalls WHERE executionSeq = ?', seq)?.sealed;
}

export function deleteSealedCall(store: Store, { seq }: Execution): void {
  store.run('DELETE FROM sealedCalls WHERE executionSeq = ?', seq);
}

/** Calls that have ended and may still have something on a host, newest first. */
export function executionsToCleanUp(store: Store, applicationId: string): Execution[] {
  return store.all(
    `SELECT executions.* FROM sealedCalls CROSS JOIN executions ON executions.seq = sealedCalls.executionSeq
     WHERE applicationId = ? AND finishedAt IS NOT NULL ORDER BY executionSeq DESC LIMIT 20`,
    applicationId,
  );
}
