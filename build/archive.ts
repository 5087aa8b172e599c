// Packs the built CLI and headless controller with their own Node, for install-hallvi.sh: node build/archive.ts [folder]
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import manifest from '../package.json' with { type: 'json' };
import { pluginFolder, root } from './bundle.ts';

const system = `${process.platform}-${process.arch}`;
const name = `hallvi-${manifest.version}-${system}.tar.gz`;
const output = resolve(process.argv[2] ?? join(root, 'release'));

const contents = [
  'dist',
  'config',
  'node_modules/node/bin/node',
  ...['package.json', 'LICENSE', 'lib', `prebuilds/${system}.node`].map(
    (part) => `node_modules/better-sqlite3/${part}`,
  ),
];

const launcher = `#!/bin/sh
here=$(dirname "$(readlink -f "$0")")
exec "$here/node_modules/node/bin/node" "$here/dist/hallvi.cjs" "$@"
`;

const stage = mkdtempSync(join(tmpdir(), 'hallvi-archive-'));
try {
  const filter = (source: string) => source !== pluginFolder;
  for (const path of contents) cpSync(join(root, path), join(stage, 'hallvi', path), { recursive: true, filter });
  writeFileSync(join(stage, 'hallvi', 'hallvi'), launcher, { mode: 0o755 });
  mkdirSync(output, { recursive: true });
  execFileSync('tar', ['-czf', join(output, name), '-C', stage, 'hallvi']);
} finally {
  rmSync(stage, { recursive: true, force: true });
}

const checksum = createHash('sha256')
  .update(readFileSync(join(output, name)))
  .digest('hex');
writeFileSync(join(output, `${name}.sha256`), `${checksum}  ${name}\n`);
cpSync(join(root, 'install-hallvi.sh'), join(output, 'install-hallvi.sh'));
console.log(join(output, name));
