import type { Overview } from '../../controller/contract/owner.ts';

/**
 * A word that is no command by itself, such as /schedule, has the help of the first that it begins. Where a preview may send
 * only some of a word's commands, such as /deploy --dry-run, those are offered in full.
 */
export function completionOf(word: string, commands: Overview['commands'], inPreview: boolean): Overview['commands'] {
  const all = commands.filter(({ slash }) => `${slash} `.startsWith(`${word} `));
  const allowed = all.filter(({ inPreviews }) => inPreviews || !inPreview);
  const exact = allowed.find(({ slash }) => slash === word);
  if (!exact && allowed.length < all.length) return allowed;
  const found = exact ?? allowed[0];
  return found ? [{ ...found, slash: word }] : [];
}
