/** A dry run for the guided path. Where the command would refuse, this answers with what it knows so far. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { Question, Refusal } from '../../contract/refusal.ts';
import type { Findings, MissingValue, ReleaseForecast } from '../../contract/setup.ts';
import { dockerfilePath, standIn } from '../../runtime/compose/recipe/reader/read.ts';
import type { Survey } from '../../runtime/compose/recipe/survey.ts';
import { arrange } from '../../runtime/compose/stack/arrangement.ts';
import type { Application } from '../../store/applications.ts';
import type { Backend } from '../feature.ts';
import { filesOf } from '../releases/approval/preview.ts';
import { forecastSource, surveySource } from '../releases/forecast-source.ts';
import { readSource } from '../releases/source/read.ts';
import { proposeKind } from '../variables/propose.ts';

export async function findingsOf(backend: Backend, application: Application, signal: AbortSignal): Promise<Findings> {
  const context = { ...backend, application, stop: signal, quit: signal };
  const findings: Findings = { missing: [], problem: null, choices: [], release: null };
  try {
    await readSource(context, {}, async (source) => {
      const surveyed = await surveySource(source, context);
      const { survey } = surveyed;
      const { problems } = survey.reading;
      findings.missing = missingValues(surveyed);
      if (problems.length > 0) throw new Refusal(409, problems.join(' '));
      if (!application.repositoryUrl) refuseBuildWithoutFiles(survey);
      findings.release = describeRelease(await forecastSource(source, surveyed, context), survey);
    });
  } catch (error) {
    // The screen has gone, so nobody reads the answer.
    if (signal.aborted) return findings;
    if (!(error instanceof Refusal)) throw error;
    findings.choices = error instanceof Question ? error.choices : [];
    // A question ends by saying where to answer it, which is right here. Pi's tools are nothing to the owner.
    findings.problem = error.message.replace(/ Set [^.]* in the recipe: .*$| with save_recipe/, '');
  }
  return backend.vault.redactJson(findings, ['name', 'kind', 'role', 'service', 'choices']);
}

/** A Compose file that was copied out of a repository often builds from the files beside it. */
function refuseBuildWithoutFiles({ folder, services }: Survey): void {
  for (const { name, config } of services) {
    const dockerfile = dockerfilePath(config.build);
    if (dockerfile && !existsSync(join(folder, dockerfile)))
      throw new Refusal(
        409,
        `The service “${name}” is built from ${dockerfile}, which did not come with the Compose file. Give the repository that holds both, or an “image” in place of its “build”.`,
      );
  }
}

function missingValues({ survey, missingSecrets }: Awaited<ReturnType<typeof surveySource>>): MissingValue[] {
  const secrets = [...new Set(missingSecrets)].map((name): MissingValue => ({ name, required: true, kind: 'secret' }));
  const others = survey.reading.missing
    .filter(({ name }) => !missingSecrets.includes(name))
    // An empty value would pass for a setting, so the guess is made with one that says nothing.
    .map((each) => ({ ...each, kind: proposeKind(each.name, '?').kind }));
  return [...secrets, ...others].toSorted((a, b) => Number(b.required) - Number(a.required));
}

function describeRelease(
  { release, endpoints, data, risks }: Awaited<ReturnType<typeof forecastSource>>,
  { reading: { config } }: Survey,
): ReleaseForecast {
  const { commit, branch, subject, recipe } = release;
  // With files that only the server can read, the web service may not be among these.
  const services = config.services[recipe.service] ? arrange(config, standIn.stack, release) : [];
  const notes = [
    ...(recipe.migrate ? [{ label: 'Migration', value: recipe.migrate }] : []),
    ...(recipe.notes ?? []).filter(({ label }) => label !== 'Not set'),
    ...(recipe.buildNotes ?? []).map((value) => ({ label: 'Build', value })),
  ];
  return {
    commit,
    branch,
    subject,
    files: recipe.build?.generated ? `A generated Dockerfile: ${recipe.build.generated.kind}` : filesOf(recipe),
    services: services.map(({ name, role, config }) => ({
      name,
      role,
      image: (!config.build && config.image) || null,
    })),
    endpoints,
    data,
    risks,
    notes,
  };
}
