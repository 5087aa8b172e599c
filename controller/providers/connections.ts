import { type ConnectionInput, type ConnectionList, type ProviderName, providers } from '../contract/connections.ts';
import { Refusal } from '../contract/refusal.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import { now, type Store } from '../store/store.ts';
import type { Stores } from '../vault/stores.ts';
import type { Api } from './api.ts';
import { checkCloudflareToken } from './dns/cloudflare-token.ts';
import { checkGitHubToken } from './github/token.ts';
import { checkHetznerToken } from './hetzner/token.ts';

/** Which connection a call was prepared under. It is sealed with the call. */
export interface ConnectionMark {
  provider: ProviderName;
  connectedAt: string;
}

const scope = 'connection';

/** Each says what the token opens, or refuses it with the cause. None changes anything. */
const tokenChecks: Record<ProviderName, (api: Api) => Promise<string>> = {
  hetzner: checkHetznerToken,
  cloudflare: checkCloudflareToken,
  github: checkGitHubToken,
};

export function listConnections(store: Store): ConnectionList {
  return readSetting(store, 'connections') ?? {};
}

/** A token that fails its check is not kept, and the one before it stays. */
export async function connectProvider(
  { store, vault }: Stores,
  provider: ProviderName,
  { token, baseUrl = providers[provider].baseUrl }: ConnectionInput,
  signal: AbortSignal,
): Promise<void> {
  const found = await tokenChecks[provider]({ title: providers[provider].title, baseUrl, token, signal }).catch(
    (error) => {
      // The vault does not hold this token yet, so it would not redact an answer that repeats it.
      if (error instanceof Refusal && token.length > 8) error.message = error.message.replaceAll(token, '[redacted]');
      throw error;
    },
  );
  store.write(() => {
    vault.put(scope, `${provider} token`, token);
    const item = { baseUrl, found: vault.redact(found), connectedAt: now() };
    writeSetting(store, 'connections', { ...listConnections(store), [provider]: item });
  });
}

export function disconnect({ store, vault }: Stores, provider: ProviderName): void {
  store.write(() => {
    vault.remove(scope, `${provider} token`);
    writeSetting(store, 'connections', { ...listConnections(store), [provider]: undefined });
  });
}

export function markConnection(store: Store, provider: ProviderName): ConnectionMark {
  const item = listConnections(store)[provider];
  if (item) return { provider, connectedAt: item.connectedAt };
  throw new Refusal(409, `${providers[provider].title} is not connected. The owner connects it in Settings.`);
}

/** Another token may open another account, where the same ids name other things. So it is never used for an older call. */
export function openConnection(
  { store, vault }: Stores,
  { provider, connectedAt }: ConnectionMark,
  signal: AbortSignal,
): Api {
  const { title } = providers[provider];
  const item = listConnections(store)[provider];
  const token = vault.get(scope, `${provider} token`);
  if (!token || item?.connectedAt !== connectedAt)
    throw new Refusal(
      409,
      `The ${title} connection changed while this call waited, so nothing was sent. Make the call again.`,
    );
  return { title, baseUrl: item.baseUrl, token, signal };
}
