import { endpointsScript } from '../../runtime/compose/state.ts';
import { runningDeployment } from '../releases/running.ts';
import type { Check } from './check.ts';

/** The further endpoints, asked from the proxy. The address check has the main one. */
export const endpointsCheck: Check = {
  id: 'endpoints',
  name: 'Endpoints',
  outage: true,
  applies: ({ application }, store) => Boolean(runningDeployment(store, application)?.release.recipe.endpoints?.length),
  parts: ({ stack }) => [endpointsScript(stack ?? '')],

  judge({ printed: [printed] }) {
    const answers = [...(printed?.text ?? '').matchAll(/^(\S+:\d+) (?:HTTP (\d+))?/gm)];
    if (printed?.exitCode || answers.length === 0)
      return { finding: { status: 'unknown', found: 'The server did not say how they answer' } };
    const failures = answers
      .filter(([, , status]) => !(Number(status) < 500))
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
