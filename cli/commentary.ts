import type { Outcome } from '../controller/contract/wire.ts';
import { hasEndedOrWaits } from './client/follow.ts';
import type { Invocation } from './command.ts';

/** Tells how a request goes, each change once: as progress for a person, and as events for `--stream`. */
export function commentOn({ progress, event }: Invocation, controller: string): (outcome: Outcome) => void {
  const lastStates = new Map<string, string>();
  const hasChanged = (subject: string, state: unknown) => {
    const text = JSON.stringify(state);
    return lastStates.get(subject) !== text && Boolean(lastStates.set(subject, text));
  };

  function tellStatus({ status, behind, attention }: Outcome): void {
    if (hasChanged('status', status)) {
      event('status', { status });
      if (status === 'queued') progress('Queued. Pi reads it when the work before it ends.');
      if (status === 'working') progress('Working.');
    }
    if (status !== 'queued' || !behind || !hasChanged('behind', [behind.requestKey, attention])) return;
    progress(`It is behind: ${behind.text}`);
    if (attention) progress(`That waits for the owner at ${controller}${attention.page}`);
  }

  return (outcome) => {
    // A final status is printed last, after the calls that led to it.
    if (!hasEndedOrWaits(outcome)) tellStatus(outcome);
    for (const call of outcome.evidence ?? []) {
      const id = call.executionId ?? call.toolCallId;
      if (hasChanged(`call ${id}`, call)) event('call', call);
      if (call.status === 'running' && hasChanged(`start ${id}`, true))
        progress(`Running: ${call.intent ?? call.tool}`);
      // A running call has a summary only while its server does not answer.
      if (call.status === 'running' && hasChanged(`pause ${id}`, call.summary) && call.summary) progress(call.summary);
    }
    tellStatus(outcome);
  };
}
