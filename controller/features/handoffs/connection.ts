/** The one Hub that the owner has connected in Settings. */
import { existsSync } from 'node:fs';
import type { AgentAccess, HubConnection, HubInput } from '../../contract/handoffs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HapiFailure } from '../../hapi/failure.ts';
import { hubOrigin } from '../../hapi/hub/address.ts';
import { connectHub, type Hub } from '../../hapi/hub/client.ts';
import { listMachines } from '../../hapi/hub/machines.ts';
import type { CommandContext } from '../../operator/command.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import { now, type Store } from '../../store/store.ts';
import type { Stores } from '../../vault/stores.ts';
import { removeAgentFiles, tokenFile, writeAgentFiles } from './agent-files.ts';

export interface HubServices extends Stores {
  stateDir: string;
}

const scope = 'connection';
export const hubTokenName = 'HAPI token';
/** The part before ":namespace" opens every namespace, so it is held, and so redacted, by itself too. */
const baseTokenName = 'HAPI base token';

export function hubConnection(store: Store): HubConnection | null {
  return readSetting(store, 'hub');
}

/** Access is what the files allow. A crash, or moving Hallvi to another computer, leaves the setting without them. */
export function hubWithAccess({ stateDir, store }: HubServices): HubConnection | null {
  const hub = hubConnection(store);
  return hub && !existsSync(tokenFile(stateDir, hub)) ? { ...hub, agentAccess: 'none' } : hub;
}

function requireHub(store: Store): HubConnection {
  const connection = hubConnection(store);
  if (connection) return connection;
  throw new Refusal(409, 'No HAPI Hub is connected. The owner connects one in Settings, under HAPI.');
}

export function openHub({ store, vault }: HubServices, signal: AbortSignal): Hub {
  return connectHub({ url: requireHub(store).url, token: vault.get(scope, hubTokenName) ?? '', signal });
}

/** Turns a HapiFailure into a Refusal. The Hub's 401 is not passed on, since it would sign the owner out. */
async function askHub<Answer>(ask: () => Promise<Answer>): Promise<Answer> {
  try {
    return await ask();
  } catch (error) {
    throw error instanceof HapiFailure
      ? new Refusal(error.code === 'TRANSPORT_ERROR' ? 503 : 400, error.message)
      : error;
  }
}

/** Reads the Hub for a call, which Stop or a quit cuts short. */
export function readHub<Answer>(context: CommandContext, read: (hub: Hub) => Promise<Answer>): Promise<Answer> {
  const signal = AbortSignal.any([context.stop, context.quit]);
  return askHub(() => read(openHub(context, signal))).finally(() => signal.throwIfAborted());
}

/** A token that fails its check is not kept, and the Hub before it stays. */
export async function saveHub(
  services: HubServices,
  { url: address, token, allowHttp }: HubInput,
  signal: AbortSignal,
): Promise<void> {
  const { vault } = services;
  const baseToken = token.replace(/:[^:]*$/, '');
  // The vault does not hold this token yet, so it would not redact an answer that repeats it.
  const hide = (text: string) => vault.redact(text.replaceAll(baseToken || token, '[redacted]'));
  const { url, machines } = await askHub(async () => {
    const url = hubOrigin(address, { allowPlainHttp: allowHttp });
    return { url, machines: await listMachines(connectHub({ url, token, signal })) };
  }).catch((error) => {
    if (error instanceof Refusal) error.message = hide(error.message);
    throw error;
  });

  const names = machines.map(({ name }) => name).join(', ');
  const found = hide(names ? `Online: ${names}.` : 'No machine is online. Start a HAPI runner on one.');
  const before = hubWithAccess(services);
  // What the owner allowed on one Hub says nothing of another.
  const agentAccess = before?.url === url ? before.agentAccess : 'none';
  changeHub(services, { url, allowHttp, found, connectedAt: now(), agentAccess }, () => {
    vault.put(scope, baseTokenName, baseToken);
    vault.put(scope, hubTokenName, token);
  });
}

export function setAgentAccess(services: HubServices, agentAccess: AgentAccess): void {
  changeHub(services, { ...requireHub(services.store), agentAccess });
}

export function forgetHub(services: HubServices): void {
  changeHub(services, null, () => {
    for (const name of [hubTokenName, baseTokenName]) services.vault.remove(scope, name);
  });
}

/** The files go first and come back last, so that a crash never leaves agents more than Settings says they have. */
function changeHub({ stateDir, store, vault }: HubServices, hub: HubConnection | null, alongWith?: () => void): void {
  removeAgentFiles(stateDir);
  store.write(() => {
    alongWith?.();
    writeSetting(store, 'hub', hub);
  });
  if (hub) writeAgentFiles(stateDir, hub, vault.get(scope, hubTokenName) ?? '');
}
