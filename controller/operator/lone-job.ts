import { randomUUID } from 'node:crypto';
import type { Host } from '../hosts/host.ts';
import { LostContact, removeJob, runJob } from '../hosts/job.ts';
import { keepingOutput } from '../hosts/job-watch.ts';
import { describeJobEnd } from './job-result.ts';

const timeoutSeconds = 300;

/**
 * For a short script that is safe to run again, and must not be ended by a dropped connection. No call waits to collect it.
 * Resolves with why it failed, if it did.
 */
export async function runLoneJob(
  host: Host,
  command: string,
  quit: AbortSignal,
  secrets: Record<string, string> = {},
): Promise<string | undefined> {
  const job = { id: randomUUID(), host, timeoutSeconds, graceSeconds: 120, asRoot: false };
  const { watch, output } = keepingOutput({ stop: new AbortController().signal, quit, onOutput() {} });
  const end = await runJob(job, { command, secrets }, watch).catch((error) =>
    error instanceof LostContact ? ({ kind: 'unknown', reason: error.message } as const) : Promise.reject(error),
  );
  if (end.kind === 'exited') await removeJob(job, quit).catch(() => {});
  const { status, summary } = describeJobEnd(end, timeoutSeconds);
  return status === 'succeeded' ? undefined : output().text.trim() || (end.kind === 'not-sent' ? end.reason : summary);
}
