/** Completes a recipe from one commit. It infers only what is plain, and otherwise says what it could not tell. */

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import type { Recipe } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import { envFileValues } from '../../../vault/env-file.ts';
import type { ResolvedRecipe } from '../release.ts';
import { isBackingImage, isNamedLikeOneShot } from '../stack/roles.ts';
import { chooseFiles, composeFor } from './choose-files.ts';
import { addFiles, readCommitFile } from './commit-files.ts';
import { type ServiceSketch, secretNameFor, sketchServices } from './compose-sketch.ts';
import { dockerfilePorts } from './dockerfile.ts';
import { unclear } from './unclear.ts';

/** TLS, SSH and debuggers, which are often exposed beside the port that serves HTTP. */
const notHttp = [22, 443, 2222, 5678, 8443, 9229];

/** Adds the recipe's files to `folder`. */
export async function resolveRecipe(
  folder: string,
  saved: Recipe,
  secrets: Record<string, string>,
): Promise<ResolvedRecipe> {
  await addFiles(folder, saved.files ?? []);
  const { composeFiles, dockerfile } = await chooseFiles(folder, saved);
  if (dockerfile) await addFiles(folder, [composeFor(dockerfile)]);

  const dotEnv = join(dirname(composeFiles[0] ?? '.'), '.env');
  const committed = envFileValues((await readCommitFile(folder, dotEnv)) ?? '');
  const all = await sketchServices(folder, composeFiles, (name) => secrets[name] ?? committed.get(name));
  const profiles = saved.profiles ?? (secrets.COMPOSE_PROFILES ?? committed.get('COMPOSE_PROFILES'))?.split(',');
  const services = all.filter((it) => it.profiles.length === 0 || it.profiles.some((name) => profiles?.includes(name)));
  const service = dockerfile ? 'web' : (saved.service ?? chooseService(services, composeFiles));
  const web = services.find(({ name }) => name === service);
  const port = saved.port ?? (await choosePort(folder, web));
  await refuseMissingSecrets(folder, services, secrets);

  const absentEnvFiles: string[] = [];
  for (const path of new Set(all.flatMap(({ envFiles }) => envFiles)))
    if ((await readCommitFile(folder, path)) === undefined) absentEnvFiles.push(path);
  const named = (test: (sketch: ServiceSketch) => boolean) => services.filter(test).map(({ name }) => name);
  const secretEnvFiles = [dotEnv, ...absentEnvFiles, ...(web?.envFiles ?? [])];
  const ownImages = services.flatMap((it) => ((it.built || it === web) && it.image) || []);
  const readers = named(
    ({ built, image = '', envFiles }) =>
      built || ownImages.includes(image) || envFiles.some((path) => secretEnvFiles.includes(path)),
  );
  return {
    ...saved,
    composeFiles,
    dockerfile,
    service,
    port,
    absentEnvFiles,
    secretReaders: [...new Set([service, ...readers])],
    onHostNetwork: named((it) => it.onHostNetwork),
    privileged: named((it) => it.privileged),
  };
}

async function refuseMissingSecrets(
  folder: string,
  services: ServiceSketch[],
  secrets: Record<string, string>,
): Promise<void> {
  for (const { name, path } of services.flatMap(({ secretFiles }) => secretFiles)) {
    if (secretNameFor(name) in secrets || existsSync(join(folder, path))) continue;
    throw new Refusal(
      409,
      `The Compose secret "${name}" is read from ${path}, which is not committed. Add a secret named ${secretNameFor(name)}, and Hallvi gives its value in place of the file.`,
    );
  }
}

function chooseService(services: ServiceSketch[], files: string[]): string {
  const possible = services.filter(({ name, image }) => !isBackingImage(image) && !isNamedLikeOneShot(name));
  const tests: ((sketch: ServiceSketch) => unknown)[] = [
    (it) => it.published.length > 0,
    (it) => it.exposed.length > 0,
    (it) => it.dockerfile,
    () => true,
  ];
  const candidates = tests.map((test) => possible.filter(test)).find((found) => found.length > 0) ?? [];
  if (candidates.length === 1 && candidates[0]) return candidates[0].name;
  const names = (list: ServiceSketch[]) => list.map(({ name }) => name).join(', ');
  throw candidates.length === 0
    ? unclear(
        `No service in ${files.join(' and ')} looks like one that answers visitors${services.length > 0 ? ` (it has ${names(services)})` : ''}.`,
        'the web service, a profile or a Dockerfile',
      )
    : unclear(`Any of these services might be the one that answers visitors: ${names(candidates)}.`, 'the web service');
}

/** Undefined leaves it to the image, which only the server can read. */
async function choosePort(folder: string, web: ServiceSketch | undefined): Promise<number | undefined> {
  if (!web) return undefined;
  const built = dockerfilePorts((web.dockerfile && (await readCommitFile(folder, web.dockerfile))) ?? '');
  const known = [web.published, web.exposed, built].map((ports) => [...new Set(ports.filter(Boolean))]);
  const ports = known.find((found) => found.length > 0) ?? [];
  const likely = ports.length > 1 ? ports.filter((port) => !notHttp.includes(port)) : ports;
  if (ports.length === 0 || likely.length === 1) return likely[0];
  throw unclear(`${web.name} has several ports, and any might answer visitors: ${ports.join(', ')}.`, 'the port');
}
