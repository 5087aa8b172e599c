import { type Effect, readsIf } from './invocation.ts';

/** These variables make a harmless program load or start another. */
const startsPrograms =
  /^(?:PATH|IFS|ENV|BASH_ENV|PS4|PROMPT_COMMAND|PSQLRC|LESSOPEN|(?:LD|DYLD)_\w+|GIT_(?!PAGER$)\w+|RESTIC_\w+_COMMAND)$/;

/** Takes NAME=VALUE, or the name alone. */
export const assignmentEffect = (assignment: string): Effect =>
  readsIf(!startsPrograms.test(assignment.split('=', 1)[0] ?? ''));
