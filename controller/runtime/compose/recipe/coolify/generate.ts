/** The values that a template asks for by name, such as `SERVICE_PASSWORD_DB`. Their forms are Coolify's. */
import { createHmac, randomBytes, randomInt } from 'node:crypto';

const kindInName =
  /^SERVICE_(PASSWORD(?:WITHSYMBOLS)?|(?:REAL)?BASE64|HEX(?=_\d)|(?:LOWERCASE)?USER|SUPABASE(?:ANON|SERVICE))(?:_(32|64|128))?_\w+$/;
const lower = 'abcdefghijklmnopqrstuvwxyz';
const digits = '0123456789';
/** None of these means anything in a URL's password, in quotes or to Compose. */
const symbols = '!*-._~';
const signingKey = 'SERVICE_PASSWORD_JWT';

export const isGenerated = (name: string): boolean => kindInName.test(name);

/** A user's name is no secret, and the owner needs it to sign in. */
export const isUserName = (name: string): boolean => /^SERVICE_(LOWERCASE)?USER_/.test(name);

/** The names, after the one that their values are signed with, if any is. */
export const withSigningKey = (names: string[]): string[] =>
  names.some((name) => name.startsWith('SERVICE_SUPABASE')) ? [...new Set([signingKey, ...names])] : names;

/** `stored` gives the values that the application has already. */
export function generateValues(names: string[], stored: (name: string) => string | undefined): Record<string, string> {
  const values: Record<string, string> = {};
  for (const name of names) values[name] = generate(name, values[signingKey] ?? stored(signingKey) ?? '');
  return values;
}

function generate(name: string, key: string): string {
  const [, kind, size = '32'] = kindInName.exec(name) ?? [];
  const length = Number(size);
  if (isUserName(name)) return randomText(16, [lower]);
  if (kind === 'REALBASE64') return randomBytes(length).toString('base64');
  if (kind === 'HEX') return randomBytes(length / 2).toString('hex');
  if (kind === 'SUPABASEANON') return supabaseToken('anon', key);
  if (kind === 'SUPABASESERVICE') return supabaseToken('service_role', key);
  // Coolify's BASE64 is letters and digits too.
  return randomText(length, [lower, lower.toUpperCase(), digits, ...(kind === 'PASSWORDWITHSYMBOLS' ? [symbols] : [])]);
}

/** With a character of each set, as password rules ask. The first is a letter, so that it is never read as a flag. */
function randomText(length: number, sets: string[]): string {
  const pick = (set: string) => set.charAt(randomInt(set.length));
  return Array.from({ length }, (_, index) => pick(sets[index] ?? sets.join(''))).join('');
}

function supabaseToken(role: string, key: string): string {
  const iat = Math.floor(Date.now() / 1_000);
  const claims = { iss: 'supabase', iat, exp: iat + 100 * 365 * 86_400, role };
  const signed = [{ typ: 'JWT', alg: 'HS256' }, claims]
    .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
    .join('.');
  return `${signed}.${createHmac('sha256', key).update(signed).digest('base64url')}`;
}
