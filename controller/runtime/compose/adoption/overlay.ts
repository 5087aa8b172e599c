/**
 * The Compose file that an adoption adds to the recipe. A release runs in another folder and under another project
 * name, so without it each service would get new, empty volumes.
 */
import { Document, Scalar } from 'yaml';
import type { KeptFile } from '../recipe/kept-files.ts';
import { parseDocuments } from '../recipe/reader/documents.ts';
import { asMapping, type Mapping } from '../recipe/reader/values.ts';
import { type ComposeConfig, type ComposeService, composeConfig, replicasOf } from '../stack/compose-config.ts';
import { escapeDollars } from '../stack/mounts.ts';
import type { AdoptedEnvironment } from './environment.ts';
import { readOnlyPaths } from './job.ts';
import type { Project, RunningMount, RunningPort, RunningService } from './projects.ts';

export const overlayPath = 'compose.adopted.yaml';
/** Under a network that was the project's own, how to make it on a server that lacks it. Compose passes over this key. */
const createKey = 'x-hallvi-create';
/** Of the key for a volume that the project's files do not name. */
export const adoptedVolumePrefix = 'adopted-';

export interface OverlayInput {
  project: Project;
  /** What the project's files say, without the overlay. */
  config: ComposeConfig;
  environment: AdoptedEnvironment;
  /** The mounts' sources that a release is to fill by itself. */
  followed: string[];
  /** For a service that is to go on running its image, whatever the files say. */
  images: Map<string, string>;
  /** The services that the files would start, and that are to stay off. */
  turnedOff: string[];
}

export interface Overlay {
  content: string;
  /** The volumes that were the project's own, and are external from here on. */
  volumes: string[];
  /** The project's networks that the release goes on using. */
  networks: string[];
}

export function writeOverlay(input: OverlayInput): Overlay {
  const { project, config, environment, followed, images, turnedOff } = input;
  const document = new Document(undefined, { aliasDuplicateObjects: false });
  const override = (value: unknown) => Object.assign(document.createNode(value), { tag: '!override' });
  const reset = () => Object.assign(new Scalar(null), { tag: '!reset' });
  const external = (name: string, more?: Mapping) => override({ name, external: true, ...more });
  const volumes = new Map<string, string>();
  const files: Record<'secrets' | 'configs', Mapping> = { secrets: {}, configs: {} };
  const networks: Mapping = {};
  const keptNetworks = new Set<string>();
  const notBackedUp = readOnlyPaths(project, followed);

  /** The entry that a service needs for one of its container's mounts, if any. */
  function keepMount(name: string, service: ComposeService, mount: RunningMount): Mapping[] {
    const { source, target, isVolume, writable } = mount;
    if (followed.includes(source)) return [];
    const written = service.volumes.find((it) => it.target === target);
    const mounted = { target: escapeDollars(target), ...(!writable && { read_only: true }) };
    if (isVolume) {
      const key = written?.type === 'volume' ? written.source : undefined;
      const isKept = key !== undefined && (volumes.get(key) ?? source) === source;
      const [known] = [...volumes].find(([, kept]) => kept === source) ?? [];
      const chosen = isKept ? key : (known ?? `${adoptedVolumePrefix}${name}${target}`.replace(/[^\w.-]+/g, '-'));
      volumes.set(chosen, source);
      return isKept ? [] : [{ type: 'volume', source: chosen, ...mounted }];
    }
    const used = fileAt(service, target);
    if (used) files[used.kind][used.name] = { file: escapeDollars(source) };
    if (used || (written?.type === 'bind' && written.source === source)) return [];
    // On a new server, an empty folder in the place of what no backup has would hide the loss.
    const bind = { ...asMapping(written?.bind), create_host_path: !notBackedUp.includes(source) };
    return [{ type: 'bind', source: escapeDollars(source), ...mounted, bind }];
  }

  /** Keeps a network that outside containers may use, or that has a fixed subnet. Gives the service's `networks` entries. */
  function keepNetworks({ networks: joined, containerNames }: RunningService, service: ComposeService): Mapping {
    const entries = Object.keys(service.networks).flatMap((key) => {
      const declared = config.networks[key] ?? {};
      const name = [declared.name, `${project.name}_${key}`, key].find((it) => it && joined.includes(it));
      if (!name || !(declared.external || declared.name || declared.ipam || project.joinedNetworks.has(name)))
        return [];
      keptNetworks.add(name);
      const { name: _, external: isOthers, ...settings } = declared;
      if (!isOthers) networks[key] = external(name, { [createKey]: withoutEmpty(settings) });
      return service.container_name ? [] : [[key, { aliases: containerNames }]];
    });
    return Object.fromEntries(entries);
  }

  const entries = project.services.flatMap((running): [string, Mapping][] => {
    const { name, mounts, ports, replicas } = running;
    const service = config.services[name];
    if (!service) return [];
    const { takes = {}, dropsEnvFiles } = environment.services.get(name) ?? {};
    const image = images.get(name);
    const isScaled = replicas > 0 && replicas !== replicasOf(service);
    const entry = withoutEmpty({
      image,
      build: image && service.build ? reset() : undefined,
      deploy: isScaled ? { replicas } : undefined,
      scale: isScaled && service.scale !== undefined ? replicas : undefined,
      env_file: dropsEnvFiles ? reset() : undefined,
      environment: Object.fromEntries(Object.entries(takes).map(([key, value]) => [key, `\${${value}}`])),
      ports: portKeys(ports) === portKeys(service.ports) ? undefined : override(ports),
      volumes: mounts.flatMap((mount) => keepMount(name, service, mount)),
      networks: keepNetworks(running, service),
    });
    return Object.keys(entry).length > 0 ? [[name, entry]] : [];
  });

  const services = new Map(entries);
  // A profile each, so that turning one on starts no other.
  for (const name of turnedOff) services.set(name, { profiles: override([`off-${name}`]), ...services.get(name) });

  const own = [...volumes].filter(([key, name]) => !isExternal(config, key, name));
  document.contents = document.createNode({
    services: Object.fromEntries(services),
    ...withoutEmpty({
      volumes: Object.fromEntries(own.map(([key, name]) => [key, external(name)])),
      networks,
      ...files,
    }),
  });
  document.commentBefore = ` Keeps what the Compose project "${project.name}" had when Hallvi adopted it. Without this file, its data is left behind.`;
  return {
    content: document.toString({ lineWidth: 0 }),
    volumes: [...new Set(own.map(([, name]) => name))],
    networks: [...keptNetworks],
  };
}

