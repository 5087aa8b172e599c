/** Puts a checked import in the place of the present state. Each step can be repeated after a crash. */
import { existsSync, mkdirSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { Refusal } from '../../contract/refusal.ts';
import { ownKeyFile } from '../../hosts/ssh/key-pairs.ts';
import { keyFiles } from '../../store/key-files.ts';
import { lockStateFolder } from '../../store/lock.ts';
import { now, storeFile } from '../../store/store.ts';
import { removeAgentFiles } from '../handoffs/agent-files.ts';
import { stageFolder, workFolder } from './stages.ts';

/** The files that belong together, as paths within a state folder. */
const stateFiles = [
  storeFile(''),
  `${storeFile('')}-wal`,
  `${storeFile('')}-shm`,
  ...Object.values(keyFiles('')),
  ownKeyFile(''),
];

/** From here on, the import takes effect at the next start. */
export function agreeToImport(stateDir: string): void {
  if (!existsSync(stageFolder(stateDir, 'checked')))
    throw new Refusal(409, 'No import is waiting. Choose the file again.');
  renameSync(stageFolder(stateDir, 'checked'), stageFolder(stateDir, 'agreed'));
}

export function dropImport(stateDir: string): void {
  rmSync(stageFolder(stateDir, 'checked'), { recursive: true, force: true });
}

/** Runs before the store is opened. It also clears away what an export, or an import that was not agreed, left. */
export function finishImport(stateDir: string): void {
  if (!existsSync(workFolder(stateDir))) return;
  const [agreed, arriving] = [stageFolder(stateDir, 'agreed'), stageFolder(stateDir, 'arriving')];
  const unlock = lockStateFolder(stateDir);
  try {
    if (existsSync(agreed)) {
      removeAgentFiles(stateDir);
      moveState(stateDir, join(agreed, 'before'));
      renameSync(agreed, arriving);
    }
    moveState(arriving, stateDir);
    move(join(arriving, 'before'), join(stateDir, `before-import-${now().replaceAll(':', '-')}`));
    rmSync(workFolder(stateDir), { recursive: true, force: true });
  } finally {
    unlock();
  }
}

function moveState(from: string, to: string): void {
  for (const file of stateFiles) move(join(from, file), join(to, file));
}

function move(from: string, to: string): void {
  if (!existsSync(from)) return;
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  renameSync(from, to);
}
