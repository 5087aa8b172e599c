/** What one line of the access log says. runtime/compose/proxy/access-log.ts decides its fields. */
import { isbot } from 'isbot';
import { botName, pathName } from './names.ts';

export interface LoggedRequest {
  /** Seconds since 1970, by the server's clock. */
  stamp: number;
  /** Null where the time is that of a whole conversation, or was not measured. */
  ms: number | null;
  bot: string | null;
  /** The page that a person saw. */
  page: string | null;
  /** The path that failed. */
  error: string | null;
  arrival: boolean;
}

const fileEnding = /\.(?!html?$|php$|aspx?$)[a-z][a-z\d]{0,11}$/i;

/** Returns a reader that gives nothing for a line that is damaged, or is not counted. It remembers names: use it briefly. */
export function lineReader(redact: (text: string) => string): (line: string) => LoggedRequest | undefined {
  const nameOfPath = remembering((path) => pathName(path, redact));
  const botOf = remembering((agent) => (agent === '' || isbot(agent) ? botName(redact(agent)) : null));

  return (line) => {
    const { ts, status, duration, method, path, agent, dest, from, type } = parse(line);
    if (typeof ts !== 'number' || typeof status !== 'number') return undefined;
    if (typeof path !== 'string' || typeof agent !== 'string') {
      // Caddy adds no fields to its own redirect to HTTPS, whose visitor comes again, or to an answer that broke off.
      return status === 308 ? undefined : { stamp: ts, ms: null, bot: null, page: null, error: null, arrival: false };
    }
    const bot = botOf(agent);
    const wantsPage = !bot && method === 'GET' && (dest ? dest === 'document' : !fileEnding.test(path));
    const isStream = status === 101 || String(type).startsWith('text/event-stream');
    return {
      stamp: ts,
      ms: isStream || typeof duration !== 'number' ? null : duration * 1_000,
      bot,
      page: wantsPage && (status === 304 || (status >= 200 && status < 300)) ? nameOfPath(path) : null,
      error: status >= 500 ? nameOfPath(path) : null,
      arrival: wantsPage && from !== 'same-origin' && from !== 'same-site',
    };
  };
}

function parse(line: string): Record<string, unknown> {
  try {
    // A power cut can leave zeros, or half a line, in front of the next one.
    return JSON.parse(line.slice(Math.max(0, line.lastIndexOf('{"level":')))) ?? {};
  } catch {
    return {};
  }
}

function remembering<Value>(work: (text: string) => Value): (text: string) => Value {
  const known = new Map<string, Value>();
  return (text) => {
    if (!known.has(text)) known.set(text, work(text));
    return known.get(text) as Value;
  };
}
