/**
 * Who is signed in. Sessions live in memory only, so a restart ends them all. A token is never a cookie: a cookie
 * ignores ports, and would reach every application on 127.0.0.1.
 */
import { createHash, randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { limits } from '../contract/limits.ts';
import type { SignIn } from '../contract/owner.ts';

/** The port that a request came in by: the controller's own, or the one for the owner's tunnel. */
export type Entrance = 'local' | 'tunnel';

interface Session {
  token: string;
  ticket: string;
  /** Its token and ticket are good nowhere else. */
  entrance: Entrance;
  expiresAt: number;
  /** When its page was unloaded. */
  leftAt?: number;
  /** The session whose ticket started this one. That ends once this one is used. */
  replaces?: Session;
  ended: AbortController;
}

export interface Sessions {
  start(entrance: Entrance): SignIn;
  /** If the token is good, a signal that is aborted when its session ends. */
  use(token: string, entrance: Entrance): AbortSignal | undefined;
  /** The token's page is being unloaded. Only now does its ticket work, and only until the session ends, which is soon. */
  leave(token: string): void;
  /** Trades a ticket for a new session, which ends when the old one would have. */
  resume(ticket: string, entrance: Entrance): Promise<SignIn | undefined>;
  end(token: string): void;
  endAllBut(tokens: string[]): void;
  endAllAt(entrance: Entrance): void;
}

/** A reloaded page's request may overtake the one in which the page before it left. */
const overtakingMs = 2_000;
const reloadMs = limits.reloadSeconds * 1_000;

export function createSessions(): Sessions {
  // Tokens and tickets are kept as hashes, so that looking one up takes the same time however much of a guess is right.
  const sessions = new Map<string, Session>();

  function end(session: Session | undefined): void {
    if (!session) return;
    sessions.delete(session.token);
    session.ended.abort();
  }

  function endWhere(test: (session: Session) => boolean): void {
    for (const session of sessions.values()) if (test(session)) end(session);
  }

  function start(entrance: Entrance, expiresAt: number, replaces?: Session): SignIn {
    const [token, ticket] = [randomCode(), randomCode()];
    const ended = new AbortController();
    const session = { token: digest(token), ticket: digest(ticket), entrance, expiresAt, replaces, ended };
    sessions.set(session.token, session);
    if (Number.isFinite(expiresAt)) setTimeout(() => end(session), expiresAt - Date.now()).unref();
    return { token, ticket };
  }

  /** Timers stand still while the computer sleeps, so the clock has the last word. */
  function isGood(session: Session | undefined, entrance: Entrance): session is Session {
    if (session?.entrance !== entrance || session.ended.signal.aborted) return false;
    return Date.now() < Math.min(session.expiresAt, (session.leftAt ?? Number.POSITIVE_INFINITY) + reloadMs);
  }

  return {
    start: (entrance) =>
      start(
        entrance,
        entrance === 'tunnel' ? Date.now() + limits.tunnelSessionHours * 3_600_000 : Number.POSITIVE_INFINITY,
      ),
    use(token, entrance) {
      const session = sessions.get(digest(token));
      if (!isGood(session, entrance)) return undefined;
      end(session.replaces);
      session.replaces = undefined;
      return session.ended.signal;
    },
    leave(token) {
      const session = sessions.get(digest(token));
      if (!session || session.leftAt !== undefined) return;
      session.leftAt = Date.now();
      setTimeout(() => end(session), reloadMs).unref();
    },
    async resume(ticket, entrance) {
      const hash = digest(ticket);
      const old = [...sessions.values()].find((session) => session.ticket === hash);
      if (!isGood(old, entrance)) return undefined;
      for (let waitedMs = 0; old.leftAt === undefined && waitedMs < overtakingMs; waitedMs += 50) await sleep(50);
      if (old.leftAt === undefined || !isGood(old, entrance)) return undefined;
      // A page that is reloaded again before it has its answer sends the same ticket.
      endWhere(({ replaces }) => replaces === old);
      return start(entrance, old.expiresAt, old);
    },
    end: (token) => end(sessions.get(digest(token))),
    endAllBut: (tokens) => endWhere(({ token }) => !tokens.map(digest).includes(token)),
    endAllAt: (entrance) => endWhere((session) => session.entrance === entrance),
  };
}

export const randomCode = (): string => randomBytes(32).toString('base64url');

export const digest = (text: string): string => createHash('sha256').update(text).digest('hex');
