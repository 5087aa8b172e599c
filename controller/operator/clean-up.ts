import { HostFailure } from '../hosts/host.ts';
import type { Hosts } from '../hosts/hosts.ts';
import { deleteSealedCall, executionsToCleanUp } from '../store/executions.ts';
import type { Services } from './command.ts';
import { findCommand, isGated } from './command.ts';
import { unsealCall } from './sealed-call.ts';

/** After this long, a host that still cannot be reached is taken to be gone. */
export const giveUpAfterMs = 7 * 86_400_000;

/** The pause before another try: five seconds at first, and a minute after an hour or so. */
export const retryPauseMs = (tries: number): number => Math.min(5_000 * Math.ceil(tries / 60), 60_000);

/**
 * Returns a function that removes, in the background, what an application's finished calls left on hosts.
 * It goes on trying a host that is out of reach, since removing a job also delivers a Stop that could not get there.
 * One that refused the sign-in is tried once a server is back. After any other failure, it waits to be called again.
 */
export function createCleanUp(services: Services, quit: AbortSignal): (applicationId: string) => void {
  const { store } = services;
  const busy = new Map<string, { again: boolean }>();
  const retries = new Map<string, NodeJS.Timeout>();

  const refused = new Set<string>();
  const hosts: Hosts = {
    ...services.hosts,
    open: (address) => ({
      run: (script, options) => services.hosts.open(address).run(script, { ...options, unattended: true }),
    }),
  };

  /** Resolves with the error that ended it early, if any. */
  async function sweep(applicationId: string): Promise<unknown> {
    for (const execution of executionsToCleanUp(store, applicationId)) {
      const command = findCommand(services, execution.tool);
      try {
        const plan = unsealCall(services, execution)?.plan;
        if (plan && command && isGated(command))
          await command.cleanUp?.(plan, { ...services, hosts, applicationId, executionId: execution.id, quit });
      } catch (error) {
        if (Date.now() - Date.parse(execution.createdAt) < giveUpAfterMs) return error;
      }
      if (quit.aborted) break;
      deleteSealedCall(store, execution);
    }
    return undefined;
  }

  async function sweepUntilQuiet(applicationId: string, state: { again: boolean }, tries: number): Promise<void> {
    let failure: unknown;
    while (state.again && !quit.aborted) {
      state.again = false;
      failure = await sweep(applicationId).catch((error) => services.log('Cleaning up after a call failed', error));
    }
    busy.delete(applicationId);
    if (!(failure instanceof HostFailure)) return;
    if (failure.kind === 'refused') refused.add(applicationId);
    else retries.set(applicationId, setTimeout(cleanUp, retryPauseMs(tries), applicationId, tries + 1).unref());
  }

  function cleanUp(applicationId: string, tries = 1): void {
    clearTimeout(retries.get(applicationId));
    retries.delete(applicationId);
    refused.delete(applicationId);
    const running = busy.get(applicationId);
    if (running) {
      running.again = true;
      return;
    }
    const state = { again: true };
    busy.set(applicationId, state);
    // Starting a process takes milliseconds, which those who wait for the result should not pay.
    setTimeout(() => void sweepUntilQuiet(applicationId, state, tries), 50);
  }

  hosts.onContact((_server, inReach) => {
    if (inReach) for (const applicationId of [...refused]) cleanUp(applicationId);
  });
  return cleanUp;
}
