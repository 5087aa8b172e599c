/**
 * Shows the window while the controller loads. The screens hold no data, so until the controller listens they are given
 * to the window from disk, under the address that it will have. The page starts meanwhile, and waits for its token.
 */
import { createReadStream, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type BrowserWindow, protocol } from 'electron';
import { securityHeaders } from '../controller/contract/security-headers.ts';
import { openMainWindow } from './windows.ts';

export interface EarlyWindow {
  /** Leaves requests to the controller from now on. Returns the window, unless its page is not that controller's. */
  handOver(controllerUrl: string): BrowserWindow | undefined;
}

const assetTypes: Record<string, string> = { '.js': 'text/javascript', '.css': 'text/css', '.svg': 'image/svg+xml' };

/** For the end of the script to pass from this process to the page. */
const lastBytesMs = 20;
const longestWaitMs = 1_000;

/**
 * Resolves once the page has its script, which comes after its styles and first paint. Those need this process, which
 * loading the controller then blocks. Running the script does not, so the two go on side by side.
 */
export async function openEarlyWindow(expectedUrl: string, place: string, rendererDir: string): Promise<EarlyWindow> {
  const scriptRead = Promise.withResolvers<void>();
  protocol.handle('http', ({ url }) => fromDisk(new URL(url).pathname, rendererDir, scriptRead.resolve));
  const window = openMainWindow();
  let hasPage = false;
  // Whatever keeps it from loading, handOver leaves it to be opened again.
  window.loadURL(expectedUrl + place).catch(() => {});
  window.webContents.once('did-navigate', () => {
    hasPage = true;
  });
  await Promise.race([scriptRead.promise.then(() => sleep(lastBytesMs)), sleep(longestWaitMs)]);

  return {
    handOver(controllerUrl) {
      const isUsable = window.isDestroyed() || (hasPage && controllerUrl === expectedUrl);
      if (!isUsable) window.destroy();
      protocol.unhandle('http');
      return isUsable ? window : undefined;
    },
  };
}

function fromDisk(path: string, rendererDir: string, onScriptRead: () => void): Response {
  const answer = (body: BodyInit, type: string) =>
    new Response(body, { headers: { ...securityHeaders, 'Content-Type': `${type}; charset=utf-8` } });
  const assetType = path.startsWith('/assets/') && assetTypes[extname(path)];
  if (!assetType) {
    const page = readFileSync(join(rendererDir, 'index.html'), 'utf8');
    return answer(page.replace('id="root"', '$& data-starting'), 'text/html');
  }
  const asset = createReadStream(join(rendererDir, path));
  if (path.endsWith('.js')) asset.once('close', onScriptRead);
  return answer(Readable.toWeb(asset, { strategy: { highWaterMark: 1 } }) as ReadableStream, assetType);
}
