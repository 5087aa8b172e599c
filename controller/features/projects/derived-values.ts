/** The variables and secrets of a new environment or a preview. It gets no secret of the original's unless that is allowed. */
import { randomBytes } from 'node:crypto';
import { unescape as percentDecode } from 'node:querystring';
import { generateValues, isGenerated, withSigningKey } from '../../runtime/compose/recipe/coolify/generate.ts';
import type { Application } from '../../store/applications.ts';
import { generatedSecrets } from '../../store/secrets.ts';
import type { Store } from '../../store/store.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import type { Vault } from '../../vault/vault.ts';
import { lastObserved } from '../releases/running.ts';
import { databasePasswordName, passwordPlace } from '../secrets/database-passwords.ts';

export interface Original {
  variables: Record<string, string>;
  secrets: Record<string, string>;
  /** The secrets that Hallvi made up. */
  generated: string[];
  /** The names of its services. */
  services: string[];
}

export interface DerivedValues {
  variables: Record<string, string>;
  secrets: Record<string, string>;
  /** The secrets that have a new value. */
  fresh: string[];
  /** The secrets that it does not get. */
  leftOut: string[];
}

/** Keys that an application makes for itself. Any value does, unlike a key to another company's service. */
const ownKeyName =
  /^(APP_(KEY|SECRET)|SECRET(_KEY(_BASE)?)?)$|(^|_)(SESSION|COOKIE|JWT|AUTH|NEXTAUTH|CSRF|ENCRYPTION|SIGNING|DJANGO)_?(SECRET|KEY)(_KEY)?$|(^|_)(SALT|ADMIN_PASSWORD)$|^(MONGO|RABBITMQ|MINIO|MEILI)\w*(PASS(WORD)?|KEY)$/i;

/** A database's user or name. A backup has the real ones inside it. */
export const databaseSettingName =
  /(^|_)(DB|DATABASE|POSTGRES|PG|MYSQL|MARIADB|MONGO)\w*?(USER(NAME)?|NAME|DB|DATABASE)$/i;

/** A shorter one, such as "production", may well be part of another value by chance. */
const shortestEmbeddedSecret = 12;

