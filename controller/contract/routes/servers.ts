import { hostInput, sshDestinationInput } from '../inputs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';
import type { HostReport, ShownKey } from '../server.ts';

export const serverRoutes = {
  showKey: { method: 'POST', path: `${ownerPrefix}/hosts/key`, body: sshDestinationInput, answer: json<ShownKey>() },
  check: { method: 'POST', path: `${ownerPrefix}/hosts/check`, body: hostInput, answer: json<HostReport>() },
  report: { method: 'GET', path: `${ownerApplication}/host/checks`, answer: json<HostReport>() },
} as const satisfies Routes;
