/** Loads Compose files into one model, in Compose's order: variables, `extends`, `!reset`, `include`, then the merge. */
import { dirname, relative } from 'node:path/posix';
import { Refusal } from '../../../../contract/refusal.ts';
import { readCommitBytes, readCommitFile } from '../commit-files.ts';
import { type ComposeDocument, parseDocuments } from './documents.ts';
import { type Folders, isRemote, longResources, longService, wholePath } from './long-syntax.ts';
import { merge, without } from './merge.ts';
import { asList, asMapping, asText, isMapping, type Mapping, mapValues } from './values.ts';
import { fillDocument, type Unset, type Variables, withEnvFile } from './variables.ts';

/** One reading of a commit. Its paths are those of the server. */
export interface Loading {
  /** The commit's files on this computer. */
  commitFolder: string;
  releaseFolder: string;
  home: string;
  filesRead: number;
  unset: Unset[];
  /** The files whose `include` or `extends` leads outside the commit, where only the server can read. */
  unread: string[];
  /** The env files that `include` names and the commit lacks. */
  absentEnvFiles: string[];
}

/** The main files, or those of one `include`. */
interface Project extends Folders {
  variables: Variables;
  /** The files that led here. */
  trail: string[];
}

interface Source extends Pick<ComposeDocument, 'content' | 'replaced'> {
  file: string;
  project: Project;
}

const mostFiles = 500;

export function pathInCommit({ releaseFolder }: Pick<Loading, 'releaseFolder'>, path: string): string | undefined {
  const inside = relative(releaseFolder, path);
  return path.startsWith('/') && !/^\.\.(\/|$)/.test(inside) ? inside || '.' : undefined;
}

export async function loadProject(loading: Loading, files: string[], project: Project): Promise<Mapping> {
  let model: Mapping = {};
  for (const file of files) {
    for (const source of await readSources(loading, file, project)) {
      const services: [string, Mapping][] = [];
      for (const name of Object.keys(asMapping(source.content.services)))
        services.push([name, await extended(loading, source, name, [])]);
      const own = { ...longResources(source.content, project), services: Object.fromEntries(services) };
      const included = await loadIncluded(loading, source);
      model = asMapping(merge(without(model, source.replaced), merge(included, own)));
    }
  }
  return { ...model, services: mapValues(asMapping(model.services), (it) => withDefaults(asMapping(it), project)) };
}

/** The defaults that depend on which project a service is of. */
function withDefaults(service: Mapping, { folder, variables }: Project): Mapping {
  const { build, environment } = service;
  const withValue = (entry: string) => (variables.has(entry) ? `${entry}=${variables.get(entry)}` : entry);
  return {
    ...service,
    ...(isMapping(build) && { build: { context: folder, ...build } }),
    ...(Array.isArray(environment) && { environment: environment.map(asText).map(withValue) }),
  };
}

async function readSources(loading: Loading, path: string, project: Project): Promise<Source[]> {
  const file = pathInCommit(loading, path);
  if (file === undefined) {
    loading.unread.push(project.trail.at(-1) ?? '');
    return [];
  }
  if (++loading.filesRead > mostFiles)
    throw new Refusal(413, `The Compose files include or extend others more than ${mostFiles} times.`);
  const bytes = await readCommitBytes(loading.commitFolder, file);
  if (!bytes)
    throw new Refusal(404, `${project.trail.at(-1) ?? 'The recipe'} names ${file}, and this commit has no such file.`);
  return parseDocuments(file, bytes).map(({ content, replaced }) => ({
    content: fillDocument(file, content, project.variables, loading.unset),
    replaced,
    file,
    project,
  }));
}

const located = (path: unknown, folders: Folders) => (isRemote(asText(path)) ? asText(path) : wholePath(path, folders));

/** A service, laid over the one that it extends. `trail` has the services that extend it. */
async function extended(loading: Loading, source: Source, name: string, trail: string[]): Promise<Mapping> {
  const { file, project, content, replaced } = source;
  const { extends: base, ...own } = longService(asMapping(asMapping(content.services)[name]), project);
  if (!base) return own;
  const here = `${name} in ${file}`;
  if (trail.includes(here)) throw new Refusal(400, `The service ${here} extends itself: ${trail.join(', then ')}.`);

  const baseName = asText(isMapping(base) ? base.service : base);
  const baseFile = located(asMapping(base).file, project);
  const sources = baseFile
    ? await readSources(loading, baseFile, { ...project, folder: dirname(baseFile), trail: [file] })
    : [source];
  if (baseFile && pathInCommit(loading, baseFile) === undefined) return own;
  const holders = sources.filter((each) => Object.hasOwn(asMapping(each.content.services), baseName));
  if (holders.length === 0)
    throw new Refusal(400, `The service ${here} extends "${baseName}", and ${sources[0]?.file} has no such service.`);

  let inherited: Mapping = {};
  for (const holder of holders)
    inherited = layOver(
      inherited,
      await extended(loading, holder, baseName, [...trail, here]),
      holder.replaced,
      baseName,
    );
  return layOver(inherited, own, replaced, name);
}

function layOver(base: Mapping, service: Mapping, replaced: string[][], name: string): Mapping {
  const kept = asMapping(without({ services: { [name]: base } }, replaced).services)[name];
  return asMapping(merge(kept, service, ['services', name]));
}

/** Each `include` is a project of its own, with its own folder and `.env`. The including project's variables win. */
async function loadIncluded(loading: Loading, { file, content, project }: Source): Promise<Mapping> {
  const trail = [...project.trail, file];
  const all: Record<string, Mapping> = { services: {}, volumes: {}, networks: {}, secrets: {}, configs: {} };
  for (const entry of asList(content.include)) {
    const { path, project_directory, env_file } = isMapping(entry) ? entry : ({ path: entry } as Mapping);
    const files = asList(path).map((each) => located(each, project));
    const again = files.map((each) => pathInCommit(loading, each)).find((each) => each && trail.includes(each));
    if (again) throw new Refusal(400, `${again} includes itself: ${[...trail, again].join(', then ')}.`);

    const folder = wholePath(project_directory, project) || dirname(files[0] ?? '');
    const named = asList(env_file).map((each) => wholePath(each, project));
    let variables: Variables = new Map();
    for (const envFile of named.length > 0 ? named : [`${folder}/.env`]) {
      const inside = pathInCommit(loading, envFile);
      const text = inside && (await readCommitFile(loading.commitFolder, inside));
      if (inside && text === undefined && named.length > 0) loading.absentEnvFiles.push(inside);
      variables = withEnvFile(
        inside ?? '',
        text ?? '',
        { earlier: variables, fixed: project.variables },
        loading.unset,
      );
    }
    const model = await loadProject(loading, files, { home: project.home, folder, variables, trail });
    for (const kind of Object.keys(all)) all[kind] = { ...all[kind], ...asMapping(model[kind]) };
  }
  return all;
}
