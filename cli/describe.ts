/** The words and colours that a person reads. What reaches these functions has lost its control sequences already. */

import type { GuardReport } from '../controller/contract/guard.ts';
import { describeEvidence } from '../controller/contract/guard-evidence.ts';
import type { CallStatus, Condition, Evidence, Outcome, RequestStatus } from '../controller/contract/wire.ts';
import type { Handle } from './client/address.ts';
import type { FailureCode } from './client/failure.ts';
import type { Colour, Paint } from './paint.ts';

export interface Report extends Handle, Omit<Outcome, 'status'> {
  handle: string;
  accepted: boolean | null;
  status: RequestStatus | null;
  timedOut: boolean;
  stoppedByUser: boolean;
  background: boolean;
  notice?: string;
  error: { code: FailureCode; message: string } | null;
}

const shownOutputLines = 12;

const statusColours: Record<RequestStatus | CallStatus, Colour> = {
  queued: 'waiting',
  working: 'waiting',
  running: 'waiting',
  'awaiting-approval': 'waiting',
  'waiting-for-approval': 'waiting',
  'waiting-for-input': 'waiting',
  interrupted: 'waiting',
  // Not green: that Pi finished answering is no evidence that the work succeeded.
  completed: 'strong',
  succeeded: 'good',
  failed: 'bad',
  declined: 'quiet',
  cancelled: 'quiet',
};

const toneColours: Record<Condition['tone'], Colour> = { live: 'good', warn: 'waiting', bad: 'bad', muted: 'quiet' };

export function describeCondition({ tone, text }: Condition, paint: Paint): string {
  return paint(toneColours[tone] ?? 'quiet', text);
}

export function describeCall(
  { tool, target, intent, status, exitCode }: Pick<Evidence, 'tool' | 'target' | 'intent' | 'status' | 'exitCode'>,
  paint: Paint,
): string {
  const ending = `${status}${typeof exitCode === 'number' ? `, exit ${exitCode}` : ''}`;
  const what = paint('quiet', `(${tool}${target ? ` on ${target}` : ''})`);
  return `${intent ?? tool} ${what}: ${paint(statusColours[status] ?? 'quiet', ending)}`;
}

export function describeReport(report: Report, paint: Paint): string {
  const { status, accepted, attention, evidenceOmitted } = report;
  const ended = status === 'completed' || status === 'failed' || status === 'cancelled';
  const followable = accepted !== false && !ended && report.error?.code !== 'request-not-found';
  const withoutStatus = accepted === false ? 'not accepted' : accepted && report.background ? 'accepted' : 'not known';
  return [
    evidenceOmitted > 0 && `(${evidenceOmitted} earlier calls are not shown)`,
    ...report.evidence.map((call) => [describeCall(call, paint), ...outputLines(report, call, paint)].join('\n')),
    report.answer && `${report.answer}${report.answerTruncated ? '\n(The answer was cut short.)' : ''}`,
    report.failure,
    report.wentLive && paint('waiting', `Release ${report.wentLive} went live, although the request was cut short.`),
    report.guard && describeGuard(report.guard, paint),
    report.notice && paint('waiting', report.notice),
    report.dismissed && `The owner dismissed, without an answer: ${report.dismissed.join(' ')}`,
    report.behind && `It is queued behind: ${report.behind.text}`,
    attention && `${paint('waiting', 'The owner is needed:')} ${attention.reason}\n${attention.page}`,
    `Status: ${status ? paint(statusColours[status] ?? 'quiet', status) : withoutStatus}${
      followable ? `\nFollow it with: hallvi wait ${report.handle}` : ''
    }`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function describeGuard({ summary, evidence }: GuardReport, paint: Paint): string {
  return evidence ? [paint('bad', summary), ...describeEvidence(evidence), evidence.log].join('\n').trim() : summary;
}

/** For a verb whose output is what was asked for. Once it has ended, that is printed whole and as it is. */
export function describeVerbReport(report: Report, paint: Paint): string {
  const {
    status,
    evidence: [call],
    answer,
    failure,
  } = report;
  if (!call || (status !== 'completed' && status !== 'failed')) return describeReport(report, paint);
  const output = outputOf(report);
  const ending = failure ?? answer ?? '';
  return [
    call.outputTruncated && paint('quiet', '(Earlier output is not kept.)'),
    output,
    output ? paint('quiet', ending) : ending,
  ]
    .filter(Boolean)
    .join('\n');
}

/** What a verb's one call printed. */
export function outputOf({ evidence: [call] }: Report): string {
  return !call || call.output === call.summary ? '' : call.output.trimEnd();
}

function outputLines({ applicationId }: Report, call: Evidence, paint: Paint): string[] {
  const output = call.output.trimEnd();
  if (!call.target || !output) return [];
  const lines = output.split('\n');
  const more = `  Earlier output: hallvi inspect ${applicationId} --execution ${call.executionId}`;
  return [
    ...(call.executionId && (call.outputTruncated || lines.length > shownOutputLines) ? [paint('quiet', more)] : []),
    ...lines.slice(-shownOutputLines).map((line) => `  ${paint('quiet', '|')} ${line}`),
  ];
}
