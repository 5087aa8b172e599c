import { setTimeout as sleep } from 'node:timers/promises';
import { programSaid } from '../contract/program-text.ts';
import { type Host, HostFailure } from './host.ts';
import { createOutputTail, type OutputTail } from './job-output.ts';
import { collectScript, type JobLaunch, launchScript, removeScript, stopScript } from './job-scripts.ts';

/** A command that runs detached on a host, at most once, whatever happens to the connection or to Hallvi. */
export interface Job extends Pick<JobLaunch, 'id' | 'timeoutSeconds' | 'graceSeconds'> {
  host: Host;
  asRoot: boolean;
}

export interface JobWatch {
  /** Ends the job. */
  stop: AbortSignal;
  /** Leaves the job running, and rejects with the signal's reason. */
  quit: AbortSignal;
  /** Called when there is more output. Reading costs time, so the listener chooses when to. */
  onOutput(read: OutputTail['read']): void;
  /** Called once it has ended, with the time if that was before this began to follow it. */
  onJobEnd?(at: string | undefined): void;
  /** Called when the host has stayed out of reach for a few attempts, and again once it answers. */
  onContact?(inReach: boolean): void;
}

export type JobEnd =
  | { kind: 'exited'; exitCode: number; lostOutput?: true }
  | { kind: 'timed-out' }
  | { kind: 'stopped' }
  /** Nothing reached the host. */
  | { kind: 'not-sent'; reason: string }
  /** The host has no trace of it. */
  | { kind: 'never-started' }
  | { kind: 'unknown'; reason: string };

/** The job may be running, or done, and cannot be asked. Nothing is decided: it can be collected later. */
export class LostContact extends Error {}

const shortestPatienceMs = 300_000;
/** A server that keeps closing the connection before a shell answers is broken, not briefly away. */
const unansweredAttempts = 4;
/** A connection that is back by then is not worth a word. */
const quietAttempts = 3;

/** Like `collectJob`, it rejects with LostContact when the host stays out of reach after the job may have begun. */
export function runJob(job: Job, launch: Pick<JobLaunch, 'command' | 'secrets'>, watch: JobWatch): Promise<JobEnd> {
  return followJob(job, watch, (again) => launchScript({ ...job, ...launch }, again));
}

/** Learns the real result of a job that was launched before, and never starts it. */
export function collectJob(job: Job, watch: JobWatch): Promise<JobEnd> {
  return followJob(job, watch);
}

/** Call it only once the job's result is committed. */
export async function removeJob({ host, id, asRoot }: Job, signal: AbortSignal): Promise<void> {
  const { exitCode, stderr } = await host.run(removeScript(id), { asRoot, signal });
  if (exitCode !== 0) throw new Error(`The job's folder could not be removed: ${stderr}`);
}

async function followJob(job: Job, watch: JobWatch, launch?: (again: boolean) => string): Promise<JobEnd> {
  const output = createOutputTail();
  let wasFound = false;
  // Counted in pauses and not by the clock, so that a night asleep uses none of it.
  let patienceMs = Math.max(shortestPatienceMs, job.timeoutSeconds * 1_000);

  for (let attempt = 0, failures = 0; ; attempt++) {
    const stopping = watch.stop.aborted;
    const launching = launch !== undefined && !wasFound && !stopping;
    if (launch && stopping && attempt === 0) return { kind: 'not-sent', reason: 'It was stopped before it began.' };
    try {
      const script = launching ? launch(attempt > 0) : collectScript(job.id, output.offset());
      const end = await attach(job, { script, launching }, watch, output, () => {
        if (failures > quietAttempts) watch.onContact?.(true);
        wasFound = true;
        failures = 0;
      });
      if (end.kind === 'never-started' && wasFound)
        return { kind: 'unknown', reason: 'Its folder on the server is gone.' };
      return end.kind === 'not-sent' && !(launching && attempt === 0) ? { ...end, kind: 'unknown' } : end;
    } catch (error) {
      if (!(error instanceof HostFailure)) throw error;
      if (launching && attempt === 0 && !wasFound && error.kind !== 'dropped')
        return { kind: 'not-sent', reason: error.message };
      if (stopping || (!wasFound && error.kind === 'dropped' && failures >= unansweredAttempts))
        return {
          kind: 'unknown',
          reason: `${error.message} The command may still be running. Hallvi stops it once it can reach the server.`,
        };
      if (error.kind === 'refused' || patienceMs <= 0) throw new LostContact(error.message);
    }
    if (failures === quietAttempts) watch.onContact?.(false);
    const pauseMs = Math.min(100 * 2 ** failures++, 5_000);
    patienceMs -= pauseMs;
    await sleep(pauseMs, undefined, { signal: AbortSignal.any([watch.stop, watch.quit]) }).catch(() =>
      watch.quit.throwIfAborted(),
    );
  }
}

