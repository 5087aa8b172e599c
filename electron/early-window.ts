/**
 * Shows the window while the controller loads. The screens hold no data, so until the controller listens they are given
 * to the window from disk, under the address that it will have. The page starts meanwhile, and waits for its token.
 */
import { readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BrowserWindow, protocol } from 'electron';
import { securityHeaders } from '../controller/contract/security-headers.ts';
import { openMainWindow } from './windows.ts';

export interface EarlyWindow {
  /** Leaves requests to the controller from now on. Returns the window, unless its page is not that controller's. */
  handOver(controllerUrl: string): BrowserWindow | undefined;
}

const assetTypes: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

/** A window behind a locked screen may never be painted. */
const longestPaintMs = 1_000;

/** Resolves once it is painted. Painting needs this process, which loading the controller then blocks. */
export async function openEarlyWindow(expectedUrl: string, place: string, rendererDir: string): Promise<EarlyWindow> {
  protocol.handle('http', ({ url }) => fromDisk(new URL(url).pathname, rendererDir));
  const window = openMainWindow();
  let hasPage = false;
  // Whatever keeps it from loading, handOver leaves it to be opened again.
  window.loadURL(expectedUrl + place).catch(() => {});
  window.webContents.once('did-navigate', () => {
    hasPage = true;
  });
  await Promise.race([new Promise<void>((painted) => window.once('ready-to-show', painted)), sleep(longestPaintMs)]);

  return {
    handOver(controllerUrl) {
      const isUsable = window.isDestroyed() || (hasPage && controllerUrl === expectedUrl);
      if (!isUsable) window.destroy();
      protocol.unhandle('http');
      return isUsable ? window : undefined;
    },
  };
}

function fromDisk(path: string, rendererDir: string): Response {
  const answer = (body: string, type: string) =>
    new Response(body, { headers: { ...securityHeaders, 'Content-Type': `${type}; charset=utf-8` } });
  const read = (file: string) => readFileSync(join(rendererDir, file), 'utf8');
  const assetType = path.startsWith('/assets/') && assetTypes[extname(path)];
  if (assetType) return answer(read(path), assetType);
  return answer(read('index.html').replace('id="root"', '$& data-starting'), 'text/html');
}
