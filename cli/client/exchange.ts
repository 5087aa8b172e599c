import { Agent, type IncomingHttpHeaders, request } from 'node:http';
import { Failure, notHallvi } from './failure.ts';
import { unreachable } from './unreachable.ts';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  text: string;
}

const readTimeoutMs = 30_000;
const sendTimeoutMs = 120_000;
const longestAnswerBytes = 16_000_000;

/** A GET, or a POST of `json`. Rejects with a Failure, or with the signal's reason. */
export function exchange(
  controller: string,
  path: string,
  json: string | undefined,
  signal: AbortSignal,
): Promise<Answer> {
  return new Promise<Answer>((resolve, reject) => {
    const sent = request(controller, {
      path: encodeURI(path),
      ...(json === undefined
        ? { timeout: readTimeoutMs }
        : { timeout: sendTimeoutMs, method: 'POST', headers: { 'content-type': 'application/json' } }),
      // An agent of its own, which no proxy setting can divert.
      agent: new Agent(),
      signal,
    });
    sent.on('error', reject).on('timeout', () => sent.destroy(new Error('no answer in time')));
    sent.on('response', (response) => {
      const chunks: Buffer[] = [];
      let bytes = 0;
      response.on('error', reject).on('data', (chunk: Buffer) => {
        chunks.push(chunk);
        bytes += chunk.length;
        if (bytes > longestAnswerBytes) sent.destroy(notHallvi(controller));
      });
      response.on('end', () =>
        resolve({
          status: response.statusCode ?? 0,
          headers: response.headers,
          text: Buffer.concat(chunks).toString(),
        }),
      );
    });
    sent.end(json);
  }).catch(async (error) => {
    signal.throwIfAborted();
    if (error instanceof Failure) throw error;
    throw error.code?.startsWith('HPE_') ? notHallvi(controller) : await unreachable(controller, error);
  });
}
