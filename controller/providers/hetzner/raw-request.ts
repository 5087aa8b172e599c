/** A request to Hetzner’s API as Pi wrote it. */
import { Refusal } from '../../contract/refusal.ts';

export interface RawRequest {
  method: string;
  /** As `plainPath` gives it. */
  path: string;
  query: string;
  body?: Record<string, unknown>;
}

/** One spelling for each route, so that the rules below judge exactly what is sent. */
export function plainPath(typed: string): Pick<RawRequest, 'path' | 'query'> {
  const [, written = '', query = ''] = /^([^?]*)(?:\?(.*))?$/s.exec(typed.trim()) ?? [];
  const parts = written.replaceAll('%40', '@').replace(/%2a/gi, '*').toLowerCase().split('/').filter(Boolean);
  if (parts[0] === 'v1') parts.shift();
  if (parts.length === 0 || !parts.every((part) => /^[\w@*-][\w@*.-]*$/.test(part)))
    throw new Refusal(
      400,
      `"${typed}" is not a path in Hetzner's API. Give one such as /servers/42, with no host and no escapes.`,
    );
  // A record's type is the one part of any path that is written in capitals.
  if (parts[2] === 'rrsets' && parts[4]) parts[4] = parts[4].toUpperCase();
  return { path: `/${parts.join('/')}`, query: query && `?${new URLSearchParams(query)}` };
}
