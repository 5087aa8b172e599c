import { endpointsScript } from '../../runtime/compose/state.ts';
import { runningDeployment } from '../releases/running.ts';
import type { Check } from './check.ts';
import { restartAdvice } from './check.ts';
import type { Subject } from './subject.ts';

const isShielded = ({ hasPassword, downtime, page }: Subject) => hasPassword || Boolean(downtime && page?.isPublished);

/** The further endpoints, asked from the proxy. The address check has the main one, unless the proxy keeps it out. */
export const endpointsCheck: Check = {
  id: 'endpoints',
  name: 'Endpoints',
  outage: true,
  needsRunning: true,
  applies: (subject, store) =>
    isShielded(subject) || Boolean(runningDeployment(store, subject.application)?.release.recipe.endpoints?.length),
  parts: (subject) => [endpointsScript(subject.stack ?? '', isShielded(subject))],

  judge({ printed: [printed] }) {
    const answers = [...(printed?.text ?? '').matchAll(/^(\S+:\d+) (?:HTTP (\d+))?( unhealthy)?/gm)];
    if (printed?.exitCode || answers.length === 0)
      return { finding: { status: 'unknown', found: 'The server did not say how they answer' } };
    const failures = answers
      .filter(([, , status, isUnhealthy]) => !(Number(status) < 500) || isUnhealthy)
      .map(([, name, status]) => `${name} ${status ? `answers HTTP ${status}` : 'does not answer'}`);
    if (failures.length > 0) {
      return {
        finding: { status: 'failed', found: `The endpoint ${failures.sort().join(', and ')}`, nextStep: restartAdvice },
      };
    }
    const names = answers.map(([, name]) => name).sort();
    return {
      finding: { status: 'passed', found: `${names.join(' and ')} ${names.length > 1 ? 'answer' : 'answers'}` },
    };
  },
};
