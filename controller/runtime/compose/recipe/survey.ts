/** What a commit says, before anything is refused for a missing value or an unclear web service. */
import type { Recipe } from '../../../contract/recipe.ts';
import { chooseFiles } from './choose-files.ts';
import { addFiles } from './commit-files.ts';
import { declaredEndpoints, type OpenTemplate, openTemplate, requiringPasswords } from './coolify/template.ts';
import { type Reading, readCompose } from './reader/read.ts';
import { absentSecretFiles, secretNameFor } from './secret-files.ts';
import type { Choice, Known } from './web/choose.ts';
import { chooseOrKeep, type Deployed } from './web/keep.ts';
import { describeServices, type ServiceFacts } from './web/services.ts';
import { findUnbuilt } from './web/unbuilt.ts';

export interface Survey {
  folder: string;
  given: Recipe;
  /** With the files that were chosen. */
  recipe: Recipe & { composeFiles: string[] };
  template: OpenTemplate | undefined;
  reading: Reading;
  services: ServiceFacts[];
  known: Known;
  deployed: Deployed | undefined;
  choice: Choice;
  /** About the choice, for the owner. */
  note?: string;
  missingSecrets: { name: string; path: string }[];
}

/** Adds the recipe's files to `folder`. Of the `values`, those named in `variables` are not secret. */
export async function surveyCommit(
  folder: string,
  given: Recipe,
  values: Record<string, string>,
  variables: string[] = [],
  deployed?: Deployed,
): Promise<Survey> {
  await addFiles(folder, given.files ?? []);
  const secrets = Object.keys(values).filter((name) => !variables.includes(name));
  const chosen = await chooseFiles(folder, given, { variables, secrets }, deployed);
  const [first = '', ...overrides] = chosen.composeFiles;
  const template = await openTemplate(folder, first, values, deployed?.template);
  const recipe = { ...given, ...chosen, composeFiles: [template?.composeFile ?? first, ...overrides] };

  const { composeFiles: files, profiles } = recipe;
  const read = await readCompose({ folder, files, values: { ...template?.standIns, ...values }, profiles });
  const reading = template || deployed ? read : requiringPasswords(read);
  const { config } = reading;
  const services = await describeServices(folder, config, recipe.jobs);
  // One that has answered HTTP goes on doing so.
  const isWorker = chosen.build?.generated?.isWorker && (!deployed || deployed.http === false);
  const known = {
    service: chosen.dockerfile ? 'web' : recipe.service,
    port: recipe.port,
    http: recipe.http ?? impliedHttp(recipe, template) ?? (isWorker ? false : undefined),
    declared: template && declaredEndpoints(template, services),
    unbuilt: chosen.dockerfile ? undefined : await findUnbuilt(folder, recipe.folder ?? '.', services),
    hasUnreadFiles: reading.unread.length > 0,
  };
  return {
    folder,
    given,
    recipe,
    template,
    reading,
    services,
    known,
    deployed,
    ...chooseOrKeep(services, known, deployed),
    missingSecrets: absentSecretFiles(folder, config).filter(({ name }) => !(secretNameFor(name) in values)),
  };
}

function impliedHttp(
  { service, port, healthPath, host, endpoints }: Recipe,
  template?: OpenTemplate,
): boolean | undefined {
  if (port || healthPath || host || endpoints?.length) return true;
  // A template of the catalogue asks for an address for all that is to be visited.
  return template?.isListed && template.declared.length === 0 && !service ? false : undefined;
}
