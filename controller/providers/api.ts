/** One request to a provider's JSON API, sent again only when that cannot do its work twice. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { z } from 'zod';
import { messageOf, Refusal } from '../contract/refusal.ts';
import { version } from '../contract/version.ts';
import { describeMismatch, wasNeverSent } from './http-failures.ts';

export interface Api {
  /** The provider's name, for messages. */
  title: string;
  baseUrl: string;
  token: string;
  signal: AbortSignal;
}

export interface Answer {
  status: number;
  headers: Headers;
  /** Null for an empty answer. */
  body: unknown;
}

/** A change was sent, and nothing says whether it was made. */
export class LostReply extends Refusal {
  constructor(cause: string) {
    super(503, `${cause} The result is unknown, and the request was not sent again. Check its effect first.`);
  }
}

/** The provider answered that it would not do it. */
export class ProviderRefusal extends Refusal {
  readonly httpStatus: number;
  readonly code: string;

  constructor({ status }: Answer, code: string, message: string) {
    super(400, message);
    this.httpStatus = status;
    this.code = code;
  }
}

const attempts = 5;
const timeoutMs = 60_000;
const longestPauseMs = 60_000;

/** Resolves with any answer below 500. `shouldRetry` recognises those that say "nothing was done, try again". */
export async function send(
  api: Api,
  { method, path, body, headers }: { method: string; path: string; body?: unknown; headers?: Record<string, string> },
  shouldRetry: (answer: Answer) => boolean = ({ status }) => status === 429,
): Promise<Answer> {
  const reads = method === 'GET';
  for (let attempt = 1; ; attempt++) {
    api.signal.throwIfAborted();
    let pauseMs = 125 * 2 ** attempt;
    const answer = await exchange(api, method, path, body, headers).catch((error) => {
      if (api.signal.aborted) throw reads ? error : new LostReply(`The call was stopped before ${api.title} answered.`);
      const cause = error.cause?.code ?? error.cause?.message ?? messageOf(error);
      if (wasNeverSent(cause) || (reads && (attempt === attempts || error.name === 'TimeoutError')))
        throw new Refusal(503, `Hallvi cannot reach ${api.title} at ${api.baseUrl} (${cause}). Check the network.`);
      if (!reads) throw new LostReply(`No answer came from ${api.title} (${cause}).`);
    });

    if (answer && shouldRetry(answer)) {
      pauseMs = Math.max(pauseMs, Number(answer.headers.get('retry-after')) * 1_000 || 0);
      if (attempt === attempts || pauseMs > longestPauseMs) return answer;
    } else if (answer) {
      if (answer.status < 500) return answer;
      const failure = `${api.title} answered with a fault of its own (HTTP ${answer.status}).`;
      if (!reads) throw new LostReply(failure);
      if (attempt === attempts) throw new Refusal(503, `${failure} Try again in a few minutes.`);
    }
    await sleep(pauseMs, undefined, { signal: api.signal });
  }
}

async function exchange(api: Api, method: string, path: string, body: unknown, headers = {}): Promise<Answer> {
  const response = await fetch(api.baseUrl + path, {
    method,
    headers: {
      authorization: `Bearer ${api.token}`,
      'user-agent': `hallvi/${version}`,
      ...(body !== undefined && { 'content-type': 'application/json' }),
      ...headers,
    },
    body: body === undefined ? undefined : JSON.stringify(body),
    // GitHub redirects a renamed repository. fetch drops the token on the way to another origin.
    redirect: method === 'GET' ? 'follow' : 'manual',
    signal: AbortSignal.any([api.signal, AbortSignal.timeout(timeoutMs)]),
  });
  const text = await response.text();
  const answer = { status: response.status, headers: response.headers };
  try {
    return { ...answer, body: text ? JSON.parse(text) : null };
  } catch {
    return { ...answer, body: text.slice(0, 500) };
  }
}

/** The fields of an answer that Hallvi relies on. */
export function readAnswer<Schema extends z.ZodType>(api: Api, schema: Schema, body: unknown): z.output<Schema> {
  const result = schema.safeParse(body);
  if (result.success) return result.data;
  const problem = describeMismatch(result.error);
  throw new Refusal(400, `${api.baseUrl} did not answer as ${api.title} does (${problem}). Check the base URL.`);
}
