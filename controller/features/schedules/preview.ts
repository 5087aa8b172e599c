/** What the owner reads of a schedule before it is installed. */
import { limits } from '../../contract/limits.ts';
import type { CallPreview, Risk } from '../../contract/owner.ts';
import type { Schedule } from '../../contract/schedules.ts';
import { duration } from '../../contract/time.ts';
import { commandRisks } from '../../operator/risks.ts';
import type { ResolvedRecipe } from '../../runtime/compose/release.ts';
import { describeTimes } from '../../runtime/compose/resident/cron.ts';

export function scheduleDetail(
  label: string,
  schedule: Schedule,
  recipe: ResolvedRecipe,
): CallPreview['details'][number] {
  const { name, service = recipe.service, command, timeoutSeconds = limits.scheduleSeconds } = schedule;
  const limit = duration(timeoutSeconds * 1_000);
  return { label, value: `${name}: ${describeTimes(schedule)}, in ${service}, for up to ${limit}\n${command}` };
}

export const scheduleRisks = ({ name, command }: Schedule): Risk[] =>
  commandRisks(command).map(({ kind, text }) => ({ kind, text: `The scheduled job ${name}: ${text}` }));

export function isSameSchedule(one: Schedule, other: Schedule): boolean {
  return (['name', 'cron', 'timezone', 'service', 'command', 'timeoutSeconds'] as const).every(
    (field) => one[field] === other[field],
  );
}
