import type { Decision } from '../contract/inputs.ts';
import { Refusal, refusals } from '../contract/refusal.ts';
import type { ConversationStatus } from '../contract/wire.ts';
import { LostContact } from '../hosts/job.ts';
import { listApplications } from '../store/applications.ts';
import { announceConversation, type Chat, listConversations } from '../store/conversations.ts';
import { type Execution, findUnfinishedExecution } from '../store/executions.ts';
import { findOpenOperation } from '../store/operations.ts';
import { dropQueuedRequests, queuedRequests } from '../store/requests.ts';
import { decide } from './approvals.ts';
import { createCleanUp } from './clean-up.ts';
import type { Services } from './command.ts';
import { logDropped } from './events.ts';
import { acceptRequest, type NewRequest } from './intake.ts';
import { attendInterrupted } from './interrupted.ts';
import { beginNextOperation, driveOperation } from './operation.ts';

/**
 * Runs conversations: one operation at a time in each, and all of them side by side.
 *
 * What is to be done is in the store. Memory holds only which conversations are being driven, so work that nobody
 * drives is interrupted by definition, after a crash, a quit or a failed write alike, and needs no marking.
 */
export interface Operator {
  /** False from the moment Hallvi starts to quit. */
  isAlive(): boolean;
  status(chat: Chat): ConversationStatus;
  /** The reply that Pi is writing, redacted. */
  draft(chat: Chat): string;
  /** When this returns, the request is on disk. Inside `store.write`, that holds from the commit. */
  send(chat: Chat, request: NewRequest): void;
  decide(execution: Execution, decision: Decision): void;
  /** Drops the queue and ends the open operation. Resolves once that has ended. */
  stop(chat: Chat): Promise<void>;
  continue(chat: Chat): void;
  /**
   * Refuses new work, lets what was accepted run to its end, then closes. A call that waits for the owner could wait
   * for days, so it holds nothing up: it has not run, and asks again when its conversation is continued.
   */
  finishWork(): Promise<void>;
  /** Lets go of all work, leaving jobs running and conversations interrupted. */
  close(): Promise<void>;
}

interface Driver {
  chat: Chat;
  stop: AbortController;
  draft: string;
  /** Resolves when the operation being driven has ended. */
  operationEnded: Promise<unknown>;
}

export function createOperator(services: Services): Operator {
  const { store } = services;
  const drivers = new Map<string, Driver>();
  /** By conversation. Each ends what is done for it while it is interrupted. */
  const attended = new Map<string, AbortController>();
  const quit = new AbortController();
  const cleanUp = createCleanUp(services, quit.signal);
  let finishing = false;

  function status(chat: Chat): ConversationStatus {
    if (drivers.has(chat.chatId)) return 'working';
    return findOpenOperation(store, chat) || queuedRequests(store, chat).length > 0 ? 'interrupted' : 'idle';
  }

  function startDriving({ applicationId, chatId }: Chat, afterContinue: boolean): Driver {
    const chat = { applicationId, chatId };
    const driver: Driver = { chat, stop: new AbortController(), draft: '', operationEnded: Promise.resolve() };
    const onDraft = (text: string) => {
      driver.draft = text;
      store.announce({ topic: 'draft', ...chat, text });
    };
    const letGo = () => {
      drivers.delete(chatId);
      if (!quit.signal.aborted) announceConversation(store, chat);
    };

    async function driveOne(fromQueue: boolean): Promise<void> {
      const operation = quit.signal.aborted ? undefined : (findOpenOperation(store, chat) ?? nextOperation(fromQueue));
      if (!operation) return letGo();
      await driveOperation({ ...services, operation, stop: driver.stop.signal, quit: quit.signal }, onDraft);
      cleanUp(applicationId);
      schedule(false);
    }
    function nextOperation(fromQueue: boolean) {
      driver.stop = new AbortController();
      return beginNextOperation(services, chat, fromQueue);
    }
    // Never synchronous: the caller may be inside a transaction.
    function schedule(fromQueue: boolean): void {
      driver.operationEnded = Promise.resolve()
        .then(() => driveOne(fromQueue))
        .catch((error) => {
          if (!quit.signal.aborted && !(error instanceof LostContact))
            services.log('A conversation was interrupted by a fault', error);
          letGo();
          if (!quit.signal.aborted) attend(chat);
        });
    }

    attended.get(chatId)?.abort();
    attended.delete(chatId);
    drivers.set(chatId, driver);
    schedule(afterContinue);
    announceConversation(store, chat);
    return driver;
  }

  function attend(chat: Chat): void {
    const resumed = new AbortController();
    attended.set(chat.chatId, resumed);
    void attendInterrupted(services, chat, AbortSignal.any([quit.signal, resumed.signal]));
  }

  function requireAlive(): void {
    if (quit.signal.aborted)
      throw new Refusal(503, 'Hallvi is shutting down, so no Pi worker is running. Try again once it has started.');
  }

  async function close(): Promise<void> {
    quit.abort();
    await Promise.all([...drivers.values()].map((driver) => driver.operationEnded));
  }

  async function finishWork(): Promise<void> {
    finishing = true;
    const waitsForOwner = ({ chat }: Driver) => findUnfinishedExecution(store, chat)?.status === 'awaiting-approval';
    while (!quit.signal.aborted && ![...drivers.values()].every(waitsForOwner)) {
      await new Promise<void>((changed) => {
        const unsubscribe = store.subscribe(({ topic }) => {
          if (topic !== 'conversation') return;
          unsubscribe();
          changed();
        });
      });
    }
    await close();
  }

  for (const { id } of listApplications(store)) {
    cleanUp(id);
    for (const chat of listConversations(store, id)) if (chat.kind === 'main') attend(chat);
  }

  return {
    isAlive: () => !quit.signal.aborted,
    status,
    draft: ({ chatId }) => drivers.get(chatId)?.draft ?? '',
    send(chat, request) {
      requireAlive();
      const before = status(chat);
      const ifInterrupted = before === 'interrupted' ? refusals.interrupted : null;
      store.write(() => {
        acceptRequest(services, chat, request, finishing ? refusals.updating : ifInterrupted);
        if (before === 'idle' && status(chat) !== 'idle') startDriving(chat, false);
      });
    },
    decide(execution, decision) {
      requireAlive();
      decide(services, execution, drivers.has(execution.chatId), decision);
    },
    async stop(chat) {
      requireAlive();
      const driver = store.write(() => {
        for (const request of queuedRequests(store, chat)) logDropped(store, chat, request);
        dropQueuedRequests(store, chat);
        return drivers.get(chat.chatId) ?? startDriving(chat, false);
      });
      driver.stop.abort();
      await driver.operationEnded;
    },
    continue(chat) {
      requireAlive();
      if (status(chat) !== 'interrupted')
        throw new Refusal(409, 'This conversation is not interrupted, so there is nothing to continue.');
      if (finishing) throw new Refusal(409, refusals.updating);
      startDriving(chat, true);
    },
    finishWork,
    close,
  };
}
