import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readAsCompose } from '../../../../controller/features/variables/compose-reading.ts';
import { unescapeDollars } from '../../../../controller/runtime/compose/stack/mounts.ts';
import { describeWith, findDockerProgram } from '../../../support/needs.ts';
import { clearedEnvironment, scratchFolder } from '../../../support/scratch.ts';

describeWith(['docker'], 'Compose’s reading of an import', () => {
  test('is what real Compose reads', () => {
    const braced = ['SET', 'UNSET', 'EMPTY:-d', 'EMPTY-d', 'UNSET-$SET', 'SET:+y', 'DOLLAR'].map((it) => `\${${it}}`);
    const piece = fc.constantFrom(...braced, '$SET', '$DOLLAR', '$$', '$2', '\\$.', 'a', '-', ' b', '/');
    const line = fc.tuple(fc.constantFrom('', '"', "'"), fc.string({ unit: piece, maxLength: 4 }));
    const lines = fc.sample(line, { seed: 3, numRuns: 400 }).map(([quote, text], n) => `V${n}=${quote}${text}${quote}`);
    const text = ['SET=one', 'EMPTY=', 'DOLLAR=$$SET', ...lines].join('\n');
    const folder = scratchFolder();
    writeFileSync(join(folder, 'app.env'), text);
    writeFileSync(join(folder, 'compose.yaml'), 'services: { web: { image: a, env_file: app.env } }');

    const options = { cwd: folder, env: clearedEnvironment(folder), encoding: 'utf8', stdio: 'pipe' };
    const config = execFileSync(findDockerProgram('docker-compose'), ['config', '--format', 'json'], options);
    const ours = readAsCompose(text, () => undefined).map(({ name, value, compose }) => [
      name,
      compose ? compose.value : value,
    ]);
    expect(Object.fromEntries(ours)).toEqual(JSON.parse(unescapeDollars(config)).services.web.environment);
  });
});
