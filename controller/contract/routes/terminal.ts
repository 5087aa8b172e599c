import type { Routes } from '../route.ts';
import { ownerApplication, ownerPrefix } from '../route.ts';
import { terminalInput, terminalSize } from '../terminal.ts';

export const terminalRoutes = {
  open: { method: 'POST', path: `${ownerApplication}/terminals`, body: terminalSize },
  type: { method: 'POST', path: `${ownerPrefix}/terminals/:terminalId/input`, body: terminalInput },
  resize: { method: 'PUT', path: `${ownerPrefix}/terminals/:terminalId/size`, body: terminalSize },
} as const satisfies Routes;
