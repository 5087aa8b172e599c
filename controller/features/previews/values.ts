/** A preview's variables and secrets follow its parent's, but for those that were set on the preview itself. */
import { createHash } from 'node:crypto';
import { listSecrets, secretsForPreviews } from '../../store/secrets.ts';
import { deleteVariable, listVariables, saveVariable } from '../../store/variables.ts';
import { applicationEnvironment, type Environment, type Keeping } from '../../vault/environment.ts';
import { deriveValues, readOriginal } from '../projects/derived-values.ts';
import type { ReleaseContext } from '../releases/context.ts';
import type { Preview } from './queries.ts';

/** It is sealed with a waiting call. */
export interface PreviewValues {
  variables: Record<string, string>;
  secrets: Record<string, string>;
  given: Preview['given'];
  /** The names of the parent's secrets: those that it gets, gets a new value for, and does not get. */
  allowed: string[];
  fresh: string[];
  leftOut: string[];
}

/** The kind is hashed too, so that a value copied from the parent is never taken for a generated one. */
const digestOf = (kind: 'made up' | 'passed on', value: string) =>
  createHash('sha256').update(`${kind} ${value}`).digest('hex').slice(0, 16);

/** `needed` are the names without which Compose would refuse the commit. A fork gets none of the allowed secrets. */
export function valuesFor(
  context: ReleaseContext,
  existing: Preview | undefined,
  { needed = [], isFork = false }: { needed?: string[]; isFork?: boolean } = {},
): PreviewValues {
  const { store, application } = context;
  const original = readOriginal(context);
  const allowed = isFork ? [] : secretsForPreviews(store, application.id).filter((name) => name in original.secrets);
  const now = existing && applicationEnvironment({ ...context, application: { id: existing.applicationId } });
  const entries = Object.entries(now?.values ?? {});
  const wasGiven = (kind: 'made up' | 'passed on') =>
    entries.filter(([name, value]) => existing?.given[name] === digestOf(kind, value));
  // The generated values that it already has stay, since its databases were made with them.
  const had = Object.fromEntries(wasGiven('made up'));
  const own = entries.filter(([name]) => !(name in had) && !wasGiven('passed on').some(([other]) => other === name));

  const { variables, secrets, fresh, leftOut } = deriveValues(original, {
    allowed,
    needed: [...needed, ...Object.keys(had)],
    had,
  });
  const given = Object.entries({ ...variables, ...secrets }).map(([name, value]) => [
    name,
    digestOf(fresh.includes(name) ? 'made up' : 'passed on', value),
  ]);
  for (const [name, value] of own) {
    const [kept, other] = now?.variables.includes(name) ? [variables, secrets] : [secrets, variables];
    kept[name] = value;
    delete other[name];
  }
  return {
    variables,
    secrets,
    given: Object.fromEntries(given),
    allowed,
    fresh,
    leftOut: leftOut.filter((name) => !(name in secrets) && !(name in variables)),
  };
}

/** What a release gets of them. */
export function environmentOf({ variables, secrets }: PreviewValues, listed: string[] | undefined): Environment {
  const names = Object.keys(secrets).filter((name) => listed?.includes(name) ?? true);
  const values = { ...Object.fromEntries(names.map((name) => [name, secrets[name] ?? ''])), ...variables };
  return { values, variables: Object.keys(variables), secrets: names };
}

/** Call `showVariables` once it is committed. No earlier value is kept, since one may be a secret that is no longer allowed. */
export function storeValues(
  { store, vault, application: { id } }: Keeping,
  { variables, secrets }: PreviewValues,
): void {
  for (const { name } of listVariables(store, id)) deleteVariable(store, id, name);
  for (const { name } of listSecrets(store, id)) if (!(name in secrets)) vault.remove(id, name);
  for (const [name, value] of Object.entries(variables)) saveVariable(store, id, name, value);
  for (const [name, value] of Object.entries(secrets)) if (vault.get(id, name) !== value) vault.put(id, name, value);
}
