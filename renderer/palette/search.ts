export interface Findable {
  title: string;
  /** What it belongs to, such as its application. */
  within: string;
  help?: string;
  keywords?: string;
}

const folded = (text: string) => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();

/** The entries that hold every word, in any case and without accents. The more of the words in its title, the earlier. */
export function search<Entry extends Findable>(entries: Entry[], typed: string): Entry[] {
  const words = folded(typed).split(/\s+/).filter(Boolean);
  const ranked = entries.flatMap((entry) => {
    const [title, within] = [folded(entry.title), folded(entry.within)];
    const rest = folded(`${entry.keywords ?? ''} ${entry.help ?? ''}`);
    const costs = words.map((word) => {
      if (title.replace(/^\//, '').startsWith(word) || title.startsWith(word)) return 0;
      return title.includes(word) ? 1 : within.includes(word) ? 2 : rest.includes(word) ? 4 : Number.NaN;
    });
    const cost = title === words.join(' ') ? -1 : costs.reduce((sum: number, each) => sum + each, 0);
    return Number.isNaN(cost) ? [] : [{ entry, cost }];
  });
  return ranked.toSorted((a, b) => a.cost - b.cost).map(({ entry }) => entry);
}
