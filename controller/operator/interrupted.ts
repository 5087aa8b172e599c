import type { Chat } from '../store/conversations.ts';
import { findUnfinishedExecution } from '../store/executions.ts';
import { findCommand, isGated, type Services } from './command.ts';
import { unsealCall } from './sealed-call.ts';

/** Runs `whileInterrupted` for the call at which a conversation was interrupted, if that had passed the gate. */
export async function attendInterrupted(services: Services, chat: Chat, quit: AbortSignal): Promise<void> {
  try {
    const execution = findUnfinishedExecution(services.store, chat);
    const command = execution?.status === 'running' ? findCommand(services, execution.tool) : undefined;
    if (!execution || !command || !isGated(command) || !command.whileInterrupted) return;
    const context = { ...services, applicationId: chat.applicationId, executionId: execution.id, quit };
    await command.whileInterrupted(unsealCall(services, execution)?.plan, context);
  } catch (error) {
    if (!quit.aborted) services.log('An interrupted call could not be watched', error);
  }
}
