import { isResidentRunningScript } from '../../runtime/compose/resident/scripts.ts';
import { type Check, programSeconds } from '../checks/check.ts';
import { findStack } from '../releases/queries.ts';
import { inspectionScript, takeInspection } from './collect.ts';
import { residentStatus } from './status.ts';

/** Checks the resident, and collects from its journals what happened while Hallvi was off. */
export const residentCheck: Check<{ hasMore: boolean }> = {
  id: 'resident',
  name: 'On the server',
  silentWithoutServer: true,
  applies: ({ application }, store) => findStack(store, application.id) !== undefined,

  parts({ application }, store) {
    const script = inspectionScript(store, application);
    return script ? [script, isResidentRunningScript(programSeconds)] : [];
  },

  judge({ store, vault, subject: { application }, printed: [report, container], now }) {
    if (report?.exitCode)
      return {
        finding: { status: 'unknown', found: 'The resident’s journals could not be read', detail: report.text },
      };
    const hasMore = takeInspection({ store, vault }, application, {
      askedAt: new Date(now).toISOString(),
      printed: report?.text ?? '',
      isRunning: container?.exitCode === 0 ? container.text.trim() !== '' : null,
    });
    return { finding: residentStatus({ store, vault }, application), memo: { hasMore } };
  },
};
