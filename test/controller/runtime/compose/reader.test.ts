import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { committedPath, readCompose, standIn } from '../../../../controller/runtime/compose/recipe/reader/read.ts';
import { composeConfig } from '../../../../controller/runtime/compose/stack/compose-config.ts';
import { hostAccessOf } from '../../../../controller/runtime/compose/stack/host-access.ts';
import { envFile } from '../../../../controller/vault/env-file.ts';
import { composeProject, template, writeCommit } from '../../../support/compose-projects.ts';
import { describeWith, findDockerProgram } from '../../../support/needs.ts';
import { clearedEnvironment, scratchFolder } from '../../../support/scratch.ts';

const seed = Number(process.env.COMPOSE_SEED ?? 1);
const numRuns = Number(process.env.COMPOSE_RUNS ?? 25);

/**
 * Reads a project with Compose, as a server would, and with Hallvi. Compose's paths are changed for the stand-ins.
 * Undefined if both refuse it.
 */
async function readBoth({ files, composeFiles, values = {}, profiles = [] }) {
  const home = scratchFolder();
  const folder = writeCommit(files, standIn.releaseFolder.replace(standIn.home, home));
  writeFileSync(join(home, 'secrets.env'), envFile(values));
  const cwd = join(folder, composeFiles[0], '..');
  const options = [
    ...['-p', standIn.stack, '--env-file', '.env', '--env-file', join(home, 'secrets.env')],
    ...profiles.flatMap((profile) => ['--profile', profile]),
    ...composeFiles.flatMap((file) => ['-f', join(folder, file)]),
  ];
  const { status, stdout, stderr } = spawnSync(
    findDockerProgram('docker-compose'),
    [...options, 'config', '--format', 'json'],
    { cwd, env: clearedEnvironment(home, { PWD: cwd }), encoding: 'utf8' },
  );
  const ours = await readCompose({ folder, files: composeFiles, values, profiles });
  expect(ours.problems.length > 0, stderr).toBe(status !== 0);
  if (status !== 0) return undefined;
  return {
    theirs: composeConfig.parse(JSON.parse(stdout.replaceAll(home, standIn.home).replaceAll('$$', '$$'))),
    unset: [...stderr.matchAll(/The \\"(\w+)\\" variable is not set/g)].map(([, name]) => name),
    ours,
  };
}

const sorted = (items = [], describe = String) => [...new Set(items.map(describe))].sort();

const isOfEnvFile = ([name]) => name.startsWith('ENV_FILE_');

/** All that Hallvi decides from. */
function meaning(config) {
  const services = Object.entries(config.services).map(([name, it]) => [
    name,
    {
      image: it.image,
      build: it.build && [it.build.context, it.build.dockerfile, it.build.target],
      command: it.command?.length > 0 ? it.command : undefined,
      environment: Object.fromEntries(Object.entries(it.environment).filter((entry) => !isOfEnvFile(entry))),
      replicas: it.deploy?.replicas,
      user: it.user,
      labels: it.labels ?? {},
      ports: sorted(it.ports, (port) => [port.host_ip, port.published, port.target, port.protocol].join(' ')),
      expose: sorted(it.expose),
      volumes: sorted(it.volumes, (mount) => [mount.type, mount.source, mount.target, !mount.read_only].join(' ')),
      envFiles: it.env_file
        ? sorted(it.env_file, ({ path }) => committedPath(path))
        : sorted(Object.entries(it.environment).filter(isOfEnvFile), ([, path]) => path),
      secrets: sorted(it.secrets, ({ source }) => config.secrets[source].file),
      dependsOn: sorted(Object.entries(it.depends_on), ([other, { condition }]) => `${other} ${condition}`),
      networks: Object.keys(it.networks),
    },
  ]);
  const access = sorted(hostAccessOf(config, standIn), ({ service, access }) => `${service} ${access}`);
  return { services: Object.fromEntries(services), access };
}

describeWith(['compose'], 'Hallvi’s reading beside Compose’s own', () => {
  test('is the same for projects with include, extends, !reset, !override, profiles and variables', {
    timeout: numRuns * 3_000,
  }, async () => {
    const sameMeaning = fc.asyncProperty(composeProject, async (project) => {
      const both = await readBoth(project);
      fc.pre(both !== undefined);
      const { ours, theirs, unset } = both;
      expect(meaning(ours.config)).toEqual(meaning(theirs));
      // Compose also warns of those in defaults that are not used, and in services that are off.
      expect(unset).toEqual(expect.arrayContaining(ours.missing.map(({ name }) => name)));
    });
    await fc.assert(sameMeaning, { seed, numRuns, endOnFailure: true });
  });

  test('is the same for any text with variables in it', async () => {
    const environment = { ...fc.sample(template, { seed, numRuns: 1_000 }).map((text) => `<${text}>`) };
    const files = {
      '.env': 'SET=set\nEMPTY=',
      'compose.yaml': JSON.stringify({ services: { web: { image: 'a', environment } } }),
    };
    const { ours, theirs, unset } = await readBoth({
      files,
      composeFiles: ['compose.yaml'],
      values: { SECRET: '$SET' },
    });
    expect(ours.config.services.web.environment).toEqual(theirs.services.web.environment);
    expect(sorted(ours.missing, ({ name }) => name)).toEqual(sorted(unset));
  });
});
