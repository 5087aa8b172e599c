import { isDown, troubleOf } from '../../contract/releases.ts';
import { containersScript, currentScript, memoryKillsScript, parseStackState } from '../../runtime/compose/state.ts';
import type { Check } from './check.ts';
import { programSeconds, restartAdvice } from './check.ts';

const recentMinutes = 10;
const restartsInALoop = 3;
/** A container that loops is often caught running. It has left its loop once it stays up for this long. */
const steadyMs = 60_000;

/** By container: its restart count when last seen, and when its latest restarts were noticed. */
type Memo = Record<string, { restarts: number; noticed: number[] }>;

export const containersCheck: Check<Memo> = {
  id: 'containers',
  name: 'Containers',
  outage: true,
  needsRunning: true,
  applies: ({ stack }) => stack !== null,
  parts: ({ stack }) => [
    containersScript(programSeconds),
    currentScript(stack ?? ''),
    memoryKillsScript(programSeconds, recentMinutes),
  ],

  judge({ subject: { stack }, printed: [docker, current, kills], memo: before = {}, now }) {
    if (docker?.exitCode !== 0) {
      const found = 'Docker does not answer on the server';
      return { finding: { status: 'failed', found, detail: docker?.text, nextStep: 'Start Docker there.' } };
    }
    const running = current?.exitCode === 0 ? parseStackState(stack ?? '', current.text + docker.text) : undefined;
    if (!running?.currentId)
      return {
        finding: {
          status: 'failed',
          found: 'The release is gone from the server',
          detail: current?.exitCode ? current.text : undefined,
          nextStep: 'Send /deploy.',
        },
      };

    const services = running.services.filter(({ role }) => role !== 'job');
    const memo: Memo = {};
    const failures: string[] = [];
    const warnings: string[] = [];
    const waiting: string[] = [];
    for (const { name, role, containers } of services) {
      if (containers.length === 0) failures.push(`${name} has no container`);
      for (const container of containers) {
        const { restarts, state, health, exitCode } = container;
        const id = container.id.slice(0, 12);
        const ranOutOfMemory = kills?.text.includes(id);
        const noticed = recentRestarts(restarts, before[id], now);
        memo[id] = { restarts, noticed };
        const loops = noticed.length >= restartsInALoop && now - Math.max(...noticed) < steadyMs;
        const starved = container.killedForMemory || ranOutOfMemory;
        if (state === 'restarting' || loops)
          failures.push(`${name} keeps ${starved ? 'being killed for memory' : 'restarting'}`);
        // Its server is lost, or it is moving, and the cluster's check says so.
        else if (container.node && state !== 'running' && containers.some((other) => other.state === 'running'))
          waiting.push(name);
        else if (isDown({ ...container, role })) {
          const how = state === 'exited' ? `exited with code ${exitCode}` : `is ${troubleOf({ state, health })}`;
          failures.push(`${name} ${starved && state === 'exited' ? 'was killed for memory' : how}`);
        } else if (ranOutOfMemory) warnings.push(`${name} ran out of memory`);
        else if (noticed.length > 0) warnings.push(`${name} restarted by itself`);
      }
    }

    const list = (problems: string[]) => `The service ${[...new Set(problems)].join(', and ')}`;
    if (failures.length > 0)
      return { memo, finding: { status: 'failed', found: list(failures), nextStep: restartAdvice } };
    if (warnings.length > 0) {
      const found = `${list(warnings)} in the last ${recentMinutes} minutes`;
      return { memo, finding: { status: 'warning', found, nextStep: 'Read its logs.' } };
    }
    if (waiting.length > 0) {
      const found = `Not every replica of ${[...new Set(waiting)].join(' and ')} runs`;
      return { memo, finding: { status: 'warning', found, nextStep: '/cluster says where they are.' } };
    }
    if (services.some(({ containers }) => containers.some(({ state }) => state === 'unknown')))
      return { memo, finding: { status: 'unknown', found: 'The cluster does not say how the replicas are' } };
    const found = services.length === 1 ? 'Its service is up' : `All ${services.length} services are up`;
    return { memo, finding: { status: 'passed', found } };
  },
};

/** Docker's count is for the container's whole life, so only its growth says anything about now. */
function recentRestarts(restarts: number, before: Memo[string] | undefined, now: number): number[] {
  // Starting it by hand sets the count back.
  if (!before || restarts < before.restarts) return [];
  const more = Math.min(restarts - before.restarts, restartsInALoop);
  const earlier = before.noticed.filter((at) => now - at < recentMinutes * 60_000);
  return [...earlier, ...Array<number>(more).fill(now)].slice(-restartsInALoop);
}
