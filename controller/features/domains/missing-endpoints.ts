/** Domains that lead to an endpoint which a release lacks. The regular checks visit only the main one, and would pass. */
import type { CheckStep } from '../../contract/access.ts';
import { type Domain, describeTarget, domainLabel } from '../../contract/sites.ts';
import { forgetRecord } from '../../ledger/history/records.ts';
import { activeRecords } from '../../store/records.ts';
import { now } from '../../store/store.ts';
import type { ConclusionContext } from '../releases/context.ts';
import { serverOf } from '../releases/running.ts';
import { lastPublicCheck, savePublicCheck } from './queries.ts';
import { planCheck, saveCheck } from './run-check.ts';

const stepName = 'Endpoint of';

export const describeStranded = (domain: Domain): string =>
  `${domainLabel(domain)} ${describeTarget({ ...domain, stripPath: false })}, which this release does not have. Its visitors get an error.`;

/** Call it once a release is live. They count as a failed public check, until the next one or a release that has them. */
export function recordStranded(context: ConclusionContext, stranded: Domain[]): void {
  const { store, application, operation, executionId } = context;
  if (application.host?.kind !== 'ssh') return;
  const steps = stranded.map(
    (domain): CheckStep => ({
      name: `${stepName} ${domainLabel(domain)}`,
      status: 'failed',
      found: `It ${describeTarget({ ...domain, stripPath: false })}, which the running release does not have`,
      fix: `Deploy that endpoint again, or send /domain remove ${domainLabel(domain)}.`,
    }),
  );
  if (steps.length > 0) {
    saveCheck(
      store,
      { applicationId: application.id, seq: operation.seq, executionId },
      planCheck(store, application),
      {
        steps,
        probes: [],
        checkedAt: now(),
      },
    );
  } else if (lastPublicCheck(store, application)?.steps[0]?.name.startsWith(stepName)) {
    const server = serverOf(application.host);
    store.write(() => {
      const id = savePublicCheck(store, application.id, server, null);
      for (const record of activeRecords(store, application.id)) if (record.id === id) forgetRecord(store, record, []);
    });
  }
}
