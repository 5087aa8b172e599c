/** Posts one message to a webhook. remote/resident/program/message.jq words the server's messages alike. */

import { messageOf } from '../../../contract/refusal.ts';
import { plainText } from '../../../contract/text.ts';
import type { WebhookFormat } from '../../../contract/watching.ts';
import { localNetworkAdvice } from '../../../hosts/local-network.ts';

export interface Destination {
  url: string;
  format: WebhookFormat;
}

export interface Message {
  event: 'incident' | 'recovery' | 'approval' | 'test';
  /** The incident's. */
  kind: string | null;
  application: { id: string; name: string } | null;
  /** Two sentences, without their full stops. */
  title: string;
  text: string;
  link: string | null;
}

/** `passing` says that the same message may well get through later. */
export type Undelivered = { problem: string; passing: boolean };

const answerMs = 10_000;

export const chatIdOf = (url: string): string | null => new URL(url).searchParams.get('chat_id');

/** A name such as "@everyone" or "<!channel>" must arrive as those characters, and ping nobody. */
export function messageBody({ url, format }: Destination, message: Message): string | object {
  const { event, kind, application, title, link } = message;
  const text = plainText(`${title}. ${message.text}.`).replace(/\s+/g, ' ');
  const linked = (words: string) => (link ? `${words} ${link}` : words);
  switch (format) {
    case 'ntfy':
      return linked(text);
    case 'slack': {
      const escaped = text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
      return { text: linked(escaped), mrkdwn: false, unfurl_links: false };
    }
    case 'discord':
      return { content: linked(text.replace(/[\\*_~`|<>[\]#@-]/g, '\\$&')), allowed_mentions: { parse: [] } };
    case 'telegram':
      return { chat_id: chatIdOf(url), text: linked(text), link_preview_options: { is_disabled: true } };
    case 'json': {
      const about = { application: application?.name ?? null, applicationId: application?.id ?? null };
      return { event, kind, ...about, title, text, link, at: new Date().toISOString() };
    }
  }
}

export async function post(destination: Destination, message: Message, quit: AbortSignal): Promise<Undelivered | null> {
  const { host } = new URL(destination.url);
  const body = messageBody(destination, message);
  try {
    const response = await fetch(destination.url, {
      method: 'POST',
      ...(typeof body === 'string'
        ? { headers: { title: 'Hallvi', 'content-type': 'text/plain; charset=utf-8' }, body }
        : { headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) }),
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
    return {
      problem: `${host} could not be reached (${messageOf(cause)}).${localNetworkAdvice(cause)}`,
      passing: true,
    };
  }
}
