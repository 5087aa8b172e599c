import { z } from 'zod';
import { hostInput, sshDestinationInput } from '../inputs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication, ownerPrefix } from '../route.ts';
import type { HostReport, ShownKey } from '../server.ts';
import { type ServerItem, type ServerList, type ServerUsage, serverChange, serverInput } from '../servers.ts';

const server = `${ownerPrefix}/servers/:serverId` as const;

export const serverRoutes = {
  showKey: { method: 'POST', path: `${ownerPrefix}/hosts/key`, body: sshDestinationInput, answer: json<ShownKey>() },
  check: { method: 'POST', path: `${ownerPrefix}/hosts/check`, body: hostInput, answer: json<HostReport>() },
  report: { method: 'GET', path: `${ownerApplication}/host/checks`, answer: json<HostReport>() },
  list: {
    method: 'GET',
    path: `${ownerPrefix}/servers`,
    answer: json<ServerList>(),
    refreshOn: ['application', 'settings'],
  },
  usage: { method: 'GET', path: `${server}/usage`, answer: json<ServerUsage>() },
  add: { method: 'POST', path: `${ownerPrefix}/servers`, body: serverInput, answer: json<ServerItem>() },
  change: { method: 'PATCH', path: server, body: serverChange, answer: json<ServerItem>() },
  /** Sends nothing to the server or to its provider. */
  forget: { method: 'DELETE', path: server },
  /** Deletes a rented server at its provider, with all that is on it. */
  destroy: { method: 'POST', path: `${server}/destroy`, body: z.object({ address: z.string().trim() }) },
  /** `warning` says what was left open in a rented server's firewall. */
  takeDown: { method: 'DELETE', path: `${server}/sites/:stack`, answer: json<{ warning?: string }>() },
  /** For a site on a server that Hallvi has no way into. */
  forgetSite: { method: 'DELETE', path: `${ownerPrefix}/sites/:stack` },
} as const satisfies Routes;
