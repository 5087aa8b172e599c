/** Drafts how to run a project that was started with `docker compose`. */
import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path/posix';
import { Refusal } from '../../contract/refusal.ts';
import { buildDifferences } from '../../runtime/compose/adoption/build-folders.ts';
import { readComposeFiles, readProjectValues } from '../../runtime/compose/adoption/compose-files.ts';
import { matchEnvironment, recoverUnset } from '../../runtime/compose/adoption/environment.ts';
import { fileAt, overlayPath, writeOverlay } from '../../runtime/compose/adoption/overlay.ts';
import type { Project } from '../../runtime/compose/adoption/projects.ts';
import { onlyAsCommitted } from '../../runtime/compose/adoption/server-files.ts';
import { addFiles } from '../../runtime/compose/recipe/commit-files.ts';
import { committedPath, readCompose } from '../../runtime/compose/recipe/reader/read.ts';
import { type ComposeConfig, replicasOf } from '../../runtime/compose/stack/compose-config.ts';
import { applicationEnvironment } from '../../vault/environment.ts';
import type { Draft, DraftInput } from './draft.ts';
import { chooseServices, profilesFor, refuseSeparateVolumes } from './running-services.ts';
import { moveSecretsOut, sortValues } from './values.ts';

/** Folders of built files, which hold no data. remote/release/volumes.sh has the same list. */
const builtFiles = /\/(node_modules|\.next|\.nuxt|vendor|\.?venv)$/;

export async function draftFromProject(subject: DraftInput): Promise<Draft> {
  const { server, project, checkout, hasRepository, saved } = subject;
  refuseSeparateVolumes(project);
  const { paths, root } = locateFiles(subject);
  const found = await readComposeFiles(server, paths, root, checkout);
  const dotEnv = await readProjectValues(server, project, { checkout, main: found.main });
  const { files: copied, values } = moveSecretsOut(subject, found.copied, sortValues(subject, dotEnv, found.text));
  await addFiles(checkout, copied);

  const stored = applicationEnvironment(subject).values;
  const files = (profiles: string[]) => ({
    folder: checkout,
    files: found.main,
    profiles,
    values: { ...stored, ...Object.fromEntries(values.map(({ name, value }) => [name, value])) },
  });
  const whole = (await readCompose(files(['*']))).config;
  const { started, oneShots } = chooseServices(project, whole, saved.jobs);
  const profiles = profilesFor(started, whole);
  // A stopped service keeps its volumes and its environment too, for when it is turned on.
  const matched = profilesFor([...started, ...project.services.map(({ name }) => name)], whole);
  const recovered = await recoverUnset(files(matched), await readCompose(files(matched)), project.services);
  values.push(...sortValues(subject, recovered, found.text));
  const { config } = await readCompose(files(matched));
  const environment = await matchEnvironment({ ...files(matched), text: found.text }, config, project.services);
  values.push(...sortValues(subject, environment.added, found.text));

  const { followed, listings } = await followedMounts(subject, config);
  const { imageTags, images } = hasRepository
    ? { imageTags: new Map(), images: new Map() }
    : pinImages(project, config, started);
  const isOff = (name: string) => !started.includes(name);
  const off = Object.keys(whole.services).filter(isOff);
  const enabled = Object.entries((await readCompose(files(profiles))).config.services);
  const turnedOff = enabled.flatMap(([name, service]) => (isOff(name) && replicasOf(service) > 0 ? name : []));
  const overlay = writeOverlay({ project, config, environment, followed, images, turnedOff });
  const added = [...copied, { path: overlayPath, content: overlay.content }];
  // What an earlier attempt took from the server is taken afresh.
  const stale = [...found.main, ...(saved.composeFiles?.includes(overlayPath) ? saved.composeFiles : [])];
  const composeFiles = [...found.main, ...found.differing, ...added.map(({ path }) => path)];
  const isOwners = ({ path }: { path: string }) => !stale.includes(path) && !added.some((it) => it.path === path);
  const runsOwnImage = project.services.filter(({ name, image }) => {
    const service = config.services[name];
    return images.has(name) || (!service?.build && service?.image === image);
  });
  const unbuilt = hasRepository ? await buildDifferences({ ...subject, root, composeFiles }, config, started) : [];

  return {
    recipe: {
      ...saved,
      dockerfile: undefined,
      secrets: undefined,
      composeFiles: [...found.main, overlayPath],
      // Even an empty list wins over one in hallvi.yaml.
      profiles: profiles.length + off.length > 0 ? profiles : undefined,
      environmentFor: environment.readers,
      createVolumes: overlay.volumes.length > 0 ? overlay.volumes : undefined,
      files: [...(saved.files ?? []).filter(isOwners), ...added],
    },
    values,
    followed,
    listings,
    ...networksToHold(project, whole, overlay.networks),
    imageTags,
    oneShots,
    unchangedImages: runsOwnImage.map(({ name }) => name),
    differences: [
      ...found.differing.map((path) => `${path} differs on the server, and the repository's is used.`),
      ...serviceDifferences(project, config, images),
      ...unbuilt,
      ...addedValues(project, environment.readers, Object.keys(files([]).values)),
    ],
    dropsEdits: found.differing.length + unbuilt.length > 0,
    off,
  };
}

