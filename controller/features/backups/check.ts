import { inspectBackupsScript } from '../../runtime/compose/backups/scripts.ts';
import type { Check } from '../checks/check.ts';
import { programSeconds } from '../checks/check.ts';
import { saveInspection, stackWithPlan } from './inspect.ts';
import { readBackups } from './queries.ts';
import { backupStatusOf } from './status.ts';

/** `unknown` here means that the first backup or drill is still to come. That is a warning, and does not fail /check. */
const statuses = { good: 'passed', warning: 'warning', bad: 'failed', unknown: 'warning' } as const;

/** The age of the last good backup. What it reads is kept: if the server is lost, that is the list of backups. */
export const backupsCheck: Check = {
  id: 'backups',
  name: 'Backups',
  needsRunning: true,
  applies({ application }, store) {
    const { plan, sent, stopped } = readBackups(store, application.id);
    return application.host !== null && (plan ?? sent ?? stopped) !== null;
  },

  parts({ application }, store) {
    const stack = stackWithPlan(store, application);
    return stack ? [inspectBackupsScript(stack, programSeconds)] : [];
  },

  judge({ store, vault, subject: { application }, printed: [printed], now }) {
    if (printed?.exitCode) {
      const { awaitsData } = backupStatusOf(store, application) ?? {};
      return { finding: { status: 'unknown', found: 'Docker did not say whether backups are running', awaitsData } };
    }
    if (printed) saveInspection({ store, vault }, application.id, printed.text, new Date(now).toISOString());
    const status = backupStatusOf(store, application);
    if (!status) return {};
    const { tone, text, ...rest } = status;
    return { finding: { status: statuses[tone], found: text, ...rest } };
  },
};
