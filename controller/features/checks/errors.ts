import { counted } from '../../contract/text.ts';
import { errorRateScript, parseErrorRate } from '../../runtime/compose/proxy/error-rate.ts';
import type { Check } from './check.ts';
import { endedIncidents, hasOpenIncident } from './queries/incidents.ts';

/** How visitors' own requests fare. An application can pass its health check and fail all of those. */
export const errorsCheck: Check<{ failingIn: string | null }> = {
  id: 'errors',
  name: 'Errors',
  silentWithoutServer: true,
  applies: ({ stack, downtime, page }) => stack !== null && page !== null && !downtime,

  parts({ stack, application }, store) {
    const outageEnd = endedIncidents(store, application.id, 5).find(({ kind }) => kind === 'outage')?.endedAt;
    return [errorRateScript(stack ?? '', outageEnd ? Math.ceil(Date.parse(outageEnd) / 1_000) : 0)];
  },

  judge({ store, subject: { application, deployment }, printed: [printed], memo }) {
    const { rate, requests, failed } = parseErrorRate(printed?.text ?? '');
    const isOpen = hasOpenIncident(store, application.id, 'errors');
    // An application with few visitors must not stay red for the errors of a release that has been replaced.
    if (rate === 'none' && (!isOpen || (memo && deployment !== memo.failingIn && deployment !== 'changing'))) return {};
    if (rate === 'none') return { memo, finding: { status: 'unknown', found: 'No request has come since the errors' } };
    const found = `${failed} of the last ${counted(requests, 'request')} failed`;
    if (rate !== 'high' && !(rate === 'raised' && isOpen)) return { finding: { status: 'passed', found } };
    const nextStep = 'Traffic lists the paths that fail. Read its logs, or send /rollback if a release caused it.';
    return { memo: { failingIn: deployment }, finding: { status: 'failed', found, nextStep } };
  },
};