/** Follows the job over one connection. */
async function attach(
  job: Job,
  { script, launching }: { script: string; launching: boolean },
  watch: JobWatch,
  output: OutputTail,
  onFound: () => void,
): Promise<JobEnd> {
  const { host, asRoot } = job;
  const [calledOff, over] = [new AbortController(), new AbortController()];
  let end: JobEnd | undefined;
  let found = false;

  const stop = () => {
    if (found) void deliverStop(job, watch.quit, over.signal);
    // A launch that is still connecting is called off. The next attempt learns whether it got through.
    else if (launching) calledOff.abort(new HostFailure('dropped', 'The launch was called off.'));
  };
  watch.stop.addEventListener('abort', stop);

  try {
    const { stderr } = await host.run(script, {
      asRoot,
      signal: AbortSignal.any([watch.quit, calledOff.signal]),
      onFrame([kind, ...words]) {
        if (kind === 'output') output.seek(Number(words[0]));
        if (kind === 'result') {
          end = parseResult(words);
          // A command that a signal killed may have been half way through a word.
          if (end.kind === 'exited' && end.exitCode <= 128 && words[2] === 'whole') output.finish();
          const secondsAgo = Number(words[3]);
          watch.onJobEnd?.(secondsAgo > 0 ? new Date(Date.now() - secondsAgo * 1_000).toISOString() : undefined);
        }
        if (kind !== 'following') return;
        found = true;
        onFound();
        if (watch.stop.aborted) stop();
      },
      onData(bytes) {
        output.append(bytes);
        watch.onOutput(output.read);
      },
    });
    if (!end && found) throw new HostFailure('dropped', 'The shell that followed the command ended early.');
    return (
      end ?? {
        kind: 'not-sent',
        reason: `Hallvi could not prepare its job folder in ~/.hallvi. Check that the disk has room and the home folder can be written. ${programSaid('The server', stderr.trim().split('\n').at(-1) ?? '')}`,
      }
    );
  } catch (error) {
    if (end) return end;
    throw error;
  } finally {
    watch.stop.removeEventListener('abort', stop);
    over.abort();
  }
}

/** Keeps trying until the job has heard, or the connection that follows it is over. */
async function deliverStop({ host, id, asRoot }: Job, quit: AbortSignal, over: AbortSignal): Promise<void> {
  while (!quit.aborted && !over.aborted) {
    const sent = await host.run(stopScript(id), { asRoot, signal: quit }).catch(() => undefined);
    if (sent?.exitCode === 0) return;
    await sleep(1_000, undefined, { signal: over }).catch(() => {});
  }
}

function parseResult([result, code, output]: string[]): JobEnd {
  if (result === 'exit' && /^\d+$/.test(code ?? ''))
    return { kind: 'exited', exitCode: Number(code), ...(output === 'partial' && { lostOutput: true }) };
  if (result === 'timeout') return { kind: 'timed-out' };
  if (result === 'stop') return { kind: 'stopped' };
  if (result === 'never') return { kind: 'never-started' };
  return {
    kind: 'unknown',
    reason: 'It ended without leaving an exit code, as when the server restarts or its disk is full.',
  };
}
