/** One HTTP request to a Hub, and what its answer means. Nothing here is sent twice. */

import type { z } from 'zod';
import { parseObject } from '../../contract/json.ts';
import { messageOf } from '../../contract/refusal.ts';
import { head } from '../../contract/text.ts';
import { describeMismatch, wasNeverSent } from '../../providers/http-failures.ts';
import { HapiFailure } from '../failure.ts';

export type Reply = Record<string, unknown>;

export interface HubRequest {
  method: string;
  path: string;
  body?: object;
  jwt?: string;
  /** It changes something, so a lost answer leaves its result unknown. */
  changes: boolean;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Returns a 200 that says `success: false` instead of failing on it. */
  keepFailure?: boolean;
}

const largestReplyBytes = 4 * 1024 * 1024;

export async function exchange(origin: string, request: HubRequest): Promise<Reply> {
  const { status, text } = await transfer(origin, request);
  const reply = parseObject(text);
  const fail = (code: string, cause: string, inDoubt: boolean) =>
    failure(code, cause, inDoubt && request.changes, status);

  if (status >= 300 && status < 400)
    throw fail('HUB_HTTP_ERROR', `${origin} redirects, which Hallvi does not follow. Use the Hub's own address.`, true);
  const code = typeof reply?.code === 'string' ? head(reply.code, 100) : undefined;
  const said = [reply?.error, reply?.message].find((each) => typeof each === 'string');
  const reason = said ? `: ${head(said, 1_000).replace(/\.$/, '')}.` : '.';
  if (status >= 400) throw fail(code ?? 'HUB_HTTP_ERROR', `The Hub answered HTTP ${status}${reason}`, status >= 500);
  if (!reply) throw fail('HAPI_SCHEMA_CHANGED', `${origin} did not answer with a JSON object, as a Hub does.`, true);
  if (!request.keepFailure && (reply.success === false || reply.ok === false || reply.type === 'error'))
    throw new HapiFailure(code ?? 'HUB_OPERATION_FAILED', `The Hub could not do it${reason}`);
  return reply;
}

/** The fields of a reply that Hallvi relies on. `changed` says that the reply is to a change. */
export function readReply<Schema extends z.ZodType>(
  schema: Schema,
  reply: unknown,
  { changed = false } = {},
): z.output<Schema> {
  const { data, error } = schema.safeParse(reply);
  if (!error) return data;
  const problem = describeMismatch(error);
  throw failure('HAPI_SCHEMA_CHANGED', `The Hub's answer differs from that of HAPI 0.30 (${problem}).`, changed);
}

async function transfer(origin: string, request: HubRequest): Promise<{ status: number; text: string }> {
  const { method, path, body, jwt, changes, timeoutMs, signal } = request;
  try {
    const response = await fetch(origin + path, {
      method,
      headers: { ...(jwt && { authorization: `Bearer ${jwt}` }), ...(body && { 'content-type': 'application/json' }) },
      body: body && JSON.stringify(body),
      redirect: 'manual',
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(signal ? [signal] : [])]),
    });
    const chunks: Uint8Array[] = [];
    let size = 0;
    for await (const chunk of (response.body ?? []) as AsyncIterable<Uint8Array>) {
      size += chunk.length;
      if (size > largestReplyBytes) throw failure('RESPONSE_TOO_LARGE', "The Hub's answer is over 4 MiB.", changes);
      chunks.push(chunk);
    }
    return { status: response.status, text: Buffer.concat(chunks).toString() };
  } catch (error) {
    if (error instanceof HapiFailure) throw error;
    const { name, cause } = error as Error & { cause?: NodeJS.ErrnoException };
    const why = name === 'TimeoutError' ? `${timeoutMs / 1_000} s passed` : (cause?.code ?? messageOf(cause ?? error));
    if (changes && !wasNeverSent(why)) throw failure('TRANSPORT_ERROR', `No answer came from the Hub (${why}).`, true);
    throw new HapiFailure(
      'TRANSPORT_ERROR',
      `Hallvi cannot reach the Hub at ${origin} (${why}). Check that it is running, and its address.`,
    );
  }
}

function failure(code: string, cause: string, uncertain: boolean, httpStatus?: number): HapiFailure {
  const advice = uncertain ? ' The result is unknown, and the request was not sent again. Check its effect first.' : '';
  return new HapiFailure(code, cause + advice, { httpStatus, uncertain });
}
