/** The files of a deployment that are for the resident. remote/resident/release.sh describes them. */
import type { ObservedSchedule } from '../../../contract/schedules.ts';
import type { ResolvedRecipe } from '../release.ts';
import { scheduleFile } from './scripts.ts';

export interface ResidentWork {
  /** The owner's own schedules and pauses, which another server had. */
  carried?: ObservedSchedule[];
  guard?: { seconds: number; rollback?: { id: string; release: { number: number } } };
}

export const needsResident = ({ schedules, guard }: ResolvedRecipe): boolean =>
  Boolean(schedules?.length) || (guard !== undefined && guard.seconds !== 0);

export function residentFiles(
  { number, recipe }: { number: number; recipe: ResolvedRecipe },
  { carried = [], guard }: ResidentWork,
): Record<string, string> {
  const own = carried.filter(({ from }) => from === 'owner');
  const rollback = guard?.rollback ? [guard.rollback.id, guard.rollback.release.number] : [];
  return Object.fromEntries([
    ...(recipe.schedules ?? []).map((schedule) => [`${schedule.name}.schedule`, scheduleFile(schedule)]),
    ...own.map(({ from, paused, nextAt, runningSince, ...it }) => [`${it.name}.carried`, scheduleFile(it)]),
    ...carried.filter(({ paused }) => paused).map(({ name }) => [`${name}.paused`, '']),
    ...(needsResident(recipe) ? [['needs-resident', '']] : []),
    ...(guard ? [['guard', `${[guard.seconds, number, ...rollback].join(' ')}\n`]] : []),
  ]);
}
