/** A recipe is stored in the clear, so the passwords in a pasted Compose file become secrets that the file names. */

import type { Recipe } from '../../../contract/recipe.ts';
import type { KeptFile } from '../../../runtime/compose/recipe/kept-files.ts';
import {
  commandsIn,
  isCommandKey,
  type NamedValue,
  passwordFlagsIn,
  referTo,
  type Setting,
  settingsIn,
} from '../../../runtime/compose/recipe/kept-settings.ts';
import { escapeDollars } from '../../../runtime/compose/stack/mounts.ts';
import { type Keeping, storedValue } from '../../../vault/environment.ts';
import { createRedactor, type Redactor } from '../../../vault/redactor.ts';
import { isSurelySecret } from '../../variables/propose.ts';

/**
 * A password such as "postgres" is also a word of the file and of every log. Making it a secret would hide the word
 * everywhere, and protect nothing.
 */
const shortWord = /^[a-z]{1,10}$/;

/** Whether redaction hides more of a line than short words. */
export function hidesMoreThanWords(line: string, redacted: string): boolean {
  const shown = redacted.split(/\[redacted[^\]]*\]/);
  let at = 0;
  return !shown.every((part, index) => {
    const start = index === shown.length - 1 ? line.length - part.length : line.indexOf(part, index && at + 1);
    const hidden = line.slice(at, start);
    at = start + part.length;
    return line.startsWith(part, start) && (index === 0 ? start === 0 : shortWord.test(hidden));
  });
}

function isCredential({ redact }: Pick<Redactor, 'redact'>, { name, value }: Setting): boolean {
  const line = `${name}=${value}`;
  return hidesMoreThanWords(line, redact(line)) || (!shortWord.test(value) && isSurelySecret(name, value));
}

export const flagPasswords = (files: KeptFile[]): NamedValue[] =>
  files.flatMap(passwordFlagsIn).filter(({ value }) => !shortWord.test(value));

interface Moving {
  /** Default: each that redaction would hide, or that is named like a secret. */
  moves?: (setting: Setting) => boolean;
  /** The values to take out of commands and health checks. */
  inCommands?: NamedValue[];
}

function replaced(file: KeptFile, textFor: (setting: Setting) => string | undefined): KeptFile {
  let content = '';
  let at = 0;
  for (const setting of settingsIn(file)) {
    const text = textFor(setting);
    if (text === undefined) continue;
    content += file.content.slice(at, setting.range[0]) + text;
    at = setting.range[1];
  }
  return { ...file, content: content + file.content.slice(at) };
}

/**
 * What to move out of files that the owner edits. It goes by looks alone, so that saving them again changes nothing.
 * A value that is also written elsewhere, as a user's or an image's name, would stay readable all the same.
 */
export function worthMovingFrom(files: KeptFile[] = []): Moving {
  const byLooks = createRedactor();
  const looksSecret = (setting: Setting) => isCredential(byLooks, setting);
  const commands = files.flatMap(commandsIn);
  const inCommands = [
    ...files.flatMap(settingsIn).filter((it) => !isCommandKey(it.name) && looksSecret(it)),
    ...flagPasswords(files),
  ].filter(({ value }) => commands.some((command) => command.includes(escapeDollars(value))));
  const unnamed = inCommands.map(({ value }) => ({ name: '_', value }));
  const rest = files
    .map((file) => referTo(file, unnamed, { onlyInCommands: true }))
    .map((file) => replaced(file, (it) => (looksSecret(it) ? '' : undefined)).content);
  const isNowhereElse = ({ value }: NamedValue) => !rest.some((text) => text.includes(value));
  return { moves: (it) => looksSecret(it) && isNowhereElse(it), inCommands: inCommands.filter(isNowhereElse) };
}

/** Stores nothing. Each file means to Compose what it did, once `secrets` are stored. */
export function withoutSecrets(
  keeping: Keeping,
  recipe: Recipe,
  { moves = (setting) => isCredential(keeping.vault, setting), inCommands = [] }: Moving = {},
): { recipe: Recipe; secrets: Map<string, string> } {
  const secrets = new Map<string, string>();
  const named = new Set<string>();
  const mentions = (name: string) => recipe.files?.some(({ content }) => new RegExp(`\\$\\{?${name}\\b`).test(content));

  /** The setting's own name, unless that stands for another value. */
  function nameFor(wanted: string, value: string, count = 1): string {
    const name = count === 1 ? wanted : `${wanted}_${count}`;
    const held = secrets.get(name) ?? storedValue(keeping, name);
    if (held === undefined ? mentions(name) : held !== value) return nameFor(wanted, value, count + 1);
    if (held === undefined) secrets.set(name, value);
    named.add(name);
    return name;
  }

  const secretFor = ({ name, value }: NamedValue) => nameFor(name.toUpperCase().replace(/\W/g, '_'), value);
  const once = inCommands.filter(({ value }, index) => inCommands.findIndex((it) => it.value === value) === index);
  const settings = once.length > 0 ? (recipe.files ?? []).flatMap(settingsIn) : [];
  const settingWith = (value: string) => settings.find((it) => it.value === value && moves(it));
  const referred = once.map((it) => ({ ...it, name: secretFor(settingWith(it.value) ?? it) }));
  const files = recipe.files
    ?.map((file) => referTo(file, referred, { onlyInCommands: true }))
    .map((file) => replaced(file, (setting) => (moves(setting) ? setting.referringTo(secretFor(setting)) : undefined)));
  const listed = recipe.secrets && [...new Set([...recipe.secrets, ...named])];
  return { recipe: { ...recipe, ...(files && { files }), ...(listed && { secrets: listed }) }, secrets };
}
