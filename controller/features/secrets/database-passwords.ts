/** Which secrets hold a database's password, going by their values and names. */
import { unescape as percentDecode } from 'node:querystring';
import type { Account } from '../../runtime/compose/secrets/database-accounts.ts';
import type { RunningSecrets } from '../../runtime/compose/secrets/in-use.ts';

export const databasePasswordName = /(DB|DATABASE|POSTGRES|PG|SQL|MARIA|REDIS|VALKEY|CACHE).*(PASS|PWD?|AUTH)/i;
/** With the password "postgres", the user and the database often have that value too. */
const settingName = /(USER|NAME|DB|DATABASE|HOST|DRIVER|CONNECTION|TYPE)$/i;
const databaseUrl = /^(jdbc:)?(postg|pgsql|mysql|mariadb|redis|valkey)\S*?:\/\//i;
const connectionString = /(^|[;\s])(host|server|data source)=/i;
export const passwordPlace = /(?<=:\/\/[^:/@]{0,100}:)[^\s,]+(?=@)|(?<=\b(?:password|pwd)=)[^;&\s]+/gi;

/**
 * The secrets that gave the running release this account's password. Those named for a database are preferred, since
 * another password, such as the mail's, may have the same value.
 */
export function namesFor({ password }: Account, { values }: RunningSecrets): string[] {
  const same = [...values.keys()].filter((name) => values.get(name) === password && !settingName.test(name));
  const namedForDatabase = same.filter((name) => databasePasswordName.test(name));
  return namedForDatabase.length > 0 ? namedForDatabase : same;
}

/** A variable's value once a database's password has changed. It may be that password, or an address that holds it. */
export function withPassword(name: string, value: string, old: string, next: string): string {
  if (value === old) return databasePasswordName.test(name) ? next : value;
  const isUrl = databaseUrl.test(value);
  if (!isUrl && !connectionString.test(value)) return value;
  const spellings = [old, encodeURIComponent(old)];
  return value.replace(passwordPlace, (found) => {
    if (!spellings.includes(found)) return found;
    return isUrl ? encodeURIComponent(next) : next;
  });
}

/** The password in an address that signs in to this account. */
export function passwordInUrl(value: string, { service, user }: Account): string | undefined {
  const url = databaseUrl.test(value) && URL.canParse(value) ? new URL(value) : undefined;
  return url?.hostname === service && url.username === user && url.password ? percentDecode(url.password) : undefined;
}

/** Whether Compose has put the password into an address as it is, though it has characters that mean something there. */
export const breaksUrl = (value: string, password: string): boolean =>
  databaseUrl.test(value) && /[@/?#%\s]/.test(password) && value.includes(`:${password}@`);
