/** Who may import whom. */
import { readFileSync } from 'node:fs';
import { dirname, join, matchesGlob } from 'node:path/posix';
import { parseSync, Visitor } from 'rolldown/utils';

/** A folder of controller/ imports from its own row and the rows below it. */
const layers = [
  ['index.ts'],
  ['features'],
  ['http'],
  ['operator'],
  ['runtime', 'hapi'],
  ['providers', 'hosts', 'vault', 'service'],
  ['ledger'],
  ['store'],
  ['contract', 'remote'],
];

/** All that the faces may import of the controller, beside its contract. The first row that fits a file counts. */
const entryPoints: [importer: string, imported: string][] = [
  ['electron/**', '{index.ts,service/entry.ts}'],
  ['cli/{commands/{serve,mcp,import}.ts,ledger/**,hapi/**}', '{index.ts,**/entry.ts}'],
  ['cli/**', 'service/entry.ts'],
];

/** Where a package may be used. Any other may be used anywhere. */
const packages: [name: RegExp, where: string][] = [
  [/^electron$/, 'electron/**'],
  [/^better-sqlite3$/, 'controller/{store,ledger,hapi}/**'],
  [/^@earendil-works\//, 'controller/providers/model/**'],
  [/^node:/, '{cli/**,electron/**,controller/index.ts,controller/!(contract)/**}'],
];

interface Import {
  /** A package's name, or a path from the project's root. */
  target: string;
  typesOnly: boolean;
}

/** Takes source files by their paths from `root`, and gives a line for each import that breaks a rule. */
export function checkImports(root: string, files: string[]): string[] {
  const graph = new Map(files.map((file) => [file, importsOf(root, file)]));
  const misplaced = [...graph].flatMap(([file, imports]) =>
    imports.filter((each) => !isAllowed(file, each)).map(({ target }) => `${file}: may not import ${target}`),
  );
  return [...misplaced, ...circles(graph).map((circle) => `${circle[0]}: imports in a circle: ${circle.join(' > ')}`)];
}

function importsOf(root: string, file: string): Import[] {
  const text = readFileSync(join(root, file), 'utf8');
  const parsed = parseSync(file, text);
  const { staticImports, staticExports, dynamicImports } = parsed.module;
  const named = [
    ...staticImports.map(({ moduleRequest, entries }) => ({
      name: moduleRequest.value,
      typesOnly: entries.length > 0 && entries.every(({ isType }) => isType),
    })),
    ...staticExports
      .flatMap(({ entries }) => entries)
      .flatMap(({ moduleRequest, isType }) => (moduleRequest ? { name: moduleRequest.value, typesOnly: isType } : [])),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => ({
      name: text.slice(start + 1, end - 1),
      typesOnly: false,
    })),
  ];
  // The module record leaves out a type that is written as import('./file.ts').Name.
  if (text.includes('import('))
    new Visitor({ TSImportType: ({ source }) => named.push({ name: source.value, typesOnly: true }) }).visit(
      parsed.program,
    );
  return named.map(({ name, typesOnly }) => ({
    target: name.startsWith('.') ? join(dirname(file), name) : name,
    typesOnly,
  }));
}

function isAllowed(file: string, { target, typesOnly }: Import): boolean {
  const [[face, folder], [targetFace, targetFolder]] = [file.split('/'), target.split('/')];
  if (!/^(controller|cli|electron|renderer)\/.*\.\w+$/.test(target))
    return packages.every(([name, where]) => !name.test(target) || matchesGlob(file, where));
  if (targetFace !== 'controller') return targetFace === face;
  if (targetFolder === 'contract') return true;
  if (face === 'controller') return layerOf(folder) >= 0 && layerOf(folder) <= layerOf(targetFolder);
  // The screens' buttons are checked against the commands' inputs.
  if (face === 'renderer') return typesOnly && target === 'controller/features/index.ts';
  const [, allowed] = entryPoints.find(([importer]) => matchesGlob(file, importer)) ?? [];
  return matchesGlob(target, `controller/${allowed}`);
}

const layerOf = (folder = '') => layers.findIndex((row) => row.includes(folder));

/** An import of types counts too: it ties two files together just as firmly for whoever reads or moves them. */
function circles(graph: Map<string, Import[]>): string[][] {
  const found: string[][] = [];
  const done = new Set<string>();
  function visit(file: string, path: string[]): void {
    if (path.includes(file)) found.push([...path.slice(path.indexOf(file)), file]);
    if (path.includes(file) || done.has(file)) return;
    for (const { target } of graph.get(file) ?? []) visit(target, [...path, file]);
    done.add(file);
  }
  for (const file of graph.keys()) visit(file, []);
  return found;
}
