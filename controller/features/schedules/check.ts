import { isFailure } from '../../contract/schedules.ts';
import { counted, tail } from '../../contract/text.ts';
import type { Check } from '../checks/check.ts';
import { observedResident } from '../resident/queries.ts';
import { lastConclusiveRun } from './queries.ts';
import { describeRun } from './runs.ts';

/** It reads what the resident's check, which comes before it, has collected. */
export const schedulesCheck: Check = {
  id: 'schedules',
  name: 'Schedules',
  needsRunning: true,
  raisedByServer: true,
  applies: ({ stack }) => stack !== null,

  judge({ store, subject: { application }, inspection }) {
    const active = observedResident(store, application)?.schedules.filter(({ paused }) => !paused) ?? [];
    const runs = active.flatMap(({ name }) => lastConclusiveRun(store, application.id, name) ?? []);
    if (runs.length === 0 || inspection?.failure) return {};
    const failed = runs.find(({ status }) => isFailure(status));
    if (!failed) {
      const subject = runs.length === 1 ? runs[0]?.name : `each of ${counted(runs.length, 'job')}`;
      return { finding: { status: 'passed', found: `The last run of ${subject} succeeded` } };
    }
    const nextStep = `Read its output in Settings, Schedules. Then send /schedule run ${failed.name}.`;
    const found = describeRun(failed).replace(/\.$/, '');
    return { finding: { status: 'failed', found, detail: tail(failed.output, 300) || undefined, nextStep } };
  },
};
