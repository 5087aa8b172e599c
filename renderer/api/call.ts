/** Calls a declared route. Its path, query, body and answer are all checked against the declaration. */

import type { z } from 'zod';
import type { AnswerOf, PageRoute, ParamsOf } from '../../controller/contract/route.ts';
import { useSession } from './session.ts';

type Part<Name extends string, Schema> = Schema extends z.ZodType ? Record<Name, z.input<Schema>> : unknown;

/** The path's parameters by name, with `query` and `body` if the route has them. */
export type Arguments<Declared extends PageRoute> = ParamsOf<Declared> &
  Partial<Part<'query', Declared['query']>> &
  Part<'body', Declared['body']>;

/** A route that takes nothing needs no second argument. */
export type ArgumentList<Declared extends PageRoute, Options = never> =
  Record<never, never> extends Arguments<Declared>
    ? [given?: Arguments<Declared>, options?: Options]
    : [given: Arguments<Declared>, options?: Options];

/** With `keepalive`, a small request outlives the page. A `file` is sent as the body, as it is. */
type RequestOptions = Pick<RequestInit, 'keepalive' | 'signal'> & { headers?: Record<string, string>; file?: Blob };

const notAnswering = 'Hallvi is not answering. Check that it is running, then try again.';

/** Rejects with a sentence to show. */
export async function call<Declared extends PageRoute>(
  route: Declared,
  ...rest: ArgumentList<Declared, RequestOptions>
): Promise<AnswerOf<Declared>> {
  return (await request(route, ...rest)).json();
}

/** For an answer that is a stream or a file. */
export async function request<Declared extends PageRoute>(
  route: Declared,
  ...[given, { file, ...options } = {}]: ArgumentList<Declared, RequestOptions>
): Promise<Response> {
  const { query = {}, body, ...params } = (given ?? {}) as Record<string, unknown>;
  const path = route.path.replace(/:(\w+)/g, (_, name) => encodeURIComponent(String(params[name])));
  const search = new URLSearchParams(
    Object.entries(query ?? {}).filter(([, value]) => (value ?? '') !== ''),
  ).toString();
  const session = useSession.getState();
  const signedIn = session.state === 'signed-in';
  const response = await fetch(search ? `${path}?${search}` : path, {
    ...options,
    method: route.method,
    headers: {
      'content-type': 'application/json',
      ...options.headers,
      ...(signedIn && { authorization: `Bearer ${session.token}` }),
    },
    body: file ?? JSON.stringify(body),
  }).catch(() => {
    throw new Error(notAnswering);
  });
  if (response.ok) return response;
  if (response.status === 401 && signedIn && useSession.getState() === session) {
    const problem = 'You need to sign in again. Hallvi has restarted, its passphrase has changed, or time ran out.';
    useSession.setState({ state: 'signed-out', problem }, true);
  }
  // Hallvi never answers 502. A tunnel does, in its place.
  const otherwise = response.status === 502 ? notAnswering : `Hallvi answered HTTP ${response.status}.`;
  const { error = otherwise, forOwner = error } = await response.json().catch(() => ({}));
  throw new Error(forOwner);
}
