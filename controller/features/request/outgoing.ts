import { checkAgent } from '../../runtime/compose/proxy/access-log.ts';
import type { RunningEndpoint } from '../releases/links/addresses.ts';
import type { OutgoingRequest } from './exchange.ts';
import type { RequestInput } from './input.ts';

export function outgoingRequest(
  { method, path, headers = [], body }: RequestInput,
  { url }: Pick<RunningEndpoint, 'url'>,
): OutgoingRequest {
  const given = headers.map((line): [string, string] => {
    const colon = line.indexOf(':');
    return [line.slice(0, colon), line.slice(colon + 1).trim()];
  });
  const hasBody = body !== undefined || /^(POST|PUT|PATCH)$/.test(method);
  const usual = Object.entries({
    Host: new URL(url).host,
    // It keeps the request out of the traffic counts.
    'User-Agent': checkAgent,
    Accept: '*/*',
    ...(body && { 'Content-Type': /^\s*[{[]/.test(body) ? 'application/json' : 'application/x-www-form-urlencoded' }),
    ...(hasBody && { 'Content-Length': String(Buffer.byteLength(body ?? '')) }),
  }).filter(([name]) => !given.some(([other]) => other.toLowerCase() === name.toLowerCase()));
  const encoded = path
    .replace(/#.*/s, '')
    .toWellFormed()
    .replace(/[^!-~]+/g, encodeURIComponent);
  return { method, path: encoded, headers: [...usual, ...given], body };
}
