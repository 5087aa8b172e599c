import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { builtInNames } from '../support/declared.ts';
import { projectRoot } from '../support/scratch.ts';

const find = (...patterns) => globSync(patterns, { cwd: projectRoot });
const read = (path) => readFileSync(join(projectRoot, path), 'utf8');
const prose = (page) => read(page).replace(/^```.*?^```/gms, '');
const pages = find('*.md', 'docs/*.md');

/** Each match of `pattern`'s first group, with the file that has it. */
const matchesIn = (files, pattern, textOf = read) =>
  files.flatMap((file) => [...textOf(file).matchAll(pattern)].map(([, found]) => ({ file, found })));

/** As GitHub makes them from the headings. */
const anchorsOf = (page) =>
  [...prose(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function exists(target) {
  const [path, anchor] = target.split('#');
  return existsSync(join(projectRoot, path)) && (!anchor || anchorsOf(path).includes(anchor));
}

function expectAll(matches, holds) {
  expect(matches.length).toBeGreaterThan(0);
  expect(matches.filter((match) => !holds(match))).toEqual([]);
}

test('each link in the manual leads to a file, and to a heading if it names one', () =>
  expectAll(matchesIn(pages, /\]\((?!https:)([^)]+)\)/g, prose), ({ file, found }) =>
    exists(found.startsWith('#') ? file + found : join(dirname(file), found)),
  ));

test('the README links to every page', () =>
  expectAll(find('docs/*.md'), (page) => read('README.md').includes(`](${page}`)));

test('each page that the source names exists', () => {
  const source = find('{build,cli,controller,electron,renderer,test}/**/*.{ts,tsx,mjs,sh,yml,md}', '.ci/*');
  expectAll(matchesIn(source, /\b(docs\/[\w-]+\.(?:md|png)(?:#[\w-]+)?)/g), ({ found }) => exists(found));
});

test('each source path that the manual names exists', () =>
  expectAll(matchesIn(pages, /`((?:build|cli|controller|electron|renderer|test)\/[\w./-]*)`/g), ({ found }) =>
    exists(found),
  ));

test('each slash command that the manual sends exists', () =>
  expectAll(matchesIn(pages, /(?:[Ss]end\s`|^- `|^)(\/[a-z-]+)[ `]/gm), ({ found }) => builtInNames.includes(found)));
