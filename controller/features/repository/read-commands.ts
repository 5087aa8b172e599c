import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { head } from '../../contract/text.ts';
import { openCommand } from '../../operator/command.ts';
import { listFiles, readText, searchFiles } from '../../providers/git/checkout/files.ts';
import { openCheckout, repositoryPath, textWithoutNul } from './checkout.ts';

export const repositoryRead = openCommand({
  name: 'repository_read',
  description: 'Read a text file in your checkout of the repository.',
  offered: 'with-repository',
  onlyReads: true,
  input: z.object({ path: repositoryPath, fromLine: z.int().min(1).optional() }),
  intent: ({ path }) => `Read ${path}`,

  async run({ path, fromLine = 1 }, context) {
    const checkout = await openCheckout(context);
    // Redacted before it is cut, or half a key could be shown.
    const lines = context.vault.redact(await readText(checkout.folder, path)).match(/[^\n]*\n|[^\n]+/g) ?? [];
    const shown = firstThatFit(lines.slice(fromLine - 1), 4_000);
    const last = fromLine - 1 + shown.length;
    const range =
      shown.length > 0 ? `Lines ${fromLine} to ${last} of ${lines.length}.` : `It has ${lines.length} lines.`;
    const next = last < lines.length ? ` Read on with fromLine ${last + 1}.` : '';
    return { status: 'succeeded', summary: `${range}${next} ${checkout.description}`, output: shown.join('') };
  },
});

export const repositoryList = openCommand({
  name: 'repository_list',
  description: 'List the files in your checkout of the repository. A folder ends in / and a link in @.',
  offered: 'with-repository',
  onlyReads: true,
  input: z.object({
    path: repositoryPath.optional(),
    depth: z.int().min(1).max(20).optional().describe('Levels of folders. Default 2.'),
  }),
  intent: ({ path }) => `List ${path || 'the repository'}`,

  async run({ path = '.', depth = 2 }, context) {
    const checkout = await openCheckout(context);
    const { paths, more } = await listFiles(checkout.folder, path, depth);
    const rest = more ? ', and there are more. List one folder' : '';
    return {
      status: 'succeeded',
      summary: `${paths.length} entries${rest}. ${checkout.description}`,
      output: paths.join('\n'),
    };
  },
});

export const repositorySearch = openCommand({
  name: 'repository_search',
  description: 'Search your checkout of the repository, as grep -E does.',
  offered: 'with-repository',
  onlyReads: true,
  input: z.object({
    pattern: textWithoutNul.min(1).max(1_000),
    path: repositoryPath.optional(),
    ignoreCase: z.boolean().optional(),
  }),
  intent: ({ pattern }) => `Search the repository for ${head(pattern, 100)}`,

  async run({ pattern, path = '.', ignoreCase = false }, context) {
    const checkout = await openCheckout(context);
    const signal = AbortSignal.any([context.stop, context.quit]);
    const lines = await searchFiles(checkout.folder, { path, pattern, ignoreCase }, signal);
    const candidates = lines.slice(0, limits.repositoryListing).map((line) => `${context.vault.redact(line)}\n`);
    const shown = firstThatFit(candidates, 300);
    const rest = shown.length < lines.length ? ', and there are more. Narrow the search' : '';
    return {
      status: 'succeeded',
      summary: `${shown.length} matching lines${rest}. ${checkout.description}`,
      output: shown.join(''),
    };
  },
});

/** As many lines as Pi is shown of one call, each cut to `longest` characters. */
function firstThatFit(lines: string[], longest: number): string[] {
  const shown: string[] = [];
  let room = limits.repositoryReadCharacters;
  for (const whole of lines) {
    const line = whole.length > longest ? `${head(whole, longest)}[line cut]\n` : whole;
    room -= line.length;
    if (room < 0) break;
    shown.push(line);
  }
  return shown;
}
