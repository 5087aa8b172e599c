import { z } from 'zod';
import { HapiFailure } from '../failure.ts';
import { exchange, type Reply, readReply } from './exchange.ts';

export interface ReadOptions {
  /** Undefined values are left out. */
  query?: Record<string, string | number | boolean | undefined>;
  /** Makes it a POST, for the few questions that the Hub takes that way. */
  body?: object;
  keepFailure?: boolean;
  /** One short try, with no second login. */
  withinMs?: number;
}

/** Every method fails with a HapiFailure. */
export interface Hub {
  origin: string;
  /** Needs no token. */
  health(): Promise<Reply>;
  /** A current session token, logging in if there is none. */
  jwt(): Promise<string>;
  /** Drops a session token that the Hub has refused. */
  forget(jwt: string): void;
  /** Logs in again and asks once more if the session token is refused. */
  read(path: string, options?: ReadOptions): Promise<Reply>;
  /** Is sent once. When its answer is lost, the failure is `uncertain`. */
  change(method: 'POST' | 'PUT' | 'PATCH' | 'DELETE', path: string, body?: object): Promise<Reply>;
}

export interface HubAccess {
  /** From `hubOrigin`. */
  url: string;
  token: string;
  /** Ends every request, as a lost connection would. */
  signal?: AbortSignal;
  /** Is called with each session token before it is used, so that it can be redacted. */
  onJwt?(jwt: string): void;
}

const timeoutMs = 18_000;
const renewalMarginMs = 30_000;

/** Contacts nothing until it is first used. */
export function connectHub({ url: origin, token, signal, onJwt }: HubAccess): Hub {
  let login: { jwt: string; renewAt: number } | undefined;
  let loggingIn: Promise<string> | undefined;

  async function logIn(): Promise<string> {
    const request = { method: 'POST', path: '/api/auth', body: { accessToken: token }, changes: false, timeoutMs };
    const reply = await exchange(origin, { ...request, signal }).catch((error) => {
      // Passed on as a 404, it would read as a missing session.
      if (error.httpStatus === 404)
        throw new HapiFailure(error.code, `Something other than a HAPI Hub answered at ${origin}. Check the port.`);
      if (!isRefused(error)) throw error;
      const message = `The Hub at ${origin} refused the access token. Use its CLI_API_TOKEN, with ":namespace" after it if you use one.`;
      throw new HapiFailure(error.code, message, { httpStatus: 401 });
    });
    const jwt = readReply(z.object({ token: z.string().regex(/^[!-~]+$/) }), reply).token;
    onJwt?.(jwt);
    login = { jwt, renewAt: expiryOf(jwt) - renewalMarginMs };
    return jwt;
  }

  async function jwt(): Promise<string> {
    if (login && Date.now() < login.renewAt) return login.jwt;
    loggingIn ??= logIn().finally(() => {
      loggingIn = undefined;
    });
    return loggingIn;
  }

  function forget(refused: string): void {
    if (login?.jwt === refused) login = undefined;
  }

  async function send(jwt: string, request: Parameters<typeof exchange>[1]): Promise<Reply> {
    try {
      return await exchange(origin, { ...request, jwt, signal });
    } catch (error) {
      if (isRefused(error)) forget(jwt);
      throw error;
    }
  }

  return {
    origin,
    jwt,
    forget,
    health: () => exchange(origin, { method: 'GET', path: '/health', changes: false, timeoutMs, signal }),
    async read(path, { query = {}, body, keepFailure, withinMs } = {}) {
      const pairs = Object.entries(query).flatMap(([name, value]) => (value === undefined ? [] : [[name, `${value}`]]));
      const request = {
        method: body ? 'POST' : 'GET',
        path: pairs.length > 0 ? `${path}?${new URLSearchParams(pairs)}` : path,
        body,
        keepFailure,
        changes: false,
        timeoutMs: withinMs ?? timeoutMs,
      };
      if (withinMs) return send(login?.jwt ?? '', request);
      return send(await jwt(), request).catch(async (error) => {
        if (!isRefused(error)) throw error;
        return send(await jwt(), request);
      });
    },
    change: async (method, path, body) => send(await jwt(), { method, path, body, changes: true, timeoutMs }),
  };
}

function isRefused(error: unknown): error is HapiFailure {
  return error instanceof HapiFailure && error.httpStatus === 401;
}

/** A token that does not say when it ends is kept until the Hub refuses it. */
function expiryOf(jwt: string): number {
  try {
    return JSON.parse(Buffer.from(jwt.split('.')[1] ?? '', 'base64url').toString()).exp * 1_000 || Infinity;
  } catch {
    return Infinity;
  }
}
