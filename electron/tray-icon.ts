import { join } from 'node:path';
import { type NativeImage, nativeImage } from 'electron';
import { countNeeds, type TrayState } from './tray-state.ts';

const onMac = process.platform === 'darwin';

/** The pictures are drawn by build/draw-icons.ts. Electron takes one whose name ends in Template as a template image. */
export function trayImage(state: TrayState): NativeImage {
  const { waiting, conditions, working } = state;
  const count = countNeeds(state);
  let name = 'idle';
  if (working.length > 0) name = 'working';
  // macOS writes the count beside the icon. Linux has no such place, so there it is part of the picture.
  if (count > 0) name = onMac ? 'waiting' : `waiting-${Math.min(count, 10)}`;
  // Only what holds work up may hide trouble.
  if (waiting.length === 0 && conditions.some(({ isTrouble }) => isTrouble)) name = 'trouble';
  return nativeImage.createFromPath(join(import.meta.dirname, 'icons', `${name}${onMac ? 'Template@2x' : ''}.png`));
}
