/** Sorts a project's values into variables and secrets, and keeps the secrets out of the files that the recipe stores. */
import type { Recipe } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import { isShellName } from '../../contract/variables.ts';
import type { Project } from '../../runtime/compose/adoption/projects.ts';
import type { KeptFile } from '../../runtime/compose/recipe/kept-files.ts';
import { referTo } from '../../runtime/compose/recipe/kept-settings.ts';
import { envFile } from '../../vault/env-file.ts';
import { applicationEnvironment, type Environment, type Keeping, storedKind } from '../../vault/environment.ts';
import { createRedactor } from '../../vault/redactor.ts';
import { flagPasswords, hidesMoreThanWords, withoutSecrets } from '../releases/recipe/move-secrets.ts';
import { previewImport } from '../variables/import.ts';
import { looksLikeCredential, proposeKind } from '../variables/propose.ts';
import type { NewValue } from '../variables/store-values.ts';

/** Sorts them as an import of a .env file would, except that a harmless value which `plainText` also holds is a variable. */
export function sortValues(keeping: Keeping, values: Map<string, string>, plainText = ''): NewValue[] {
  if (values.size === 0) return [];
  return previewImport(keeping, envFile(Object.fromEntries(values))).map(({ name, value, kind }) => {
    const isPlain =
      plainText.includes(value) &&
      !looksLikeCredential(value) &&
      proposeKind(name, '').kind === 'variable' &&
      storedKind(keeping, name) !== 'secret';
    return { name, value, kind: isPlain ? 'variable' : kind };
  });
}

/** The vault as it will be once the values are stored. It can only be read. */
function withValues(keeping: Keeping, values: NewValue[]): Keeping {
  const { vault } = keeping;
  const redactor = createRedactor();
  for (const { name, value, kind } of values) if (kind === 'secret') redactor.hold(name, value);
  const get = (scope: string, name: string) => values.find((it) => it.name === name)?.value ?? vault.get(scope, name);
  return { ...keeping, vault: { ...vault, get, redact: (text) => redactor.redact(vault.redact(text)) } };
}

/** A password such as "vaultwarden" is also the name of a service or an image, where it gives nothing away. */
function isPartOfAName({ name, folder, services }: Project, value: string): boolean {
  const names = services.flatMap((it) => [
    it.name,
    it.image,
    ...it.containerNames,
    ...it.mounts.map(({ source }) => source),
  ]);
  return [name, folder, ...names].some((each) => each.includes(value));
}

const asSecrets = (values: Map<string, string>) =>
  Array.from(values, ([name, value]): NewValue => ({ name, value, kind: 'secret' }));

/**
 * Each file means to Compose what it did, with the values that are given back. A password that is repeated, as in an
 * address or a health check, becomes one secret, so that changing it changes them all.
 */
export function moveSecretsOut(
  subject: Keeping & { project: Project },
  files: KeptFile[],
  known: NewValue[],
): { files: KeptFile[]; values: NewValue[] } {
  const inCommands = flagPasswords(files);
  const found = asSecrets(withoutSecrets(withValues(subject, known), { files }, { inCommands }).secrets);
  // An earlier attempt may have stored them.
  const stored = applicationEnvironment(subject);
  const earlier = stored.secrets.filter((name) => !known.some((it) => it.name === name));
  const secrets = [
    ...known.filter(({ kind }) => kind === 'secret'),
    ...found,
    ...asSecrets(new Map(Object.entries(stored.values).filter(([name]) => earlier.includes(name)))),
  ];
  const { vault } = withValues(subject, secrets);
  const distinctive = secrets.filter(
    ({ name, value }) =>
      isShellName(name) && hidesMoreThanWords(value, vault.redact(value)) && !isPartOfAName(subject.project, value),
  );
  const innermost = distinctive.filter((outer, index) =>
    distinctive.every((it, at) => (it.value === outer.value ? at >= index : !outer.value.includes(it.value))),
  );
  const values = [...known, ...found.filter((it) => innermost.includes(it))];
  const rest = withoutSecrets(withValues(subject, values), { files: files.map((it) => referTo(it, innermost)) });
  const isOldPassword = (line: string) => /^\s*#/.test(line) && hidesMoreThanWords(line, vault.redact(line));
  const withoutOld = (content: string) => content.replace(/^.*\n?/gm, (line) => (isOldPassword(line) ? '' : line));
  return {
    files: (rest.recipe.files ?? []).map(({ path, content }) => ({ path, content: withoutOld(content) })),
    values: [...values, ...asSecrets(rest.secrets)],
  };
}

/** A warning for each line that still looks like a secret. A known secret is refused, since the approval would show it. */
export function secretsLeftIn(
  subject: Keeping & { project: Project },
  { files = [] }: Recipe,
  values: NewValue[],
): string[] {
  const secrets = values.filter(({ kind, value }) => kind === 'secret' && !isPartOfAName(subject.project, value));
  const { vault } = withValues(subject, secrets);
  return files.flatMap(({ path, content }) =>
    content.split('\n').flatMap((text, index) => {
      if (!hidesMoreThanWords(text, vault.redact(text))) return [];
      const held = secrets.find(({ value }) => text.includes(value) && hidesMoreThanWords(value, vault.redact(value)));
      if (!held) return `${path} seems to hold a secret, on line ${index + 1}.`;
      throw new Refusal(
        409,
        `${path} has the value of ${held.name} in a comment or a key, and Hallvi would store that file unencrypted. Take it out of the file on the server.`,
      );
    }),
  );
}

/** What a release will get, once these values are stored. */
export function environmentWith(keeping: Keeping, recipe: Recipe, values: NewValue[]): Environment {
  const stored = applicationEnvironment(keeping);
  const kinds = new Map([
    ...stored.variables.map((name) => [name, 'variable'] as const),
    ...stored.secrets.map((name) => [name, 'secret'] as const),
    ...values.map(({ name, kind }) => [name, kind] as const),
  ]);
  const named = (wanted: string) => [...kinds].flatMap(([name, kind]) => (kind === wanted ? name : [])).sort();
  const variables = named('variable');
  const secrets = named('secret').filter((name) => recipe.secrets?.includes(name) ?? true);
  const all = { ...stored.values, ...Object.fromEntries(values.map(({ name, value }) => [name, value])) };
  return {
    variables,
    secrets,
    values: Object.fromEntries([...variables, ...secrets].map((it) => [it, all[it] ?? ''])),
  };
}
