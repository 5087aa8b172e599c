/** Completes a recipe from one commit. It infers only what is plain, and otherwise says what it could not tell. */

import { dirname, join } from 'node:path/posix';
import { Refusal } from '../../../contract/refusal.ts';
import { clipped } from '../../../contract/text.ts';
import type { ResolvedRecipe } from '../release.ts';
import { checkSchedules } from '../resident/cron.ts';
import { arrange } from '../stack/arrangement.ts';
import type { ComposeConfig, ComposeService } from '../stack/compose-config.ts';
import { controlsServer, hostAccessOf } from '../stack/host-access.ts';
import { readCommitFile } from './commit-files.ts';
import { completeTemplate, templateNotes } from './coolify/template.ts';
import { committedPath, standIn } from './reader/read.ts';
import { asList, asMapping } from './reader/values.ts';
import { secretNameFor } from './secret-files.ts';
import { type Survey, surveyCommit } from './survey.ts';
import { warningLabel, warningsOf } from './warnings.ts';
import { furtherEndpoints } from './web/further.ts';
import { questionFor } from './web/question.ts';

export async function resolveRecipe(...commit: Parameters<typeof surveyCommit>): Promise<ResolvedRecipe> {
  return resolveSurvey(await surveyCommit(...commit));
}

export async function resolveSurvey(survey: Survey): Promise<ResolvedRecipe> {
  const obstacle = obstacleOf(survey);
  if (obstacle) throw new Refusal(409, obstacle);
  return completeRecipe(survey);
}

/** Why Compose would refuse the commit, with the values as they are now. */
export function obstacleOf({ reading: { missing, problems }, missingSecrets }: Survey): string | undefined {
  const described = ({ name, hint }: (typeof missing)[number]) => (hint ? `${name} (${clipped(hint, 200)})` : name);
  const list = (required: boolean) =>
    missing.flatMap((it) => (it.required === required ? described(it) : [])).join(', ');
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
  const { folder, recipe, template, reading } = survey;
  const { config } = reading;
  const serving = servingOf(survey);
  const absentEnvFiles: string[] = [];
  for (const path of reading.envFiles)
    if ((await readCommitFile(folder, path)) === undefined) absentEnvFiles.push(path);
  const hostAccess = hostAccessOf(config, standIn);
  const dotEnv = join(dirname(recipe.composeFiles[0] ?? '.'), '.env');
  const resolved = {
    ...recipe,
    ...serving,
    template: template && completeTemplate(template, serving.service, serving.endpoints ?? []),
    absentEnvFiles,
    secretReaders: recipe.environmentFor ?? secretReaders(config, serving.service, [dotEnv, ...absentEnvFiles]),
    onHostNetwork: namesOf(config, ({ network_mode }) => network_mode === 'host'),
    privileged: [...new Set(hostAccess.filter(controlsServer).map((it) => it.service))],
    hostAccess,
    notes: notesOf(survey, serving),
  };
  if (reading.unread.length > 0) {
    checkSchedules(recipe.schedules ?? []);
    return resolved;
  }
  const services = arrange(config, 'stack', { number: 0, commit: '', branch: null, subject: '', recipe: resolved });
  const staying = services.filter(({ role }) => role !== 'job').map(({ name }) => name);
  checkSchedules(recipe.schedules ?? [], staying);
  return staying.length < services.length ? { ...resolved, hasOneShots: true } : resolved;
}

type Serving = Pick<ResolvedRecipe, 'service' | 'port' | 'http' | 'endpoints'>;

function servingOf({ choice, given, recipe, template, services, known, deployed }: Survey): Serving {
  if (choice.kind === 'no-http') return { service: choice.service, http: false };
  if (choice.kind !== 'found') {
    const files = template ? [template.path] : recipe.composeFiles;
    throw questionFor(choice, services, known, { files, canSwitchFiles: !given.composeFiles });
  }
  const { service, port } = choice.endpoint;
  const endpoints = recipe.endpoints ?? furtherEndpoints(services, choice.endpoint, known, deployed);
  return { service, port: port ?? undefined, endpoints };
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

function notesOf(survey: Survey, { service, http, endpoints = [] }: Serving): NonNullable<ResolvedRecipe['notes']> {
  const { recipe, template, note } = survey;
  const { config, missing, unread } = survey.reading;
  const served = [service, ...endpoints.map((each) => each.service)];
  const isClosed = http === false && !recipe.publicPorts?.length && config.services[service]?.ports.length;
  const empty = missing.filter(({ required }) => !required).map(({ name }) => name);
  return [
    ...warningsOf(survey, service).map((value) => ({ label: warningLabel, value })),
    template && { label: 'Template', value: templateNotes(template, served).join(' ') },
    note && { label: 'Web service', value: note },
    http === false &&
      recipe.http === undefined && {
        label: 'No HTTP',
        value: `Nothing says that ${service} answers HTTP, so it gets no address. If it does, set its port in the recipe.`,
      },
    isClosed && {
      label: 'Closed ports',
      value: `Only the server can reach ${service}. List its ports in the recipe’s publicPorts to open them.`,
    },
    empty.length > 0 && { label: 'Not set', value: `Nothing sets ${empty.join(', ')}, which Compose leaves empty.` },
    unread.length > 0 && {
      label: 'Not read',
      value: `${unread.join(' and ')} takes in a Compose file from outside the repository, which only the server can read. The release stops if that adds a risk.`,
    },
  ].filter((each) => typeof each === 'object');
}
