import { create } from 'zustand';
import type { DesktopBridge } from '../../controller/contract/desktop.ts';

declare global {
  interface Window {
    hallviDesktop?: DesktopBridge;
  }
}

/** The token lives in this page's memory only. A browser writes even its session storage to disk. */
type Session =
  | { state: 'starting'; setupLink?: string }
  | { state: 'signed-out'; setupLink?: string; problem?: string }
  | { state: 'signed-in'; token: string; ticket?: string };

export const useSession = create<Session>(() => ({ state: 'starting' }));

/** Only the owner's tunnel serves this page over HTTPS. */
export const isThroughTunnel = location.protocol === 'https:';
