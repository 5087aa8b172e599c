/** A promoted release runs images that exist already, on its own server or another. They are named by id. */
import { Refusal } from '../../../contract/refusal.ts';
import type { Host } from '../../../hosts/host.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import { pipeBetween } from '../../../hosts/pipe.ts';
import inspect from '../../../remote/promote/inspect.sh';
import saveImages from '../../../remote/promote/save-images.sh';
import tagImages from '../../../remote/promote/tag-images.sh';
import { askDocker } from '../ask.ts';
import { releaseImage, stackPath } from '../names.ts';
import { asMapping, asPairs, asText, mapValues } from '../recipe/reader/values.ts';
import type { Release } from '../release.ts';
import { arrange } from '../stack/arrangement.ts';
import { type ComposeConfig, composeConfig } from '../stack/compose-config.ts';
import { cacheArgument } from '../stack/confine.ts';
import { unescapeDollars } from '../stack/mounts.ts';

/** Each is given `pairs` once Compose has said which services there are. */
export const imageScripts = { tag: tagImages, save: saveImages, load: 'docker load -q' };
export type ImageScripts = typeof imageScripts;

/** A service that would pull its image gets the promoted one under a tag of the release's. */
export function withPromotedImages(config: ComposeConfig, stack: string, release: Release): ComposeConfig {
  const { images } = release;
  if (!images) return config;
  const own = arrange(config, stack, release).flatMap(({ name, ownImage }) => (ownImage ? name : []));
  const services = mapValues(config.services, (service, name) =>
    images[name] && !own.includes(name) ? { ...service, image: releaseImage(stack, name, release.number) } : service,
  );
  return { ...config, services };
}

/** Gives each image its tag on the release's server. `from` is where they are, if that is another. */
export async function placeImages(
  { config, stack, release }: { config: ComposeConfig; stack: string; release: Release },
  scripts: ImageScripts,
  { host, from, signal }: { host: Host; from: Host | undefined; signal: AbortSignal },
): Promise<string> {
  const pairs = arrange(config, stack, release).flatMap(({ name, ownImage, config: { image } }) => {
    const id = release.images?.[name];
    if (ownImage && !id) throw new Refusal(409, `There is no image to promote for the service ${name}.`);
    return id ? `${id}=${ownImage ?? image}` : [];
  });
  const given = (script: string, list: string[]) => withParameters(script, { pairs: [...new Set(list)].join(' ') });
  const missing = (await askDocker(host, given(scripts.tag, pairs), { signal })).split('\n').filter(Boolean);
  if (missing.length === 0) return 'The server has them all.\n';
  if (!from) throw new Refusal(409, 'The images are no longer on the server. Send the request again.');
  await pipeBetween(
    { host: from, script: given(scripts.save, missing) },
    { host, script: scripts.load },
    'The images',
    signal,
  );
  return `Copied ${missing.length} of them from the other server.\n`;
}

/** `ids` has the id of each of `images` that the server has. */
export async function inspectImages(
  host: Host,
  images: string[],
  signal: AbortSignal,
): Promise<{ architecture: string; ids: string[] }> {
  const printed = await askDocker(host, withParameters(inspect, { images: images.join(' ') }), { signal });
  const [architecture = '', ...ids] = printed.split('\n');
  return { architecture, ids };
}

/** By service, what decides a build beside its files. */
export type BuildSettings = Record<string, Record<string, string>>;

/** `values` fill the arguments that a Compose file only names. */
export function buildSettingsOf({ services }: ComposeConfig, values: Record<string, string> = {}): BuildSettings {
  const built = Object.entries(services).filter(([, { build }]) => build);
  return mapValues(Object.fromEntries(built), ({ build }) => {
    const { args, target } = asMapping(build);
    const given = asPairs(args).flatMap(([name, written]) => {
      const value = written ?? values[name];
      return value === undefined || name === cacheArgument ? [] : [[`the build argument ${name}`, asText(value)]];
    });
    return Object.fromEntries([...given, ...(target ? [['the build target', asText(target)]] : [])]);
  });
}

/** As the running deployment has them. They may hold secrets. */
export async function readBuildSettings(host: Host, stack: string, signal: AbortSignal): Promise<BuildSettings> {
  const printed = await askDocker(host, `sh "$HOME/${stackPath(stack)}/compose" config --format json`, { signal });
  return mapValues(buildSettingsOf(composeConfig.parse(JSON.parse(printed))), (it) => mapValues(it, unescapeDollars));
}
