/** The file that an adoption adds is merged last, so it wins over later edits to the others. This says where it does. */
import { existsSync } from 'node:fs';
import { join, relative } from 'node:path/posix';
import { type ComposeFiles, committedPath, readCompose, standIn } from '../recipe/reader/read.ts';
import { type ComposeConfig, type ComposeService, replicasOf } from '../stack/compose-config.ts';
import { adoptedVolumePrefix, overlayPath, portKeys } from './overlay.ts';

type Mount = ComposeService['volumes'][number];

/** `merged` is the reading of all the files. */
export async function overlayNotes(
  files: ComposeFiles,
  merged: ComposeConfig,
): Promise<{ label: string; value: string }[]> {
  const own = files.files.filter((path) => path !== overlayPath);
  if (own.length === files.files.length || own.length === 0) return [];
  const { config: written } = await readCompose({ ...files, files: own });
  const overruled = [
    ...Object.keys({ ...written.services, ...merged.services }).flatMap((name) =>
      serviceChanges(written.services[name], merged.services[name]).map((change) => `${name} ${change}.`),
    ),
    ...resourceChanges(written, merged),
  ];
  const empty = Object.entries(merged.services).flatMap(([name, { volumes }]) =>
    volumes.flatMap(({ type, source }) => {
      const path = type === 'bind' && committedPath(source);
      return path && !existsSync(join(files.folder, path)) ? `./${path} of ${name}` : [];
    }),
  );
  return [
    overruled.length > 0 && {
      label: 'Overruled',
      value: `${overlayPath} wins over the other Compose files. ${overruled.join(' ')} To change that, edit ${overlayPath} in the recipe.`,
    },
    empty.length > 0 && {
      label: 'Not in the old folder',
      value: `Hallvi makes a folder of its own, which starts empty, for ${empty.join(', ')}. To mount something from the adopted project's folder, write its full path.`,
    },
  ].filter((note) => note !== false);
}

function serviceChanges(written: ComposeService | undefined, merged: ComposeService | undefined): string[] {
  if (!merged) return ['stays off'];
  if (!written) return ['is still there'];
  const variables = Object.keys(written.environment).filter(
    (name) => written.environment[name] !== null && written.environment[name] !== merged.environment[name],
  );
  return [
    written.image !== merged.image && `runs the image ${merged.image}`,
    variables.length > 0 && `does not get the value that they give for ${variables.join(', ')}`,
    portKeys(written.ports) !== portKeys(merged.ports) && 'keeps its old ports',
    replicasOf(written) !== replicasOf(merged) && `has replicas: ${replicasOf(merged)}`,
    ...merged.volumes.map((mount) => mountChange(written, merged, mount)),
  ].filter((change) => typeof change === 'string');
}

function mountChange(written: ComposeService, merged: ComposeService, mount: Mount): string | undefined {
  const { source = '', target, read_only = false } = mount;
  const own = written.volumes.find((it) => it.target === target);
  if (source.startsWith(adoptedVolumePrefix) && !own?.source && (!own || own.type === 'volume'))
    return replicasOf(merged) > 1 ? `has one volume at ${target} for all its containers` : undefined;
  // It may have come from the other service.
  if (!own && written.volumes_from) return undefined;
  const isSame = own && isSamePlace(own.source, mount.source) && (own.read_only ?? false) === read_only;
  return isSame ? undefined : `still mounts ${source} at ${target}${read_only ? ', read-only' : ''}`;
}

/** The overlay writes in full what the other files write from the project's folder or the home folder. */
function isSamePlace(written: string | undefined, kept: string | undefined): boolean {
  const path =
    committedPath(written) ?? (written && relative(standIn.releaseFolder, written).replace(/^(\.\.\/)+/, ''));
  return written === kept || path === '.' || Boolean(written?.startsWith(standIn.home) && kept?.endsWith(`/${path}`));
}

function resourceChanges(written: ComposeConfig, merged: ComposeConfig): string[] {
  const volumes = Object.entries(written.volumes).flatMap(([key, { name }]) => {
    const kept = merged.volumes[key]?.name;
    return name && kept !== name ? `The volume ${key} is still ${kept}.` : [];
  });
  const files = (['configs', 'secrets'] as const).flatMap((kind) =>
    Object.entries(written[kind]).flatMap(([key, { file }]) => {
      const kept = merged[kind][key]?.file;
      return isSamePlace(file, kept) ? [] : `${key} is still read from ${kept}.`;
    }),
  );
  return [...volumes, ...files];
}
