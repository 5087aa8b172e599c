import type { Launch } from '../../contract/launch.ts';
import { Refusal } from '../../contract/refusal.ts';

/** macOS runs a downloaded app that was never moved from a path that changes at every launch. */
export function requireLastingPath({ command }: Launch): void {
  if (command.includes('/AppTranslocation/'))
    throw new Refusal(
      409,
      'macOS is running Hallvi from a temporary place. Move it to Applications and open it again.',
    );
}
