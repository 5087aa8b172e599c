/** What `exec` and `wait` print, and the exit code that goes with it. */

import type { RequestStatus } from '../controller/contract/wire.ts';
import { formatHandle, type Handle } from './client/address.ts';
import { aheadNotice } from './client/checkout.ts';
import { Failure } from './client/failure.ts';
import { type Followed, type FollowOptions, followRequest } from './client/follow.ts';
import { withWholeOutput } from './client/output.ts';
import { type Invocation, requestOptions, requestOptionsHelp } from './command.ts';
import { commentOn } from './commentary.ts';
import { describeReport, outputOf, type Report } from './describe.ts';
import { paintFor } from './paint.ts';

type Known = Partial<Followed> &
  Pick<Report, 'accepted'> &
  Partial<Pick<Report, 'stoppedByUser' | 'background' | 'notice'>>;

export interface Wording {
  /** The evidence has all the output that Hallvi keeps. */
  wholeOutput?: boolean;
  /** Only the call's output goes to stdout, so that a script can pipe it. */
  outputAlone?: boolean;
  describe?: typeof describeReport;
}

const exitCodes: Record<RequestStatus, number> = {
  completed: 0,
  failed: 1,
  'waiting-for-approval': 2,
  'waiting-for-input': 2,
  queued: 3,
  working: 3,
  cancelled: 4,
  interrupted: 4,
};

export const followOptions = { ...requestOptions, timeout: { type: 'string' }, stream: { type: 'boolean' } } as const;

export const followOptionsHelp = `  --timeout SECONDS        Stop watching after this long; 0 reads the state once. It never limits the work
  --stream                 Print one JSON event a line as the work goes. The last line is the result
${requestOptionsHelp}

Exit codes:
    0  Completed. A command succeeded. Pi only finished answering, perhaps to say that it failed
    1  Failed, refused or not known
    2  Waiting for the owner's approval or input
    3  Still going at the timeout
    4  Cancelled or interrupted
  130  Ctrl-C. The work goes on`;

export function parseTimeout(text: string | undefined): number | undefined {
  if (text !== undefined && !/^\d*\.?\d+$/.test(text.trim()))
    throw new Failure('usage', '--timeout takes a number of seconds, 0 or more.');
  return text === undefined ? undefined : Number(text);
}

/** Follows a request, telling a person how it goes, then reports it. */
export async function followAndReport(
  invocation: Invocation,
  handle: Handle,
  options: Pick<FollowOptions, 'timeoutSeconds' | 'signal' | 'accepted'>,
  wording: Wording = {},
): Promise<number> {
  const followed = await followRequest(handle, { ...options, onOutcome: commentOn(invocation, handle.controller) });
  const { outcome } = followed;
  if (outcome && wording.wholeOutput)
    outcome.evidence = await Promise.all(outcome.evidence.map((call) => withWholeOutput(handle, call, options.signal)));
  return report(
    invocation,
    handle,
    {
      ...followed,
      accepted: followed.outcome || options.accepted ? true : null,
      stoppedByUser: options.signal.aborted,
      notice: await aheadNotice(outcome),
    },
    wording,
  );
}

/** Prints what is known of a request, and returns the exit code. */
export function report(
  invocation: Invocation,
  handle: Handle,
  { outcome, failure, ...known }: Known,
  wording: Wording = {},
): number {
  const result: Report = {
    ...handle,
    handle: formatHandle(handle),
    accepted: known.accepted,
    status: failure ? null : (outcome?.status ?? null),
    timedOut: known.timedOut ?? false,
    stoppedByUser: known.stoppedByUser ?? false,
    background: known.background ?? false,
    operation: outcome?.operation ?? null,
    answer: outcome?.answer ?? null,
    answerTruncated: outcome?.answerTruncated ?? false,
    result: outcome?.result,
    notice: known.notice,
    failure: outcome?.failure ?? null,
    attention: outcome?.attention ? { ...outcome.attention, page: handle.controller + outcome.attention.page } : null,
    behind: outcome?.behind,
    dismissed: outcome?.dismissed,
    guard: outcome?.guard,
    wentLive: outcome?.wentLive,
    evidence: outcome?.evidence ?? [],
    evidenceOmitted: outcome?.evidenceOmitted ?? 0,
    followUpRequestKey: outcome?.followUpRequestKey ?? null,
    error: failure ? { code: failure.code, message: failure.message } : null,
  };
  if (failure) invocation.progress(`hallvi: ${failure.message}`);
  if (wording.outputAlone) printOutputAlone(invocation, result);
  else invocation.print(result, wording.describe ?? describeReport);
  if (result.stoppedByUser) return 130;
  if (failure) return 1;
  return result.status ? (exitCodes[result.status] ?? 1) : 0;
}

function printOutputAlone({ print, progress }: Invocation, result: Report): void {
  const [call] = result.evidence;
  const hasEnded = result.status === 'completed' || result.status === 'failed';
  print(result, (plain) => (hasEnded ? outputOf(plain) : ''));
  if (call?.outputTruncated) progress('Earlier output is not kept.');
  progress(hasEnded ? (result.failure ?? result.answer ?? '') : describeReport(result, paintFor(process.stderr)));
}
