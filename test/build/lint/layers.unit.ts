import { spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { clearedEnvironment, projectRoot, scratchFolder } from '../../support/scratch.ts';

const forbidden = {
  'controller/store/a.ts': '../operator/x.ts',
  'controller/hosts/ssh/a.ts': '../../releases/x.ts',
  'controller/releases/a.ts': '../operator/x.ts',
  'controller/operator/tools/a.ts': '../../http/x.ts',
  'controller/http/a.ts': 'electron',
  'controller/operator/a.ts': '@earendil-works/pi-ai',
  'controller/operator/b.ts': 'better-sqlite3',
  'controller/contract/a.ts': 'node:fs',
  'renderer/home/a.ts': '../../controller/store/x.ts',
  'cli/commands/a.ts': '../../controller/index.ts',
  'electron/a.ts': '../controller/store/x.ts',
  'controller/vault/circle-a.ts': './circle-b.ts',
  'controller/vault/circle-b.ts': './circle-a.ts',
};

const allowed = {
  'controller/http/b.ts': '../operator/x.ts',
  'controller/operator/tools/b.ts': '../../store/x.ts',
  'renderer/home/b.ts': '../../controller/contract/x.ts',
  'cli/commands/b.ts': '../../controller/contract/x.ts',
  'electron/b.ts': '../controller/index.ts',
};

test('the linter refuses an import that points up, sideways or round in a circle, and no other', () => {
  const folder = scratchFolder();
  copyFileSync(join(projectRoot, 'biome.json'), join(folder, 'biome.json'));
  for (const [file, imported] of Object.entries({ ...forbidden, ...allowed })) {
    mkdirSync(join(folder, dirname(file)), { recursive: true });
    writeFileSync(join(folder, file), `import { x } from '${imported}';\n\nexport const y = x;\n`);
  }
  const args = ['lint', '--vcs-enabled=false', '--reporter=github', '--max-diagnostics=none', '.'];
  const { stdout } = spawnSync(join(projectRoot, 'node_modules/.bin/biome'), args, {
    cwd: folder,
    env: clearedEnvironment(folder),
    encoding: 'utf8',
  });
  const refused = Array.from(stdout.matchAll(/(?:noRestrictedImports|noImportCycles),file=([^,]+)/g), ([, file]) =>
    file.replace(`${folder}/`, ''),
  );
  expect([...new Set(refused)].sort()).toEqual(Object.keys(forbidden).sort());
});