/** By key, the settings of the external networks that were an adopted project's own. */
export function adoptedNetworks(files: KeptFile[] = []): ComposeConfig['networks'] {
  const overlay = files.find(({ path }) => path === overlayPath);
  const [document] = overlay ? parseDocuments(overlayPath, Buffer.from(overlay.content)) : [];
  const networks = Object.entries(asMapping(document?.content.networks)).flatMap(([key, network]) => {
    const settings = composeConfig.shape.networks.unwrap().valueType.safeParse(asMapping(network)[createKey]);
    return settings.success ? [[key, settings.data] as const] : [];
  });
  return Object.fromEntries(networks);
}

/** The Compose secret or config that a service has at a path. */
export function fileAt(
  service: ComposeService,
  path: string,
): { kind: 'secrets' | 'configs'; name: string } | undefined {
  for (const [kind, folder] of [
    ['secrets', '/run/secrets/'],
    ['configs', '/'],
  ] as const) {
    const used = service[kind].find(({ source, target = source }) => path === target || path === folder + target);
    if (used) return { kind, name: used.source };
  }
  return undefined;
}

function isExternal({ volumes }: ComposeConfig, key: string, name: string): boolean {
  return Boolean(volumes[key]?.external) && (volumes[key]?.name ?? key) === name;
}

export const portKeys = (ports: RunningPort[]) =>
  ports
    .map(({ host_ip, published, target, protocol }) => [host_ip || '0.0.0.0', published, target, protocol].join())
    .sort()
    .join(' ');

function withoutEmpty(fields: Mapping): Mapping {
  const isEmpty = (value: unknown) => value === undefined || ['{}', '[]'].includes(JSON.stringify(value));
  const isTagged = (value: unknown) => Boolean(Object(value).tag?.startsWith?.('!'));
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => isTagged(value) || !isEmpty(value)));
}
