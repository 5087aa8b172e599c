/** The tools of `hallvi hapi`, wired together. They need no running controller. */
import { messageOf } from '../contract/refusal.ts';
import { type Answer, callTool } from './call.ts';
import { readConfiguration } from './config/environment.ts';
import { connectHub, type Hub } from './hub/client.ts';
import { openLedger } from './ledger/database.ts';
import { finalizeOperation } from './ledger/operations.ts';
import { createRedaction } from './redaction.ts';
import { createTaskAccess } from './tasks/access.ts';
import { createJobs } from './terminals/jobs.ts';
import { createTerminals } from './terminals/terminals.ts';

export { HapiFailure } from './failure.ts';
export { dashboardUri } from './tools/dashboard.ts';
export { tools } from './tools/index.ts';
export { serverName } from './tools/status.ts';

export interface Copilot {
  call(name: string, input?: Record<string, unknown>): Promise<Answer>;
  /** Resolves once the calls under way have been answered. */
  idle(): Promise<unknown>;
  /** Closes every terminal, and records the commands that were running in them as unknown. */
  close(): Promise<void>;
}

/** Fails with a HapiFailure if a setting or file cannot be used. The Hub is not contacted yet. */
export async function openCopilot(env: NodeJS.ProcessEnv, warn: (line: string) => void): Promise<Copilot> {
  const { url, token, policy, stateDir, tasks } = readConfiguration(env, warn);
  const ledger = await openLedger(stateDir, url, token);
  const redaction = createRedaction();
  const connect = (token: string): Hub => {
    redaction.hold(token);
    return connectHub({ url, token, onJwt: redaction.hold });
  };
  const hub = connect(token);
  const taskAccess = createTaskAccess(tasks.token === token ? hub : connect(tasks.token), tasks);
  const terminals = createTerminals(hub);
  const jobs = createJobs({
    hub,
    terminals,
    redaction,
    mostAtOnce: policy.max_concurrent_commands,
    save(result) {
      try {
        finalizeOperation(ledger, result.job_id, 'succeeded', result);
      } catch (error) {
        warn(`The result of command ${result.job_id} could not be saved: ${messageOf(error)}`);
      }
    },
  });
  const calls = new Set<Promise<Answer>>();

  return {
    call(name, input) {
      const call = callTool({ hub, policy, ledger, redaction, terminals, jobs, taskAccess }, name, input);
      calls.add(call);
      return call.finally(() => calls.delete(call));
    },
    idle: () => Promise.all(calls),
    async close() {
      terminals.closeAll();
      await jobs.allEnded();
    },
  };
}
