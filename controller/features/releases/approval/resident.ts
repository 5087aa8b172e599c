/** What the owner reads of a deployment's schedules and its guard. The server acts on both without asking again. */
import type { CallPreview, Risk } from '../../../contract/owner.ts';
import { stackPath } from '../../../runtime/compose/names.ts';
import { describeTerms } from '../../guard/report.ts';
import { installStep, usesDocker } from '../../resident/job.ts';
import { isSameSchedule, scheduleDetail, scheduleRisks } from '../../schedules/preview.ts';
import type { DeploymentPlan } from '../plan.ts';

function changesOf({ release, replaces, carried = [] }: DeploymentPlan) {
  const [before, after] = [replaces?.recipe.schedules ?? [], release.recipe.schedules ?? []];
  const changed = after.filter((schedule) => !before.some((it) => isSameSchedule(it, schedule)));
  return {
    changed: changed.map((schedule) => ({ schedule, isNew: !before.some(({ name }) => name === schedule.name) })),
    removed: before.filter(({ name }) => !after.some((it) => it.name === name)).map(({ name }) => name),
    kept: after.filter((schedule) => !changed.includes(schedule)).map(({ name }) => name),
    own: carried.filter(({ from }) => from === 'owner'),
  };
}

const leftBehind = (stack: string): Risk => ({
  kind: 'disrupts',
  text: `If the old server still runs, so do its scheduled jobs, alerts and heartbeat. To end those, run there: rm -r ~/${stackPath(stack)}/resident`,
});

export function residentPreview(plan: DeploymentPlan): Pick<CallPreview, 'details' | 'risks'> & { steps: string[] } {
  const { release, guard, installsResident } = plan;
  const { changed, removed, kept, own } = changesOf(plan);
  const listed = (label: string, names: string[]) => (names.length > 0 ? [{ label, value: names.join(', ') }] : []);
  return {
    steps: installsResident ? [installStep] : [],
    details: [
      ...changed.map(({ schedule, isNew }) =>
        scheduleDetail(isNew ? 'New schedule' : 'Changed schedule', schedule, release.recipe),
      ),
      ...own.map((schedule) => scheduleDetail('Schedule from the old server', schedule, release.recipe)),
      ...listed('Schedules as before', kept),
      ...listed('Schedules that end', removed),
      ...(guard ? [{ label: 'Guard', value: describeTerms(guard) }] : []),
    ],
    risks: [
      ...changed.flatMap(({ schedule }) => scheduleRisks(schedule)),
      ...(installsResident ? [usesDocker] : []),
      ...(plan.leavesResident ? [leftBehind(plan.stack)] : []),
    ],
  };
}

/** A recipe is saved without asking, and hallvi.yaml is anyone's who can commit. A rollback brings back what was approved. */
export function residentReasonToAsk(plan: DeploymentPlan): string | undefined {
  const { kind, release, replaces, installsResident } = plan;
  if (kind !== 'deploy') return undefined;
  if (changesOf(plan).changed.length > 0) return 'It adds or changes a scheduled job, which then runs without asking.';
  if (release.recipe.guard?.rollback && !replaces?.recipe.guard?.rollback)
    return 'It lets the server roll releases back by itself.';
  return installsResident ? 'It installs the resident on the server.' : undefined;
}
