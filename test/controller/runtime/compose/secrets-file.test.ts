import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { unescapeDollars } from '../../../../controller/runtime/compose/stack/mounts.ts';
import { envFile } from '../../../../controller/vault/env-file.ts';
import { describeWith, findDockerProgram } from '../../../support/needs.ts';
import { clearedEnvironment, scratchFolder } from '../../../support/scratch.ts';

describeWith(['docker'], 'The secrets file', () => {
  test('gives real Compose any text back exactly, as an env file and as a variable', () => {
    const pieces = [...'\\"\'$#={}() \t\n\r\x1b`:-nrtc07xé😀\u2028\uFEFF', '$HOME', `\${HOME}`, '\\0123', '\\u00e9'];
    const values = fc.sample(fc.string({ unit: fc.constantFrom(...pieces), maxLength: 12 }), {
      seed: 5,
      numRuns: 1_000,
    });
    const secrets = Object.fromEntries(values.map((value, index) => [`SECRET_${index}`, value]));
    const environment = Object.keys(secrets).map((name) => `${name}=\${${name}}`);
    const services = { file: { image: 'a', env_file: '.env' }, variables: { image: 'a', environment } };
    const folder = scratchFolder();
    writeFileSync(join(folder, '.env'), envFile(secrets));
    writeFileSync(join(folder, 'compose.yaml'), JSON.stringify({ services }));

    const options = { cwd: folder, env: clearedEnvironment(folder), encoding: 'utf8' };
    const config = execFileSync(findDockerProgram('docker-compose'), ['config', '--format', 'json'], options);
    const read = JSON.parse(unescapeDollars(config)).services;
    expect(read.file.environment).toEqual(secrets);
    expect(read.variables.environment).toEqual(secrets);
  });
});
