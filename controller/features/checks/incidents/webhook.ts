/** The owner's webhook: keeping it, and posting one message to it. */
import { messageOf } from '../../../contract/refusal.ts';
import { plainText } from '../../../contract/text.ts';
import type { WebhookFormat } from '../../../contract/watching.ts';
import { readSetting, writeSetting } from '../../../store/settings.ts';
import { now, type Store } from '../../../store/store.ts';
import type { Vault } from '../../../vault/vault.ts';
import { markAllTold } from '../queries/incidents.ts';

interface Keeping {
  store: Store;
  vault: Vault;
}

export interface Destination {
  url: string;
  format: WebhookFormat;
}

/** `passing` says that the same message may well get through later. */
export type Undelivered = { problem: string; passing: boolean };

const secret = ['webhook', 'WEBHOOK_URL'] as const;
const answerMs = 10_000;

export function saveWebhook({ store, vault }: Keeping, destination: Destination | null): void {
  store.write(() => {
    if (destination) vault.put(...secret, destination.url);
    else vault.remove(...secret);
    markAllTold(store);
    const kept = destination && { format: destination.format, host: new URL(destination.url).host };
    writeSetting(store, 'webhook', kept && { ...kept, connectedAt: now(), problem: null });
  });
}

export function findWebhook({ store, vault }: Keeping): Destination | undefined {
  const format = readSetting(store, 'webhook')?.format;
  const url = format && vault.get(...secret);
  return format && url ? { url, format } : undefined;
}

const json = (body: object) => ({ headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) });

/** A name such as "@everyone" or "<!channel>" must arrive as those characters, and ping nobody. */
const formats: Record<WebhookFormat, (text: string) => { headers: Record<string, string>; body: string }> = {
  ntfy: (text) => ({ headers: { title: 'Hallvi', 'content-type': 'text/plain; charset=utf-8' }, body: text }),
  slack: (text) =>
    json({
      text: text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;'),
      mrkdwn: false,
      unfurl_links: false,
    }),
  discord: (text) => json({ content: text.replace(/[\\*_~`|<>[\]#@-]/g, '\\$&'), allowed_mentions: { parse: [] } }),
};

export async function post({ url, format }: Destination, text: string, quit: AbortSignal): Promise<Undelivered | null> {
  const { host } = new URL(url);
  try {
    const response = await fetch(url, {
      method: 'POST',
      ...formats[format](plainText(text).replace(/\s+/g, ' ')),
      // A redirect would turn the POST into a GET, and look like a delivery.
      redirect: 'manual',
      signal: AbortSignal.any([quit, AbortSignal.timeout(answerMs)]),
    });
    await response.body?.cancel();
    const { ok, status } = response;
    if (ok) return null;
    const passing = status === 408 || status === 429 || status >= 500;
    return { problem: `${host} answered HTTP ${status}.${passing ? '' : ' Check the address and its kind.'}`, passing };
  } catch (error) {
    const cause = error instanceof Error && error.cause ? error.cause : error;
    return { problem: `${host} could not be reached (${messageOf(cause)}).`, passing: true };
  }
}
