/** Which requests need not wait their turn. Only those that name a command ever leave it. */

import type { Chat } from '../store/conversations.ts';
import { findUnfinishedExecution } from '../store/executions.ts';
import { findOpenOperation } from '../store/operations.ts';
import type { Request } from '../store/requests.ts';
import type { Store } from '../store/store.ts';
import type { Command, Services } from './command.ts';
import { callOf, isDirect } from './direct-requests.ts';

export function callOnlyReads(command: Command | undefined, input: unknown): boolean {
  if (command?.onlyReads) return true;
  const parsed = command?.slash?.onlyReads && command.input.safeParse(input);
  return Boolean(parsed?.success && command?.slash?.onlyReads?.(parsed.data));
}

export function requestOnlyReads(services: Services, request: Request): boolean {
  const call = directCall(services, request);
  return call !== undefined && callOnlyReads(call.command, call.input);
}

export function isUrgent(services: Services, request: Request): boolean {
  return directCall(services, request)?.command.slash?.urgent === true;
}

/** Undefined for a request to Pi, and for text that does not fit its command. */
function directCall(services: Services, request: Request): { command: Command; input: unknown } | undefined {
  const call = isDirect(services, request) ? callOf(services, request) : undefined;
  return call && 'command' in call ? call : undefined;
}

/** The lane of the operation whose turn it is, if that has got as far as a call that waits for the owner. */
export function waitingLane(store: Store, chat: Chat): 'main' | 'ahead' | undefined {
  const call = findUnfinishedExecution(store, chat);
  if (call?.status !== 'awaiting-approval' || call.lane === 'beside') return undefined;
  return findOpenOperation(store, chat)?.seq === call.operationSeq ? call.lane : undefined;
}
