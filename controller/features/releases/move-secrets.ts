/** A recipe is stored in the clear, so the passwords in a pasted Compose file become secrets that the file names. */
import type { Recipe } from '../../contract/recipe.ts';
import { settingsIn } from '../../runtime/compose/recipe/kept-files.ts';
import { type Keeping, storedValue } from '../../vault/environment.ts';
import type { Vault } from '../../vault/vault.ts';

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

function isCredential(vault: Vault, name: string, value: string): boolean {
  const line = `${name}=${value}`;
  return hidesMoreThanWords(line, vault.redact(line));
}

/** Stores nothing. Each file means to Compose what it did, once `secrets` are stored. */
export function withoutSecrets(keeping: Keeping, recipe: Recipe): { recipe: Recipe; secrets: Map<string, string> } {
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

  const files = recipe.files?.map((file) => {
    let content = '';
    let at = 0;
    for (const { name, value, range, referringTo } of settingsIn(file)) {
      if (!isCredential(keeping.vault, name, value)) continue;
      content +=
        file.content.slice(at, range[0]) + referringTo(nameFor(name.toUpperCase().replaceAll('.', '_'), value));
      at = range[1];
    }
    return { ...file, content: content + file.content.slice(at) };
  });
  const listed = recipe.secrets && [...new Set([...recipe.secrets, ...named])];
  return { recipe: { ...recipe, ...(files && { files }), ...(listed && { secrets: listed }) }, secrets };
}
