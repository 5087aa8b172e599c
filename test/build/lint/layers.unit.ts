import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkImports } from '../../../build/lint/layers.ts';
import { scratchFolder } from '../../support/scratch.ts';

function check(files) {
  const folder = scratchFolder();
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(join(folder, dirname(file)), { recursive: true });
    writeFileSync(join(folder, file), text);
  }
  return checkImports(folder, Object.keys(files));
}

const ways = [
  (path) => `import { x } from '${path}';`,
  (path) => `export { x } from '${path}';`,
  (path) => `await import('${path}');`,
];

test.each([
  ['controller/store/a.ts', '../operator/x.ts'],
  ['controller/hosts/ssh/a.ts', '../../runtime/compose/x.ts'],
  ['controller/runtime/compose/a.ts', '../../operator/x.ts'],
  ['controller/operator/pi/a.ts', '../../features/backups/x.ts'],
  ['controller/http/a.ts', '../features/index.ts'],
  ['controller/operator/a.ts', '../http/x.ts'],
  ['controller/features/logs/a.ts', '../../index.ts'],
  ['controller/unlisted/a.ts', '../store/x.ts'],
  ['controller/index.ts', '../cli/x.ts'],
  ['controller/http/a.ts', 'electron'],
  ['controller/operator/a.ts', '@earendil-works/pi-ai'],
  ['controller/features/logs/a.ts', 'better-sqlite3'],
  ['controller/contract/a.ts', 'node:fs'],
  ['controller/contract/routes/a.ts', 'node:fs'],
  ['renderer/home/a.ts', '../../controller/store/x.ts'],
  ['renderer/home/a.ts', '../../controller/features/index.ts'],
  ['renderer/home/a.ts', '../../cli/x.ts'],
  ['cli/commands/a.ts', '../../controller/index.ts'],
  ['electron/a.ts', '../controller/store/x.ts'],
])('%s may not import %s', (file, path) => {
  for (const way of ways) expect(check({ [file]: way(path) })).toEqual([expect.stringContaining('may not import')]);
});

test.each([
  ['controller/features/logs/a.ts', '../../operator/x.ts'],
  ['controller/features/backups/a.ts', '../releases/x.ts'],
  ['controller/operator/pi/a.ts', '../../store/x.ts'],
  ['controller/hosts/a.ts', '../remote/job/launch.sh'],
  ['renderer/home/a.ts', '../../controller/contract/x.ts'],
  ['cli/commands/serve.ts', '../../controller/index.ts'],
  ['electron/a.ts', '../controller/index.ts'],
])('%s may import %s', (file, path) => expect(check({ [file]: ways[0](path) })).toEqual([]));

test('a type that is imported where it is used counts too', () => {
  const files = {
    'controller/vault/a.ts': "export type A = import('./b.ts').B;",
    'controller/vault/b.ts': "export type B = typeof import('./a.ts') | import('../operator/x.ts').X;",
  };
  expect(check(files)).toEqual([expect.stringContaining('may not import'), expect.stringContaining('in a circle')]);
});

test('a circle is refused, even one that only types close', () => {
  const files = {
    'controller/vault/a.ts': "import { b } from './b.ts';",
    'controller/vault/b.ts': "import { c } from './c.ts';",
    'controller/vault/c.ts': "import type { A } from './a.ts';",
  };
  expect(check(files)).toEqual([expect.stringMatching(/in a circle: \S+a.ts > \S+b.ts > \S+c.ts > \S+a.ts$/)]);
});