/** `root` stands for the top of the repository. Compose 1 names its files from the project's folder. */
function locateFiles({ project: { name, folder, composeFiles, git }, isCheckedOut }: DraftInput) {
  const paths = composeFiles.map((path) => resolve(folder, path));
  if (!folder || !paths[0] || composeFiles.includes('-'))
    throw new Refusal(
      409,
      `The containers of ${name} do not say which Compose file they came from. Run "docker compose up -d --force-recreate" in its folder first.`,
    );
  return { paths, root: git && isCheckedOut ? git.top : dirname(paths[0]) };
}

function networksToHold({ name, services, joinedNetworks }: Project, config: ComposeConfig, kept: string[]) {
  const nameOf = (key: string) => config.networks[key]?.name ?? `${name}_${key}`;
  const isOld = (key: string) =>
    !config.networks[key]?.external &&
    !kept.includes(nameOf(key)) &&
    !joinedNetworks.has(nameOf(key)) &&
    services.some(({ networks }) => networks.includes(nameOf(key)));
  const needs = Object.entries(config.services).map(([service, { networks }]) => ({
    service,
    old: Object.keys(networks).filter(isOld).map(nameOf),
  }));
  return {
    oldNetworks: [...new Set(needs.flatMap(({ old }) => old))],
    stillRunnable: needs.flatMap(({ service, old }) => (old.length > 0 ? [] : service)),
  };
}

/** A mount follows the repository if all that it holds is as committed. Any other stays where it is. */
async function followedMounts({ server, project, checkout, hasRepository }: DraftInput, config: ComposeConfig) {
  if (!hasRepository) return { followed: [], listings: new Map<string, string[]>() };
  const built: string[] = [];
  const pairs = project.services.flatMap(({ name, mounts }) =>
    mounts.flatMap(({ source, target, isVolume }) => {
      const service = config.services[name];
      if (!service) return [];
      const written = service.volumes.find((it) => it.target === target);
      if (isVolume && service.build && !written?.source && builtFiles.test(target)) built.push(source);
      const used = fileAt(service, target);
      const path = isVolume ? undefined : committedPath(used ? config[used.kind][used.name]?.file : written?.source);
      return path && existsSync(join(checkout, path)) ? [{ onServer: source, committed: join(checkout, path) }] : [];
    }),
  );
  const same = await onlyAsCommitted(server, pairs);
  // What lies in a folder that stays must stay with it, or two services would no longer see the same files.
  const staying = pairs.map(({ onServer }) => onServer).filter((path) => !same.has(path));
  const listings = new Map([...same].filter(([path]) => !staying.some((it) => path.startsWith(`${it}/`))));
  return { followed: [...new Set([...built, ...listings.keys()])], listings };
}

/** With no repository nothing can be built, so each service keeps its image. One that was built gets a lasting name. */
function pinImages({ name: project, services }: Project, config: ComposeConfig, started: string[]) {
  const [imageTags, images] = [new Map<string, string>(), new Map<string, string>()];
  for (const { name, imageId } of services.filter((it) => config.services[it.name]?.build)) {
    const repository = `${project}-${name}`
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join('-');
    imageTags.set(imageId, `hallvi.local/adopted/${repository}:${imageId.slice(-12)}`);
  }
  for (const { name, image, imageId } of services) {
    const wanted = imageTags.get(imageId) ?? image;
    if (config.services[name]?.image !== wanted) images.set(name, wanted);
  }
  const unbuilt = started.find((name) => config.services[name]?.build && !images.has(name));
  if (unbuilt)
    throw new Refusal(
      409,
      `${unbuilt} is built from source, and has no container whose image Hallvi could keep. Give this application its repository, or start ${unbuilt} first.`,
    );
  return { imageTags, images };
}

/** A service that reads .env gets every value, also one that the owner or an earlier attempt has stored. */
function addedValues({ services }: Project, readers: string[], names: string[]): string[] {
  return services.flatMap(({ name, replicas, environment }) => {
    const added = replicas > 0 && readers.includes(name) ? names.filter((it) => !environment.has(it)) : [];
    return added.length > 0 ? `${name} also gets ${added.join(', ')}, which its container does not have.` : [];
  });
}

function serviceDifferences({ services }: Project, config: ComposeConfig, images: Map<string, string>): string[] {
  return services.flatMap(({ name, replicas, image, imageId, taggedImageId }) => {
    if (replicas === 0) return [];
    const next = config.services[name];
    if (!next) return `${name} is not in the Compose files, so it will no longer run.`;
    if (next.build) return images.has(name) ? `${name} keeps its image. Building it again takes a repository.` : [];
    if (!images.has(name) && next.image !== image) return `${name} will run ${next.image} in place of ${image}.`;
    return taggedImageId === imageId ? [] : `The tag ${image}, which ${name} runs, has moved to another image.`;
  });
}
