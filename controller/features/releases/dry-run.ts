/** Says what a deploy would do. It reads the commit on this computer, changes nothing and sends nothing to the server. */
import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { clipped } from '../../contract/text.ts';
import { type CommandContext, openCommand } from '../../operator/command.ts';
import type { DataPlace } from '../../runtime/compose/recipe/forecast.ts';
import { obstacleOf } from '../../runtime/compose/recipe/resolve.ts';
import type { Release } from '../../runtime/compose/release.ts';
import { scalingLines } from '../cluster/describe.ts';
import { placesOf, scaleOf } from '../cluster/places.ts';
import { scheduleDetail } from '../schedules/preview.ts';
import { filesOf } from './approval/preview.ts';
import { forecastSource, surveySource } from './forecast-source.ts';
import { checkout, readCheckout, ref, withCheckout } from './inputs.ts';
import { type OpenSource, readSource } from './source/read.ts';

const result = z.object({
  endpoints: z.array(z.object({ service: z.string(), port: z.int().nullable() })),
  inPlace: z.boolean(),
  missing: z.array(z.string()),
  risks: z.array(z.object({ kind: z.string(), text: z.string() })),
  data: z.array(z.object({ service: z.string(), path: z.string(), source: z.string().nullable() })),
});

export const dryRun = openCommand({
  name: 'deploy_dry_run',
  description:
    'Say what deploy would do with a commit: its endpoints, missing variables, risks and where its data lives. It changes nothing, and needs no server.',
  onlyReads: true,
  slash: {
    words: '/deploy --dry-run',
    help: 'Say what a deploy would do, and change nothing',
    parse(text) {
      const { rest, checkout } = readCheckout(text);
      return /\s|^-/.test(rest) ? undefined : { ref: rest || undefined, checkout };
    },
    usage: 'Write /deploy --dry-run alone, or with one branch, tag or commit, as in: /deploy --dry-run main',
    argument: ({ ref, checkout }) => withCheckout(ref, checkout),
  },
  input: z.object({ ref, checkout }),
  result,
  intent: ({ ref }) => `Work out what deploying ${ref ?? 'the newest version'} would do`,
  run: (wanted, context) => readSource(context, wanted, (source) => describeDeploy(source, context)),
});

async function describeDeploy(source: OpenSource, context: CommandContext) {
  const { store, application } = context;
  const surveyed = await surveySource(source, context);
  const { survey, unstored, missingSecrets } = surveyed;
  const missing = [...new Set([...survey.reading.missing.map(({ name }) => name), ...missingSecrets])];
  const obstacles = [
    obstacleOf(survey),
    unstored.length > 0 && `The recipe lists ${unstored.join(', ')}, and the application has no such secret.`,
  ].filter((each) => typeof each === 'string');
  if (obstacles.length > 0 && missing.length === 0) throw new Refusal(409, obstacles.join(' '));

  const { release, ...foreseen } = await forecastSource(source, surveyed, context);
  const found = { ...foreseen, missing };
  const scaling = scalingLines(
    survey.reading.config,
    release,
    scaleOf(store, application.id),
    placesOf(store, application),
  );
  const output = describe(release, found, obstacles, scaling);
  const summary = clipped(output, limits.failureCharacters);
  return { status: 'succeeded' as const, summary, output, result: found, ownFields: ['endpoints', 'missing'] };
}

function describe(
  { commit, subject, recipe }: Release,
  found: z.output<typeof result>,
  obstacles: string[],
  scaling: string[][],
): string {
  const endpoints = found.endpoints.map(({ service, port }) =>
    port ? `${service}:${port}` : `${service}, on the port that its image exposes`,
  );
  const inPlace = `${recipe.service} is replaced in place${recipe.http === false ? '' : ', and visitors wait meanwhile'}.`;
  const beside = `${recipe.service} starts beside the old one, unless its image has a VOLUME or a mounted file changes.`;
  const lines = [
    ['Refused for now', obstacles.join(' ')],
    ['Files', recipe.build?.generated ? `A generated Dockerfile: ${recipe.build.generated.kind}` : filesOf(recipe)],
    ['Endpoints', endpoints.join('; ') || 'None'],
    ...found.risks.map(({ text }) => ['Risk', text]),
    ['At each release', found.inPlace ? inPlace : beside],
    ['Migration', recipe.migrate],
    ...(recipe.schedules ?? []).map((it) => ['Schedule', scheduleDetail('', it, recipe).value.replace('\n', ': ')]),
    ['Data', found.data.map(describePlace).join('; ') || 'None is mounted'],
    ...scaling,
    ...(recipe.notes ?? []).map(({ label, value }) => [label, value]),
    ...(recipe.buildNotes ?? []).map((note) => ['Build', note]),
  ].flatMap(([label, value]) => (value ? `- ${label}: ${value}` : []));
  return [`A dry run of ${commit.slice(0, 7)} (${subject}). Nothing was changed.`, '', ...lines].join('\n');
}

const describePlace = ({ service, path, source }: DataPlace) =>
  `${service}:${path} in ${source ?? 'no named volume or folder'}`;
