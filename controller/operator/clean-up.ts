import { deleteSealedCall, executionsToCleanUp } from '../store/executions.ts';
import type { Services } from './command.ts';
import { findCommand, isGated } from './command.ts';
import { unsealCall } from './sealed-call.ts';

/** After this long, a host that still cannot be reached is taken to be gone. */
export const giveUpAfterMs = 7 * 86_400_000;

/**
 * Returns a function that removes, in the background, what an application's finished calls left on hosts.
 * What it cannot remove now, it tries again the next time it is called.
 */
export function createCleanUp(services: Services, quit: AbortSignal): (applicationId: string) => void {
  const { store } = services;
  const busy = new Map<string, { again: boolean }>();

  async function sweep(applicationId: string): Promise<void> {
    for (const execution of executionsToCleanUp(store, applicationId)) {
      const command = findCommand(services, execution.tool);
      try {
        const plan = unsealCall(services, execution)?.plan;
        if (plan && command && isGated(command))
          await command.cleanUp?.(plan, { ...services, applicationId, executionId: execution.id, quit });
      } catch {
        if (Date.now() - Date.parse(execution.createdAt) < giveUpAfterMs) return;
      }
      if (quit.aborted) return;
      deleteSealedCall(store, execution);
    }
  }

  async function sweepUntilQuiet(applicationId: string, state: { again: boolean }): Promise<void> {
    while (state.again && !quit.aborted) {
      state.again = false;
      await sweep(applicationId).catch((error) => services.log('Cleaning up after a call failed', error));
    }
    busy.delete(applicationId);
  }

  return (applicationId) => {
    const running = busy.get(applicationId);
    if (running) {
      running.again = true;
      return;
    }
    const state = { again: true };
    busy.set(applicationId, state);
    // Starting a process takes milliseconds, which those who wait for the result should not pay.
    setTimeout(() => void sweepUntilQuiet(applicationId, state), 50);
  };
}
