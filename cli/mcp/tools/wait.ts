import { z } from 'zod';
import { pagePath } from '../../../controller/contract/addresses.ts';
import type { ToolError } from '../../../controller/contract/mcp.ts';
import { plainText } from '../../../controller/contract/text.ts';
import type { Outcome } from '../../../controller/contract/wire.ts';
import { formatHandle, parseHandle, refuseOtherController } from '../../client/address.ts';
import { type Followed, followRequest, hasEndedOrWaits } from '../../client/follow.ts';
import { untilAny } from '../signals.ts';
import { defineTool, readsOnly } from '../tool.ts';

export const wait = defineTool({
  name: 'hallvi_wait',
  title: 'Follow a request',
  description:
    "Reads a request's status, answer and evidence by its handle, and returns as soon as it ends or needs the owner. It never sends, approves or restarts work. On `timedOut`, call it again. When `attention` is set, give the owner its reason and `page`, then call it again with the same handle.",
  input: z.object({
    handle: z.string().max(500).describe('The `handle` from hallvi_exec, unchanged.'),
    timeout_seconds: z.number().min(0).max(20).default(0).describe('How long to wait. 0 reads once.'),
  }),
  annotations: readsOnly,

  async run({ handle: text, timeout_seconds: timeoutSeconds }, { controller, uiUrl, signal, hungUp, progress }) {
    const handle = parseHandle(text);
    refuseOtherController(handle, controller);
    let told = '';
    const onOutcome = (outcome: Outcome) => {
      const doing = describe(outcome);
      if (doing !== told && !hasEndedOrWaits(outcome)) progress(doing);
      told = doing;
    };
    // A script that pipes in its calls has hung up before they are answered, so a single read still finishes.
    const followed = await untilAny(timeoutSeconds > 0 ? [signal, hungUp] : [signal], (stopped) =>
      followRequest(handle, { timeoutSeconds, signal: stopped, onOutcome }),
    );
    const { outcome, timedOut } = followed;
    const error = errorOf(followed);
    return {
      ...handle,
      handle: formatHandle(handle),
      page: uiUrl + pagePath(handle.applicationId, handle.chatId),
      ...outcome,
      timedOut,
      error,
      ...(error && { status: null, lastKnownStatus: outcome?.status }),
    };
  },
});

function describe({ status, evidence }: Outcome): string {
  const running = evidence.findLast((call) => call.status === 'running');
  if (running) return `Running: ${plainText(running.intent)}`;
  return status === 'queued' ? 'Queued behind other work' : 'Pi is working';
}

function errorOf({ outcome, timedOut, failure }: Followed): ToolError | null {
  if (failure) return { code: failure.code, message: failure.message };
  if (timedOut || (outcome && hasEndedOrWaits(outcome))) return null;
  return { code: 'read-stopped', message: 'The wait was stopped. Pi was not: call hallvi_wait with the same handle.' };
}
