/** Stores what a running call reports: its output, and whether its server still answers. */

import { limits } from '../contract/limits.ts';
import { tail } from '../contract/text.ts';
import type { Output } from '../hosts/job-output.ts';
import { type Execution, explainPause, saveOutput } from '../store/executions.ts';
import type { CallContext, Run } from './command.ts';
import { throttle } from './throttle.ts';

interface Progress {
  listeners: Pick<CallContext, 'onOutput' | 'onJobEnd' | 'onContact'>;
  /** Stores no more live output. */
  stop(): void;
  lastOutput(): Output | undefined;
  /** When the call's job ended on the server, if it had one. */
  jobEndedAt(): string | undefined;
}

type Read = () => Output;

const outputIntervalMs = 250;
/** Redaction drops a margin from a text that was cut, so it is given more than is kept. */
const redactedCharacters = limits.outputCharacters + 16_384;
const outOfReach = 'The server has stopped answering. This may still be running there, so Hallvi is waiting for it.';

export function followProgress(run: Run, execution: Execution): Progress {
  let latest: Read | undefined;
  let endedAt: string | undefined;
  const live = throttle<Read>(outputIntervalMs, (read) => {
    try {
      storeOutput(run, execution, read(), true);
    } catch (error) {
      run.log('Live output could not be stored', error);
    }
  });
  return {
    listeners: {
      onOutput(read) {
        latest = read;
        live.offer(read);
      },
      onJobEnd(at) {
        // The server's clock counts whole seconds.
        endedAt = at && [at, execution.startedAt ?? at].sort()[1];
      },
      onContact(inReach) {
        try {
          explainPause(run.store, execution, inReach ? null : outOfReach);
        } catch (error) {
          run.log('A change of contact could not be stored', error);
        }
      },
    },
    stop: live.cancel,
    lastOutput: () => latest?.(),
    jobEndedAt: () => endedAt,
  };
}

export function storeOutput({ store, vault }: Run, execution: Execution, output: Output, isLive = false): void {
  const cut = output.cut || output.text.length > redactedCharacters;
  const edges = { cut, unfinished: isLive, brokenOff: output.unfinished, printed: true };
  saveOutput(store, execution, vault.redact(tail(output.text, redactedCharacters), edges), cut);
}
