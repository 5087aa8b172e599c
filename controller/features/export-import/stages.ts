/**
 * The `moving` folder in the state folder. An import passes through its stages by renaming, so a crash leaves it at one:
 *
 *   draft-…/    being written, or an export's copy of the store     checked/    waits for the owner's yes
 *   agreed/     the present state is being moved aside              arriving/   is being moved into its place
 */
import { mkdir, mkdtemp } from 'node:fs/promises';
import { join } from 'node:path';

export const workFolder = (stateDir: string): string => join(stateDir, 'moving');

export const stageFolder = (stateDir: string, stage: 'checked' | 'agreed' | 'arriving'): string =>
  join(workFolder(stateDir), stage);

export async function draftFolder(stateDir: string): Promise<string> {
  await mkdir(workFolder(stateDir), { recursive: true, mode: 0o700 });
  return mkdtemp(join(workFolder(stateDir), 'draft-'));
}
