import { type Downtime, describeDowntime, waysToEnd } from '../../contract/downtime.ts';
import { downtimeScript, parseDowntimes } from '../../runtime/compose/downtime.ts';
import { containersScript, runningServices } from '../../runtime/compose/state.ts';
import { listDowntimes } from '../../store/downtimes.ts';
import type { Store } from '../../store/store.ts';
import { type Check, programSeconds, type Verdict } from '../checks/check.ts';
import { downtimeKey, type Subject } from '../checks/subject.ts';
import { findStack } from '../releases/queries.ts';
import { rememberDowntimes } from './stopped.ts';

const stackOf = ({ application }: Subject, store: Store) => findStack(store, application.id)?.name ?? '';

/**
 * Whether an application is as it was left. It has no finding for one that is in no downtime, but learns from the server
 * of a stop or a start whose end Hallvi missed.
 */
export const downtimeCheck: Check = {
  id: 'downtime',
  name: 'Downtime',
  silentWithoutServer: true,
  applies: ({ stack, downtime }) => stack !== null || downtime !== undefined,
  parts: (subject, store) => [downtimeScript(stackOf(subject, store)), containersScript(programSeconds)],

  judge({ store, subject, printed: [marks, docker], visit, changing }) {
    const { application, downtime, page } = subject;
    const isCurrent = !changing && downtimeKey(listDowntimes(store, application.id)) === subject.downtimeKey;
    if (isCurrent && marks?.exitCode === 0) rememberDowntimes(store, application.id, parseDowntimes(marks.text));
    if (!downtime) return {};

    if (downtime.kind === 'maintenance') {
      const answer = page?.isPublished ? visit?.answer : undefined;
      return answer && !answer.isDowntimePage
        ? unexpected(`Visitors get HTTP ${answer.status}, and not the page`, 'Send /maintenance on again, or off.')
        : asLeft(downtime);
    }
    const running = runningServices(stackOf(subject, store), docker?.text ?? '');
    if (running.length === 0 || changing) return asLeft(downtime);
    return unexpected(
      `Something has started ${running.join(' and ')}${visit?.answer?.isDowntimePage ? ', and visitors are still turned away' : ''}`,
      downtime.kind === 'down' ? 'Send /up to keep it running, or /down again.' : 'Send /deploy, or /teardown again.',
    );
  },
};

/** Never "passed", so that a script which runs /check does not take a stopped application for a healthy one. */
const asLeft = (downtime: Downtime): Verdict => ({
  finding: {
    status: downtime.kind === 'maintenance' ? 'warning' : 'unknown',
    found: describeDowntime(downtime),
    nextStep: waysToEnd[downtime.kind],
  },
});

const unexpected = (found: string, nextStep: string): Verdict => ({ finding: { status: 'warning', found, nextStep } });
