import { clipped } from '../../controller/contract/text.ts';
import type { Evidence, Outcome } from '../../controller/contract/wire.ts';

/** A call without its input and output, which hallvi_inspect gives by its id. */
export function briefCall({ executionId, tool, intent, status, exitCode, summary }: Evidence): object {
  return {
    executionId,
    tool,
    intent: clipped(intent, 100),
    status,
    exitCode,
    summary: summary && clipped(summary, 200),
  };
}

/** What is happening, for a progress notification. */
export function describeProgress({ status, evidence, behind }: Outcome): string {
  const running = evidence.findLast((call) => call.status === 'running');
  // A release prints a line like this as it begins each step.
  const step = running?.output
    .match(/^==> [^:\n]+$/gm)
    ?.at(-1)
    ?.slice(4);
  if (running?.summary) return running.summary;
  if (running) return `Running: ${running.intent}${step ? ` (${step})` : ''}`;
  if (status !== 'queued') return 'Pi is working';
  return behind ? `Queued behind: ${behind.text}` : 'Queued behind other work';
}
