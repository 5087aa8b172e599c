/** How a deployment ended, in words, from its job's output. */

import { type DeploymentResult, migrationWarning } from '../../../contract/releases.ts';
import { clipped, tail } from '../../../contract/text.ts';
import type { JobEnd } from '../../../hosts/job.ts';
import { risksThatStopped } from '../../../runtime/compose/deployment/data-risks.ts';
import { readSteps } from '../../../runtime/compose/deployment/steps.ts';
import { writeScale } from '../../cluster/describe.ts';
import { requestToAccept } from '../data-loss.ts';
import type { DeploymentPlan } from '../plan.ts';
import { describeRelease } from '../running.ts';

export function describeEnd(
  plan: DeploymentPlan,
  result: DeploymentResult,
  end: JobEnd,
  output: string,
  redact: (text: string) => string,
): { headline: string; cause?: string; nextStep?: string } {
  const { kind, release, upgrade, updates, adopts, rescales } = plan;
  const name = describeRelease(release);
  const [done, subject] = {
    deploy: upgrade
      ? [`Upgraded ${upgrade.service} with ${name}`, `The upgrade of ${upgrade.service} with ${name}`]
      : updates
        ? [`Updated ${updates.join(', ')} with ${name}`, `The update with ${name}`]
        : release.promotedFrom
          ? [`Promoted ${release.promotedFrom} as ${name}`, `The promotion of ${release.promotedFrom} as ${name}`]
          : [`Deployed ${name}`, `R${name.slice(1)}`],
    adoption: [`Adopted ${adopts} as ${name}`, `The adoption of ${adopts}`],
    rollback: [`Rolled back to ${name}`, `The rollback to ${name}`],
    restart: rescales
      ? [`Scaled ${name} to ${writeScale(rescales)}`, `Scaling ${name} to ${writeScale(rescales)}`]
      : [`Restarted ${name}`, `The restart of ${name}`],
  }[adopts ? 'adoption' : kind];
  // A log is redacted before it is shortened, which could cut a secret in two.
  const steps = readSteps(output).map((step) => ({ ...step, output: redact(step.output) }));
  if (result === 'live') {
    const compared = steps.find((step) => step.name === 'Compare the rows')?.output;
    const stayed =
      steps.find((step) => step.name === 'Read the Compose file')?.output.match(/^\S+ stays on .*/gm) ?? [];
    return {
      headline: done as string,
      cause: kind === 'rollback' ? [migrationWarning, ...stayed].join(' ') : compared,
    };
  }

  const step = steps.find(({ status }) => status !== 'done');
  if (step && risksThatStopped(output).length > 0) {
    // A preview's answer goes to its parent's conversation, where a deploy would release the branch.
    const request = plan.confinement?.unprivileged
      ? '/preview off for it, and then /preview again'
      : requestToAccept(plan);
    const nextStep = `Keep the data as its log says, or accept the loss with: ${request}`;
    const found = clipped(step.output.replace(/^(At risk|Accepted) \(\d+\)/gm, '$1'), 1_500);
    const cause = `${found}\nTo go on all the same, send: ${request}`;
    return { headline: `${subject} stopped, because it would put data at risk`, cause, nextStep };
  }
  if (end.kind === 'never-started') return { headline: `${subject} was interrupted before it changed anything` };
  const how =
    { unknown: 'was cut off', stopped: 'was stopped', 'timed-out': 'ran out of time' }[end.kind as string] ?? 'failed';
  const headline = `${subject} ${how}${step ? ` at the step “${redact(step.name)}”` : ''}`;
  const cause = ('reason' in end && end.reason) || lastLines(step?.output ?? '', 1_400);
  const putBack = steps.findLast(({ name }) => name === 'Put things back');
  if (putBack?.status !== 'failed' || putBack === step) return { headline, cause };
  return {
    headline: `${headline}, and not everything could be put back`,
    cause: `${cause}\nWhile putting things back:\n${lastLines(putBack.output, 700)}`.trim(),
  };
}

const lastLines = (log: string, limit: number): string =>
  log.length > limit ? tail(log, limit).replace(/^.*\n/, '…\n') : log;
