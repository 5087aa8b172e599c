/** Imports a .env file as variables and secrets. Hallvi proposes which is which, and the owner decides. */
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { EnvironmentImport, ImportChoice, ImportEntry } from '../../contract/variables.ts';
import type { Application } from '../../store/applications.ts';
import { type Keeping, storedKind, storedValue } from '../../vault/environment.ts';
import type { Backend } from '../feature.ts';
import { type ImportedLine, readAsCompose } from './compose-reading.ts';
import { looksLikeCredential, type Proposal, proposeKind } from './propose.ts';
import { storeValues } from './store-values.ts';

/** Stores nothing. A reference that the file does not define is filled from what the application has. */
export function previewImport(keeping: Keeping, text: string): ImportEntry[] {
  const lines = readAsCompose(text, (name) => storedValue(keeping, name));
  const proposals = new Map(lines.map((line) => [line.name, proposeFor(keeping, line)]));
  const secrets = lines.filter(({ name }) => proposals.get(name)?.kind === 'secret');
  const isSecret = (name: string) => (proposals.get(name)?.kind ?? storedKind(keeping, name)) === 'secret';

  return lines.map(({ name, value, compose, references }) => {
    const repeats = (secret: ImportedLine) =>
      secret.value.length >= limits.shortestRedactedSecret && value.includes(secret.value);
    const isDecided = isSecret(name) || storedValue(keeping, name) === value;
    const held = isDecided ? undefined : (references.find(isSecret) ?? secrets.find(repeats)?.name);
    if (held) proposals.set(name, { kind: 'secret', reason: `It holds the secret ${held}` });
    return { name, value, ...(proposals.get(name) as Proposal), stored: storedKind(keeping, name), compose };
  });
}

function proposeFor(keeping: Keeping, { name, value }: ImportedLine): Proposal {
  const stored = storedKind(keeping, name);
  if (stored === 'secret') return { kind: 'secret', reason: 'It is a secret now' };
  if (stored && (storedValue(keeping, name) === value || !looksLikeCredential(value)))
    return { kind: 'variable', reason: 'It is a variable now' };
  const proposal = proposeKind(name, value);
  const held = proposal.kind === 'variable' && keeping.vault.heldIn(value);
  return held ? { kind: 'secret', reason: `It holds the secret ${held}` } : proposal;
}

export async function importEnvironment(
  backend: Backend,
  application: Application,
  text: string,
  choices: ImportChoice[],
): Promise<EnvironmentImport> {
  const keeping = { ...backend, application };
  const entries = previewImport(keeping, text);
  // A misspelt name would otherwise leave a secret to the proposal.
  const stray = choices.find((choice) => !entries.some(({ name }) => name === choice.name));
  if (stray) throw new Refusal(400, `Nothing was imported, because the file has no ${stray.name}.`);

  const values = entries.map(({ name, value, kind, compose }) => {
    const choice = choices.findLast((each) => each.name === name);
    const reading = choice?.expand ? compose : null;
    if (reading && 'problem' in reading)
      throw new Refusal(400, `Nothing was imported, because Compose cannot read ${name}. ${reading.problem}`);
    return { name, kind: choice?.kind ?? kind, value: reading?.value ?? value, unexpanded: compose && !reading };
  });
  const names = (wanted: (each: (typeof values)[number]) => unknown) => values.filter(wanted).map(({ name }) => name);
  const imported = {
    variables: names(({ kind }) => kind === 'variable'),
    secrets: names(({ kind }) => kind === 'secret'),
    replaced: names(({ name, value }) => (storedValue(keeping, name) ?? value) !== value),
    unexpanded: names(({ unexpanded }) => unexpanded),
  };
  return { ...imported, ...(await storeValues(backend, application, values)) };
}
