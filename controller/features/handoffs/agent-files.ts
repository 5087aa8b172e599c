/**
 * What `hallvi hapi` reads when an MCP host starts it. It runs without a controller, so it cannot open the vault, and
 * a host's settings get synced and shared, so they name these files and hold no token.
 */
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import type { HubConnection } from '../../contract/handoffs.ts';
import { replaceFile } from '../../service/files.ts';

type Hub = Pick<HubConnection, 'url' | 'allowHttp'>;

const folderIn = (stateDir: string) => resolve(stateDir, 'hapi-access');
const policyFile = (stateDir: string) => join(folderIn(stateDir), 'policy.json');

/** Named for its Hub, so that an entry left from another Hub finds no file, and cannot send this token there. */
export function tokenFile(stateDir: string, { url }: Hub): string {
  return join(folderIn(stateDir), `token-${createHash('sha256').update(url).digest('hex').slice(0, 8)}`);
}

export function agentVariables(stateDir: string, hub: Hub): Record<string, string> {
  return {
    HAPI_API_URL: hub.url,
    HAPI_ACCESS_TOKEN_FILE: tokenFile(stateDir, hub),
    HAPI_OPERATOR_POLICY_FILE: policyFile(stateDir),
    ...(hub.allowHttp && { HAPI_ALLOW_HTTP_NONLOCAL: '1' }),
  };
}

const policies = {
  observer: { mode: 'observer' },
  owner: { mode: 'owner', private_connection_acknowledged: true, terminal: true },
};

export function removeAgentFiles(stateDir: string): void {
  rmSync(folderIn(stateDir), { recursive: true, force: true });
}

export function writeAgentFiles(stateDir: string, hub: HubConnection, token: string): void {
  if (hub.agentAccess === 'none') return;
  replaceFile(policyFile(stateDir), `${JSON.stringify(policies[hub.agentAccess], null, 2)}\n`);
  replaceFile(tokenFile(stateDir, hub), `${token}\n`);
}
