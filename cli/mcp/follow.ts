import type { ToolError } from '../../controller/contract/mcp.ts';
import { plainText } from '../../controller/contract/text.ts';
import type { Outcome } from '../../controller/contract/wire.ts';
import type { Handle } from '../client/address.ts';
import { type Followed, type FollowOptions, followRequest, hasEndedOrWaits } from '../client/follow.ts';
import { describeProgress } from './brief.ts';
import { untilAny } from './signals.ts';
import type { ToolCall } from './tool.ts';

/** Follows a request for a tool, telling the host how it goes. */
export async function followWithProgress(
  handle: Handle,
  options: Pick<FollowOptions, 'accepted' | 'isEnough'> & { timeoutSeconds: number; stoppedBy: AbortSignal[] },
  { progress }: ToolCall,
): Promise<Omit<Followed, 'failure'> & { error: ToolError | null }> {
  const { isEnough = hasEndedOrWaits, stoppedBy } = options;
  let lastProgress = '';
  const onOutcome = (outcome: Outcome) => {
    const doing = plainText(describeProgress(outcome));
    if (doing !== lastProgress && !isEnough(outcome)) progress(doing);
    lastProgress = doing;
  };
  const { failure, outcome, timedOut } = await untilAny(stoppedBy, (signal) =>
    followRequest(handle, { ...options, signal, onOutcome }),
  );
  if (failure) return { outcome, timedOut, error: { code: failure.code, message: failure.message } };
  if (timedOut || (outcome && isEnough(outcome))) return { outcome, timedOut, error: null };
  const message = 'The wait was stopped. Pi was not: call hallvi_wait with the same handle.';
  return { outcome, timedOut, error: { code: 'read-stopped', message } };
}