const credentialInQuery = /(?<=[?&][\w-]{0,40}(?:pass|pwd|secret|token|key)[\w-]{0,40}=)[^&#\s]+/gi;

/** A name with no dot is one of the stack's own: a service, an alias or a container. */
const hostAfterPassword = /:\/\/\S*@(?!127\.)(\[|[\w-]+\.)/;

export function readOriginal(keeping: { store: Store; vault: Vault; application: Application }): Original {
  const { store, application } = keeping;
  const { values, variables, secrets } = applicationEnvironment(keeping);
  const pick = (names: string[]) => Object.fromEntries(names.map((name) => [name, values[name] ?? '']));
  return {
    variables: pick(variables),
    secrets: pick(secrets),
    generated: generatedSecrets(store, application.id),
    services: lastObserved(store, application)?.services.map(({ name }) => name) ?? [],
  };
}

/** `allowed` secrets are passed on as they are. `needed` ones get a new value, whatever they are for. `had` are new values to keep. */
export function deriveValues(
  original: Original,
  { allowed = [], needed = [], had = {} }: { allowed?: string[]; needed?: string[]; had?: Record<string, string> } = {},
): DerivedValues {
  const withheld = Object.entries(original.secrets).filter(([name]) => !allowed.includes(name));
  const isOwnAddress = (value: string) => original.services.includes(URL.parse(value)?.hostname ?? '');
  const isSecret = (value: string) => withheld.some(([, secret]) => secret === value);
  const madeUp = withheld.filter(
    ([name, value]) =>
      !isOwnAddress(value) &&
      (needed.includes(name) ||
        original.generated.includes(name) ||
        isGenerated(name) ||
        /^[\da-f]{64}$/.test(value) ||
        [ownKeyName, databasePasswordName, databaseSettingName].some((pattern) => pattern.test(name))),
  );
  const templateNames = withSigningKey(madeUp.map(([name]) => name).filter(isGenerated)).filter((name) => !had[name]);
  const chosen = { ...generateValues(templateNames, (name) => had[name]), ...had };

  // Two names that had one value must have one again.
  const replacements = new Map(madeUp.flatMap(([name, value]) => (chosen[name] ? [[value, chosen[name]]] : [])));
  function replacement(value: string): string {
    replacements.set(value, replacements.get(value) ?? valueLike(value));
    return replacements.get(value) as string;
  }
  const secrets = Object.fromEntries(madeUp.map(([name, value]) => [name, chosen[name] ?? replacement(value)]));

  function withoutSecrets(value: string): string {
    const url = isOwnAddress(value) && URL.parse(value);
    const embedded = withheld
      .map(([, secret]) => secret)
      .filter((it) => it !== value && it.length >= shortestEmbeddedSecret);
    if (url) {
      const swap = (part: string) => encodeURIComponent(replacements.get(percentDecode(part)) ?? percentDecode(part));
      if (url.password && (isSecret(value) || isSecret(percentDecode(url.password))))
        url.password = encodeURIComponent(replacement(percentDecode(url.password)));
      url.username = swap(url.username);
      url.pathname = url.pathname.replace(/^\/([^/]+)$/, (_whole, name) => `/${swap(name)}`);
    }
    const start = url && url.href !== URL.parse(value)?.href ? url.href : value;
    return embedded
      .flatMap((secret) => [secret, encodeURIComponent(secret)].map((spelling) => ({ secret, spelling })))
      .reduce(
        (text, { secret, spelling }) => text.replaceAll(spelling, () => replacement(secret)),
        withoutPasswords(start, isSecret(value) || (!url && hostAfterPassword.test(value))),
      );
  }

  /** Replaces a password in an address if it is a withheld secret, however short. With `all`, it replaces any password. */
  function withoutPasswords(address: string, all: boolean): string {
    const kept = [...allowed.map((name) => original.secrets[name]), ...replacements.values()];
    function swap(found: string): string {
      const password = isSecret(found) ? found : percentDecode(found);
      if (!isSecret(password) && (!all || kept.includes(password))) return found;
      kept.push(replacement(password));
      return address.includes('://') ? encodeURIComponent(replacement(password)) : replacement(password);
    }
    return address.replace(passwordPlace, swap).replace(credentialInQuery, swap);
  }
  for (const [name, value] of withheld) if (isOwnAddress(value)) secrets[name] = had[name] ?? withoutSecrets(value);

  const isWithheld = (value: string) =>
    isSecret(value) && (replacements.has(value) || value.length >= shortestEmbeddedSecret);
  const variables = Object.entries(original.variables).map(([name, value]) => [
    name,
    isWithheld(value) && !isOwnAddress(value) ? replacement(value) : withoutSecrets(value),
  ]);
  const passedOn = Object.entries(original.secrets).filter(([name]) => allowed.includes(name));
  return {
    variables: Object.fromEntries(variables),
    secrets: { ...secrets, ...Object.fromEntries(passedOn) },
    fresh: Object.keys(secrets).sort(),
    leftOut: withheld.map(([name]) => name).filter((name) => !(name in secrets)),
  };
}

/** A key often has to have a certain length or encoding. It starts with a letter, so that it also serves as a name. */
function valueLike(value: string): string {
  const [, prefix = '', encoded = ''] = /^(base64:)?([\w+/-]{15,}={1,2}|(?<=:)[\w+/-]{16,})$/.exec(value) ?? [];
  if (encoded)
    return prefix + randomBytes(Buffer.from(encoded, 'base64').length).toString('base64').replace(/[+/]/g, 'A');
  const length = value.length >= 16 && value.length <= 512 ? value.length : 32;
  return `a${randomBytes(length).toString('hex')}`.slice(0, length);
}
