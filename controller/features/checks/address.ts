import { hostAdvice, mayRefuseHost } from '../../contract/releases.ts';
import { readSetting } from '../../store/settings.ts';
import type { Check } from './check.ts';
import { restartAdvice } from './check.ts';

export const addressCheck: Check = {
  id: 'address',
  name: 'Address',
  outage: true,
  needsRunning: true,
  applies: ({ page, downtime }) => page !== null && !(downtime && page.isPublished),

  judge({ store, subject: { application, page, stack }, visit, inspection }) {
    const { answer, problem } = visit ?? {};
    if (answer && answer.status < (page?.isHealthPath ? 400 : 500)) {
      const found = `The address answers HTTP ${answer.status} in ${Math.round(answer.ms)} ms`;
      const measures = { latency: answer.ms };
      if (stack && mayRefuseHost(answer.status))
        return { finding: { status: 'warning', found, nextStep: hostAdvice }, measures };
      return { finding: { status: 'passed', found }, measures };
    }
    if (page?.isPrivateLink && inspection?.failure)
      return { finding: { status: 'unknown', found: 'The private link needs the server' } };
    if (readSetting(store, 'sampleApplicationId') === application.id && !answer)
      return { finding: { status: 'unknown', found: 'The sample is not running' } };
    return {
      finding: {
        status: 'failed',
        found: answer ? `The address answers HTTP ${answer.status}` : 'The address does not answer',
        detail: problem,
        nextStep: stack ? restartAdvice : 'Have Pi investigate.',
      },
    };
  },
};
