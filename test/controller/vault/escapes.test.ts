import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { envFile } from '../../../controller/vault/env-file.ts';
import { createRedactor } from '../../../controller/vault/redactor.ts';
import { shared } from '../../support/clean-up.ts';
import { startDockerServer } from '../../support/docker-server.ts';
import { describeWith, findDockerProgram } from '../../support/needs.ts';
import { startProcess } from '../../support/processes.ts';
import { clearedEnvironment } from '../../support/scratch.ts';

/** Nothing else in the output has this, and no format escapes it, so any that is left belongs to a secret. */
const tracer = 'QZ';
const awkward = [
  ...'\\"\'$&<>#={}()[]*!%@|, \t\n\r\x1b\x07\x7f\x85\xa0`:-/nux0é😀\u2028\uFEFF',
  '$$',
  `\${HOME}`,
  '\\u0026',
  '\n  ',
  ': ',
  ' #',
  'a long run of words '.repeat(5),
];
const stretch = fc.string({ unit: fc.constantFrom(...awkward), maxLength: 4 });
const values = fc.sample(
  fc.array(stretch, { minLength: 4, maxLength: 6 }).map((stretches) => stretches.join(tracer)),
  { seed: 14, numRuns: Number(process.env.ESCAPES_VALUES ?? 400) },
);
const secrets = Object.fromEntries(values.map((value, index) => [`V${index}`, value]));

describeWith(['docker'], 'Any secret is hidden in', () => {
  const server = shared(async () => {
    const started = await startDockerServer();
    const variables = Object.keys(secrets).map((name) => `COPY_${name}=\${${name}}`);
    const service = { image: 'local/busybox:1', env_file: '.env', environment: variables, command: 'cat /file' };
    const services = { app: { ...service, network_mode: 'none', volumes: ['./.env:/file'] } };
    writeFileSync(join(started.home, '.env'), envFile(secrets));
    writeFileSync(join(started.home, 'compose.yaml'), JSON.stringify({ name: 'shop', services }));
    await started.run('docker compose up >/dev/null');
    return started;
  });

  /** Each value is sought alone in its own entry, so that no other value can hide it by chance. */
  function expectHidden(output) {
    const entries = ` ${output}`.split(/(?=V\d+["=:])/).slice(1);
    const seen = new Set();
    const shown = entries.flatMap((entry) => {
      const name = /V\d+/.exec(entry)[0];
      if (entry.includes(tracer) || entry.includes('\\x51')) seen.add(name);
      const { hold, redact } = createRedactor();
      hold(name, secrets[name]);
      return /QZ|\\x51/.test(redact(entry)) ? [entry] : [];
    });
    expect([shown, seen.size]).toEqual([[], values.length]);
  }

  test.each([
    'cat .env',
    'docker compose config',
    'docker compose config --format json',
    'docker inspect shop-app-1',
    "docker inspect -f '{{json .Config.Env}}' shop-app-1",
    "docker inspect -f '{{.Config.Env}}' shop-app-1",
    `docker inspect -f '{{printf "%q" .Config.Env}}' shop-app-1`,
    'docker compose run --rm -T app sh -c "export -p"',
  ])('%s', async (command) => expectHidden(await server.run(command)));

  test('the JSON log of a container that printed the secrets file', async () =>
    expectHidden(await server.run('cat "$(docker inspect -f "{{.LogPath}}" shop-app-1)"', { asRoot: true })));

  test.each(['yaml', 'json'])('the %s of a newer Compose', async (format) => {
    const compose = process.env.ESCAPES_COMPOSE ?? findDockerProgram('docker-compose');
    const options = { cwd: server.home, env: clearedEnvironment(server.folder) };
    expectHidden((await startProcess(compose, ['config', '--format', format], options).ended).stdout);
  });

  test.each(['C', 'C.UTF-8'])('the variables that bash lists in the locale %s', async (LANG) => {
    const env = { ...clearedEnvironment(server.folder), LANG, ...secrets };
    expectHidden((await startProcess('bash', ['-c', 'export -p; set'], { env }).ended).stdout);
  });
});
