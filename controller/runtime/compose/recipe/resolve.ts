/** Completes a recipe from one commit. It infers only what is plain, and otherwise says what it could not tell. */

import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path/posix';
import type { Recipe } from '../../../contract/recipe.ts';
import { Refusal } from '../../../contract/refusal.ts';
import type { MainEndpoint } from '../../../contract/releases.ts';
import type { ResolvedRecipe } from '../release.ts';
import { refuseUnreachable } from '../stack/arrangement.ts';
import type { ComposeConfig, ComposeService } from '../stack/compose-config.ts';
import { controlsServer, hostAccessOf } from '../stack/host-access.ts';
import { chooseFiles } from './choose-files.ts';
import { addFiles, readCommitFile } from './commit-files.ts';
import { committedPath, dockerfilePath, type Reading, readCompose, standIn } from './reader/read.ts';
import { asList, asMapping } from './reader/values.ts';
import { absentSecretFiles, secretNameFor } from './secret-files.ts';
import { unclear } from './unclear.ts';
import type { Choice } from './web/choose.ts';
import { chooseOrKeep, type Deployed } from './web/keep.ts';
import { describeServices } from './web/services.ts';

/** What a commit says, before anything is refused for a missing value or an unclear web service. */
export interface Survey {
  folder: string;
  recipe: Recipe & { composeFiles: string[] };
  reading: Reading;
  choice: Choice;
  /** About the choice, for the owner. */
  note?: string;
  missingSecrets: { name: string; path: string }[];
}

/** Adds the recipe's files to `folder`. Of the `values`, those named in `variables` are not secret. */
export async function surveyCommit(
  folder: string,
  saved: Recipe,
  values: Record<string, string>,
  variables: string[] = [],
  deployed?: Deployed,
): Promise<Survey> {
  await addFiles(folder, saved.files ?? []);
  const secrets = Object.keys(values).filter((name) => !variables.includes(name));
  const chosen = await chooseFiles(folder, saved, { variables, secrets });
  const recipe = { ...saved, ...chosen };

  const reading = await readCompose({ folder, files: recipe.composeFiles, values, profiles: recipe.profiles });
  const { config } = reading;
  const built = Object.values(config.services).map(({ build }) => dockerfilePath(build));
  const known = {
    service: chosen.dockerfile ? 'web' : recipe.service,
    port: recipe.port,
    hasOtherDockerfile: existsSync(join(folder, 'Dockerfile')) && !built.includes('Dockerfile'),
    hasUnreadFiles: reading.unread.length > 0,
  };
  return {
    folder,
    recipe,
    reading,
    ...chooseOrKeep(await describeServices(folder, config, recipe.jobs), known, deployed),
    missingSecrets: absentSecretFiles(folder, config).filter(({ name }) => !(secretNameFor(name) in values)),
  };
}

export async function resolveRecipe(...commit: Parameters<typeof surveyCommit>): Promise<ResolvedRecipe> {
  const survey = await surveyCommit(...commit);
  const obstacle = obstacleOf(survey);
  if (obstacle) throw new Refusal(409, obstacle);
  return completeRecipe(survey);
}

/** Why Compose would refuse the commit, with the values as they are now. */
export function obstacleOf({ reading: { missing, problems }, missingSecrets }: Survey): string | undefined {
  const list = (required: boolean) => missing.flatMap((it) => (it.required === required ? it.name : [])).join(', ');
  const [required, optional] = [list(true), list(false)];
  const sentences = [
    ...problems,
    required && `The Compose file needs a value for ${required}.`,
    ...missingSecrets.map(
      ({ name, path }) =>
        `The Compose secret "${name}" is read from ${path}, which is not committed. Add a secret named ${secretNameFor(name)}, and Hallvi gives its value in place of the file.`,
    ),
  ].filter(Boolean);
  if (sentences.length === 0) return undefined;
  if (optional) sentences.push(`Nothing sets ${optional}, which Compose would leave empty.`);
  if (missing.length > 0) sentences.push('Add what is missing as a variable or a secret.');
  return sentences.join(' ');
}

export async function completeRecipe(survey: Survey): Promise<ResolvedRecipe> {
  const { folder, recipe, reading } = survey;
  const { config } = reading;
  const { service, port } = endpointOf(survey);
  const absentEnvFiles: string[] = [];
  for (const path of reading.envFiles)
    if ((await readCommitFile(folder, path)) === undefined) absentEnvFiles.push(path);
  const hostAccess = hostAccessOf(config, standIn);
  const dotEnv = join(dirname(recipe.composeFiles[0] ?? '.'), '.env');
  return {
    ...recipe,
    service,
    port: port ?? undefined,
    absentEnvFiles,
    secretReaders: secretReaders(config, service, [dotEnv, ...absentEnvFiles]),
    onHostNetwork: namesOf(config, ({ network_mode }) => network_mode === 'host'),
    privileged: [...new Set(hostAccess.filter(controlsServer).map((it) => it.service))],
    hostAccess,
    notes: notesOf(survey),
  };
}

function endpointOf({ choice, recipe, reading }: Survey): MainEndpoint {
  if (choice.kind === 'none')
    throw unclear(
      `No service in ${recipe.composeFiles.join(' and ')} ${choice.reason}`,
      'the web service, a profile or a Dockerfile',
    );
  if (choice.kind !== 'found') {
    const isOneService = new Set(choice.options.map(({ service }) => service)).size === 1 && choice.options.length > 1;
    throw unclear(choice.reason, isOneService ? 'the port' : 'the web service');
  }
  if (reading.unread.length === 0) refuseUnreachable(reading.config, choice.endpoint.service, recipe.http);
  return choice.endpoint;
}

const namesOf = ({ services }: ComposeConfig, test: (service: ComposeService, name: string) => unknown) =>
  Object.entries(services).flatMap(([name, service]) => (test(service, name) ? name : []));

/** The web service, those that run the repository's code, and those whose env file the secrets stand in for. */
function secretReaders(config: ComposeConfig, web: string, standInFor: string[]): string[] {
  const envFiles = (service?: ComposeService) =>
    asList(service?.env_file).flatMap((file) => committedPath(asMapping(file).path) ?? []);
  const secretEnvFiles = [...standInFor, ...envFiles(config.services[web])];
  const ownImages = namesOf(config, ({ build }, name) => build || name === web).map(
    (name) => config.services[name]?.image,
  );
  const readers = namesOf(
    config,
    (service) =>
      service.build ||
      (service.image && ownImages.includes(service.image)) ||
      envFiles(service).some((path) => secretEnvFiles.includes(path)),
  );
  return [...new Set([web, ...readers])];
}

function notesOf({ reading: { missing, unread }, note }: Survey): NonNullable<ResolvedRecipe['notes']> {
  const empty = missing.filter(({ required }) => !required).map(({ name }) => name);
  return [
    note && { label: 'Web service', value: note },
    empty.length > 0 && { label: 'Not set', value: `Nothing sets ${empty.join(', ')}, which Compose leaves empty.` },
    unread.length > 0 && {
      label: 'Not read',
      value: `${unread.join(' and ')} takes in a Compose file from outside the repository, which only the server can read. The release stops if that adds a risk.`,
    },
  ].filter((each) => typeof each === 'object');
}
