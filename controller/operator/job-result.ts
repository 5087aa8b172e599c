import { duration } from '../contract/time.ts';
import type { JobEnd } from '../hosts/job.ts';
import type { CallEnd } from './command.ts';

const lostOutput = ' The end of its output may be missing, as when the server’s disk fills or the server restarts.';

/** How a job ended, as a call's result. */
export function describeJobEnd(end: JobEnd, timeoutSeconds: number): CallEnd {
  return { ...describe(end, timeoutSeconds), needsCleanUp: end.kind !== 'not-sent' };
}

function describe(end: JobEnd, timeoutSeconds: number): CallEnd {
  switch (end.kind) {
    case 'exited':
      return {
        status: end.exitCode === 0 ? 'succeeded' : 'failed',
        exitCode: end.exitCode,
        summary: `The command exited with code ${end.exitCode}.${end.lostOutput ? lostOutput : ''}`,
      };
    case 'timed-out':
      return {
        status: 'failed',
        summary: `The command timed out after ${duration(timeoutSeconds * 1_000)} and was ended.`,
      };
    case 'stopped':
      return { status: 'interrupted', summary: 'The owner pressed Stop, which ended the command part way.' };
    case 'not-sent':
      return { status: 'failed', summary: `The command did not run. ${end.reason}` };
    case 'never-started':
      return {
        status: 'interrupted',
        summary: 'The server has no trace of this command, so it most likely never started. It was not sent again.',
      };
    case 'unknown':
      return {
        status: 'interrupted',
        summary: `The command's result is unknown, and it was not run again. ${end.reason}`,
      };
  }
}
