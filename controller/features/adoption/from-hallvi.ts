/** Drafts how to run a stack that a Hallvi deployed, from what its running release left on the server. */
import { basename, join } from 'node:path/posix';
import type { Recipe } from '../../contract/recipe.ts';
import { Refusal } from '../../contract/refusal.ts';
import { readComposeFiles } from '../../runtime/compose/adoption/compose-files.ts';
import type { Project, Server } from '../../runtime/compose/adoption/projects.ts';
import { readServerFiles } from '../../runtime/compose/adoption/server-files.ts';
import { readSite } from '../../runtime/compose/adoption/site.ts';
import { type ReleaseNote, readReleaseNote, releaseNoteFile } from '../../runtime/compose/deployment/release-note.ts';
import { stackPath } from '../../runtime/compose/names.ts';
import { readCommitBytes } from '../../runtime/compose/recipe/commit-files.ts';
import { envFileValues } from '../../vault/env-file.ts';
import { storedKind } from '../../vault/environment.ts';
import { resticPasswordIn } from '../backups/keys.ts';
import type { NewValue } from '../variables/store-values.ts';
import type { Draft, DraftInput } from './draft.ts';

export interface RunningRelease {
  plan: NonNullable<Project['hallvi']>;
  /** Its files on the server. */
  folder: string;
  values: Map<string, string>;
  /** Its script for `docker compose`. */
  compose: string;
  /** Its release.json, which an older Hallvi did not write. */
  note: ReleaseNote | undefined;
  /** Set if the server takes backups of it. */
  resticPassword: string | undefined;
}

export async function readRunningRelease(
  server: Server,
  { home, name }: Project,
  plan: RunningRelease['plan'],
): Promise<RunningRelease> {
  const stack = `${home}/${stackPath(name)}`;
  const paths = ['secrets.env', 'compose', releaseNoteFile].map((file) => `${stack}/starts/${plan.start}/${file}`);
  const [secrets, compose = '', note, backupPlan] = await readServerFiles(server, [
    ...paths,
    `${stack}/backups/current`,
  ]);
  const [keys = ''] = await readServerFiles(
    server,
    backupPlan ? [`${stack}/backups/plans/${backupPlan.trim()}/keys`] : [],
  );
  if (secrets === undefined) throw new Refusal(409, `${paths[0]} is gone, and it had the secrets of ${name}.`);
  const folder = `${stack}/releases/${plan.release}`;
  return {
    plan,
    folder,
    values: envFileValues(secrets),
    compose,
    note: note ? readReleaseNote(note) : undefined,
    resticPassword: resticPasswordIn(keys),
  };
}

export async function draftFromHallvi(subject: DraftInput, running: RunningRelease): Promise<Draft> {
  const { project, hasRepository, isCheckedOut, saved } = subject;
  const { note } = running;
  const values = [...running.values].filter(([name]) => !note || [...note.variables, ...note.secrets].includes(name));
  if (hasRepository === (note?.source === 'files'))
    throw new Refusal(
      409,
      hasRepository
        ? `${project.name} was deployed with no repository. Adopt it into an application that has none.`
        : `${project.name} was deployed from a repository. Give this application that repository first, in its Settings, under General.`,
    );
  const isVariable = (name: string) => note?.variables.includes(name) && storedKind(subject, name) !== 'secret';
  const isSame = note !== undefined && (!hasRepository || isCheckedOut);
  const oneShots = running.plan.jobs.split(' ').filter(Boolean);
  const stopped = project.services.filter(({ name, replicas }) => replicas === 0 && !oneShots.includes(name));
  return {
    recipe: {
      ...saved,
      composeFiles: undefined,
      dockerfile: undefined,
      ...(note?.recipe ?? (await inferRecipe(subject, running))),
    },
    values: Array.from(
      values,
      ([name, value]): NewValue => ({ name, value, kind: isVariable(name) ? 'variable' : 'secret' }),
    ),
    followed: [],
    listings: new Map(),
    own: { note, site: await readSite(subject.server, project), resticPassword: running.resticPassword },
    imageTags: new Map(),
    unchangedImages: isSame ? project.services.map(({ name }) => name) : [],
    oneShots,
    off: [],
    dropsEdits: false,
    oldNetworks: [],
    stillRunnable: [],
    differences: [
      ...stopped.map(({ name }) => `${name} is stopped, and starts again if the Compose files still have it.`),
      ...(note
        ? []
        : [
            'An older Hallvi deployed it, and left no note of a migration command. If it had one, add that to the recipe.',
          ]),
    ],
  };
}

/** From the plan file, the release's files and its containers. */
async function inferRecipe({ server, project, checkout }: DraftInput, running: RunningRelease): Promise<Recipe> {
  const { plan, folder, compose } = running;
  const options = /^options=(.*)$/m.exec(compose)?.[1]?.replaceAll(/'\\''|'/g, '') ?? '';
  const paths = Array.from(options.matchAll(/-f "\$files"\/(.+?)(?= -f "|$)/g), ([, path = '']) => join(folder, path));
  const profiles = Array.from(options.matchAll(/--profile (\S+)/g), ([, name = '']) => name);
  const { main, copied } = await readComposeFiles(server, paths, folder, checkout);
  const isAlone = main.length === 1 && basename(main[0] ?? '') === 'compose.hallvi.yaml';
  const dockerfile: string =
    (isAlone && JSON.parse(copied[0]?.content ?? '{}').services?.web?.build?.dockerfile) || 'Dockerfile';
  // A Dockerfile that the commit lacks may be one that Pi added, so it is read from the server.
  const [added] = (await readCommitBytes(checkout, dockerfile))
    ? []
    : await readServerFiles(server, [join(folder, dockerfile)]);
  const files = [...(isAlone ? [] : copied), ...(added ? [{ path: dockerfile, content: added }] : [])];
  const publicPorts = project.services.flatMap(({ ports }) =>
    ports.flatMap(({ host_ip, published }) => (published && host_ip !== '127.0.0.1' ? Number(published) : [])),
  );
  return {
    ...(isAlone ? { dockerfile } : { composeFiles: main, service: plan.web }),
    ...(plan.port && { port: Number(plan.port) }),
    ...(plan.health && { healthPath: plan.health }),
    ...(plan.jobs && { jobs: plan.jobs.split(' ') }),
    ...(profiles.length > 0 && { profiles }),
    ...(publicPorts.length > 0 && { publicPorts: [...new Set(publicPorts)] }),
    ...(files.length > 0 && { files }),
  };
}
