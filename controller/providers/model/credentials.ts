import { randomUUID } from 'node:crypto';
import type { Credential, CredentialStore } from '@earendil-works/pi-ai';
import { readSetting, writeSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { inTurn } from '../turns.ts';

export const modelScope = 'model';
export const apiKeyName = 'model API key';
const accessName = 'ChatGPT access token';
const refreshName = 'ChatGPT refresh token';

export interface Credentials {
  /** The ChatGPT sign-in, as pi-ai reads and refreshes it. */
  chatGpt: CredentialStore;
  forgetChatGpt(): void;
  /** OpenAI asks each installation for a stable id. */
  deviceId(): string;
}

export function createCredentials(store: Store, vault: Vault): Credentials {
  function read(): Credential | undefined {
    const rest = readSetting(store, 'chatGptSignIn');
    const access = vault.get(modelScope, accessName);
    const refresh = vault.get(modelScope, refreshName);
    return rest && access && refresh ? { ...rest, type: 'oauth', access, refresh } : undefined;
  }

  function write(credential: Credential | undefined): Credential | undefined {
    if (credential?.type !== 'oauth') return read();
    const { access, refresh, ...rest } = credential;
    store.write(() => {
      vault.put(modelScope, accessName, access);
      vault.put(modelScope, refreshName, refresh);
      writeSetting(store, 'chatGptSignIn', rest);
    });
    return credential;
  }

  function forgetChatGpt(): void {
    vault.remove(modelScope, accessName);
    vault.remove(modelScope, refreshName);
    writeSetting(store, 'chatGptSignIn', null);
  }

  return {
    forgetChatGpt,
    chatGpt: {
      read: async () => read(),
      list: async () => (read() ? [{ providerId: 'openai', type: 'oauth' }] : []),
      // A refresh token works once, so refreshes take turns.
      modify: (_provider, change) => inTurn(refreshName, async () => write(await change(read()))),
      delete: async () => forgetChatGpt(),
    },
    deviceId() {
      const id = readSetting(store, 'deviceId') ?? randomUUID();
      writeSetting(store, 'deviceId', id);
      return id;
    },
  };
}
