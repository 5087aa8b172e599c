import { z } from 'zod';
import { dateAndTime } from '../../contract/time.ts';
import { type Answer, type Api, ProviderRefusal, send } from '../api.ts';

const failure = z.object({
  message: z.string(),
  errors: z
    .array(z.union([z.string(), z.object({ message: z.string() }).transform(({ message }) => message)]))
    .catch([]),
});

const headers = { accept: 'application/vnd.github+json', 'x-github-api-version': '2022-11-28' };

/** GitHub says how long a short limit lasts. Any other limit is reported, since it may last an hour. */
const shouldRetry = (answer: Answer) => [403, 429].includes(answer.status) && answer.headers.has('retry-after');

/** GitHub may ban a token that goes on asking before `until`. */
export class RateLimit extends ProviderRefusal {
  readonly until: number;

  constructor(answer: Answer, message: string, until: number) {
    super(answer, '', message);
    this.until = until;
  }
}

export async function callGitHub(api: Api, method: string, path: string, body?: unknown): Promise<Answer> {
  return accepted(await send(api, { method, path, body, headers }, shouldRetry));
}

/** Gives nothing if the answer still has this ETag. GitHub does not count that against the rate limit. */
export async function readIfChanged(api: Api, path: string, etag?: string | null): Promise<Answer | undefined> {
  const conditional = { ...headers, ...(etag && { 'if-none-match': etag }) };
  const answer = await send(api, { method: 'GET', path, headers: conditional }, shouldRetry);
  return etag && answer.status === 304 ? undefined : accepted(answer);
}

/** The most that GitHub gives. A page with fewer is the last. */
export const pageSize = 100;

/** A catch handler for what may have been deleted. */
export function unlessGone(error: unknown): undefined {
  if (error instanceof ProviderRefusal && error.httpStatus === 404) return undefined;
  throw error;
}

function accepted(answer: Answer): Answer {
  if (answer.status < 300) return answer;
  const said = failure.safeParse(answer.body).data;
  const reasons = said
    ? [said.message, ...said.errors].map((text) => text.replace(/\.$/, '')).join('; ')
    : 'no reason given';
  const cause = `GitHub refused it with HTTP ${answer.status}: ${reasons}.`;
  throw rateLimitOf(answer, cause) ?? new ProviderRefusal(answer, '', `${cause} ${advice(answer)}`.trim());
}

function rateLimitOf(answer: Answer, cause: string): RateLimit | undefined {
  const { status, headers } = answer;
  const resetsAt = Number(headers.get('x-ratelimit-reset')) * 1_000;
  if (headers.get('x-ratelimit-remaining') === '0' && resetsAt)
    return new RateLimit(answer, `${cause} Try again after ${dateAndTime(resetsAt)}.`, resetsAt);
  if (status !== 429 && !/rate limit/i.test(cause)) return undefined;
  const seconds = Number(headers.get('retry-after')) || 60;
  return new RateLimit(answer, `${cause} Try again in a few minutes.`, Date.now() + seconds * 1_000);
}

function advice({ status }: Answer): string {
  if (status === 401) return 'The token has expired or was revoked. The owner replaces it in Settings.';
  if (status === 403 || status === 404)
    return 'The token needs write access to this repository’s contents and pull requests.';
  return '';
}
