import { endpointsScript } from '../../runtime/compose/state.ts';
import { runningDeployment } from '../releases/running.ts';
import type { Check } from './check.ts';

/** The further endpoints, asked from the proxy. The address check has the main one, unless a password keeps it out. */
export const endpointsCheck: Check = {
  id: 'endpoints',
  name: 'Endpoints',
  outage: true,
  applies: ({ application, hasPassword }, store) =>
    hasPassword || Boolean(runningDeployment(store, application)?.release.recipe.endpoints?.length),
  parts: ({ stack, hasPassword }) => [endpointsScript(stack ?? '', hasPassword)],

  judge({ printed: [printed] }) {
    const answers = [...(printed?.text ?? '').matchAll(/^(\S+:\d+) (?:HTTP (\d+))?( unhealthy)?/gm)];
    if (printed?.exitCode || answers.length === 0)
      return { finding: { status: 'unknown', found: 'The server did not say how they answer' } };
    const failures = answers
      .filter(([, , status, isUnhealthy]) => !(Number(status) < 500) || isUnhealthy)
      .map(([, name, status]) => `${name} ${status ? `answers HTTP ${status}` : 'does not answer'}`);
    if (failures.length > 0) {
      const nextStep = 'Read its logs, send /restart, or have Pi investigate.';
      return { finding: { status: 'failed', found: `The endpoint ${failures.sort().join(', and ')}`, nextStep } };
    }
    const names = answers.map(([, name]) => name).sort();
    return {
      finding: { status: 'passed', found: `${names.join(' and ')} ${names.length > 1 ? 'answer' : 'answers'}` },
    };
  },
};
