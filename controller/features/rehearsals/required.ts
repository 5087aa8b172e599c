/** What a rehearsal means for the release that it was of. */
import { Refusal } from '../../contract/refusal.ts';
import { counted } from '../../contract/text.ts';
import type { PreparedCall } from '../../operator/command.ts';
import { isProduction } from '../projects/members.ts';
import { canBackUp } from '../releases/backup-first.ts';
import type { ReleaseContext } from '../releases/context.ts';
import type { DeploymentPlan } from '../releases/plan.ts';
import { findRehearsal, subjectOf } from './queries.ts';
import { describeReport, doubtsOf } from './report.ts';

/** Adds what a rehearsal found to a release's approval, or has one come first. `source` is for the rehearsal's input. */
export function afterRehearsal<Plan extends DeploymentPlan>(
  { store, application }: ReleaseContext,
  call: PreparedCall<Plan>,
  source: { checkout?: string; from?: string } = {},
): PreparedCall<Plan> {
  const { release, replaces, endsDowntime } = call.plan;
  const hasBackups = canBackUp(store, application);
  if (!replaces || hasBackups === undefined) return call;
  // Staging reads the same hallvi.yaml, and often has no backups.
  const isRequired = release.recipe.rehearse && (hasBackups || isProduction(application));
  const report = findRehearsal(store, application.id, subjectOf(release, replaces));
  if (!report) {
    if (!isRequired) return call;
    if (!hasBackups)
      throw new Refusal(
        409,
        'The recipe requires a rehearsal, which needs a backup, and no backup plan is in force. Make one on the Backups screen, or set "rehearse" to false.',
      );
    const input = source.from ? { from: source.from } : { ref: release.commit, checkout: source.checkout };
    return { ...call, first: { command: 'rehearse', input } };
  }

  const { preview } = call;
  preview.details.unshift({ label: 'Rehearsal', value: describeReport(report).join('\n') });
  if (report.rollbackStarts === false && !endsDowntime)
    preview.risks.unshift({
      kind: 'disrupts',
      text: `In its rehearsal, release ${replaces.number} no longer started on the migrated data, so a rollback would fail.`,
    });
  for (const doubt of doubtsOf(report))
    preview.risks.unshift({ kind: 'disrupts', text: `Its rehearsal passed only in part. ${doubt}` });
  if (report.rowsLost === 0) return call;
  const loss = `In its rehearsal, this release lost ${counted(report.rowsLost, 'row')}.`;
  preview.risks.unshift({ kind: 'destroys-data', text: loss });
  return isRequired ? { ...call, insists: loss } : call;
}
