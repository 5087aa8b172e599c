/** Reads the Compose projects on a server, whoever started them. Nothing here changes anything. */

import { z } from 'zod';
import type { ComposeProject } from '../../../contract/adoption.ts';
import type { Host } from '../../../hosts/host.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import inspectProgram from '../../../remote/adopt/inspect.sh';
import listProgram from '../../../remote/adopt/list.sh';
import { askDocker } from '../ask.ts';
import { linesAfter } from '../lines.ts';
import { stackPath } from '../names.ts';
import { asPairs } from '../recipe/reader/values.ts';

export interface Server {
  host: Host;
  signal: AbortSignal;
}

export interface RunningMount {
  /** A volume's name, or a path on the server. */
  source: string;
  target: string;
  isVolume: boolean;
  writable: boolean;
}

export interface RunningPort {
  host_ip?: string;
  published?: string;
  target: number;
  protocol: string;
}

/** A service as its containers have it, whatever its files say by now. */
export interface RunningService {
  name: string;
  containerNames: string[];
  /** How many of its containers are running. */
  replicas: number;
  image: string;
  imageId: string;
  /** The image that its tag names now, if the server has one. */
  taggedImageId: string | undefined;
  /** With its secrets. */
  environment: Map<string, string>;
  imageEnvironment: Map<string, string>;
  /** Of all its containers, so a target is here twice if they differ. */
  mounts: RunningMount[];
  ports: RunningPort[];
  networks: string[];
}

export interface Project {
  name: string;
  home: string;
  folder: string;
  composeFiles: string[];
  envFiles: string[];
  containerIds: string[];
  services: RunningService[];
  /** The networks that containers outside the project are on. */
  joinedNetworks: Set<string>;
  /** If its folder is in a git working tree: the commit that is checked out, and the top of the tree. */
  git?: { commit: string; top: string };
  /** The systemd units and crontabs that name its folder. */
  launchers: string[];
  /** If a Hallvi deployed it: what the plan file of its running release says. */
  hallvi?: { start: string; release: number; newest: number; web: string; port: string; jobs: string; health: string };
}

const listed = z.object({ project: z.string(), service: z.string(), folder: z.string(), state: z.string() });

export async function listProjects({ host, signal }: Server): Promise<Omit<ComposeProject, 'application'>[]> {
  const [home, ...lines] = (await askDocker(host, listProgram, { signal })).trim().split('\n');
  const containers = lines.map((line) => listed.parse(JSON.parse(line)));
  return Array.from(
    Map.groupBy(containers, ({ project }) => project),
    ([name, own]) => {
      const folder = own[0]?.folder ?? '';
      return {
        name,
        folder,
        services: [...new Set(own.map(({ service }) => service))].sort(),
        containers: own.length,
        running: own.filter(({ state }) => state === 'running').length,
        deployedByHallvi: folder.startsWith(`${home}/${stackPath(name)}/`),
      };
    },
  ).sort((a, b) => a.name.localeCompare(b.name));
}

const container = z.object({
  Id: z.string(),
  Name: z.string(),
  Image: z.string(),
  Created: z.string(),
  State: z.object({ Running: z.boolean() }),
  Config: z.object({ Image: z.string(), Env: z.array(z.string()).nullish(), Labels: z.record(z.string(), z.string()) }),
  HostConfig: z.object({
    PortBindings: z
      .record(z.string(), z.array(z.object({ HostIp: z.string(), HostPort: z.string() })).nullable())
      .nullable(),
  }),
  Mounts: z.array(
    z.object({
      Type: z.string(),
      Name: z.string().optional(),
      Source: z.string(),
      Destination: z.string(),
      RW: z.boolean(),
    }),
  ),
  NetworkSettings: z.object({ Networks: z.record(z.string(), z.unknown()).nullable() }),
});
type Container = z.output<typeof container>;

const image = z.object({ name: z.string(), id: z.string(), env: z.array(z.string()).nullable() });
type Image = z.output<typeof image>;

const labelOf = ({ Config }: Container, name: string) => Config.Labels[`com.docker.compose.${name}`] ?? '';

/** Undefined if the server has no container of that project. */
export async function inspectProject({ host, signal }: Server, name: string): Promise<Project | undefined> {
  const lines = (await askDocker(host, withParameters(inspectProgram, { project: name }), { signal })).split('\n');
  const all = (word: string) => linesAfter(lines, word);
  const one = (word: string) => all(word)[0] ?? '';
  const containers = all('container')
    .map((json) => container.parse(JSON.parse(json)))
    .sort((a, b) => Date.parse(b.Created) - Date.parse(a.Created));
  // The newest running container says how the project was last started. A job that has ended may have had other files.
  const newest = containers.find(({ State }) => State.Running) ?? containers[0];
  if (!newest) return undefined;

  const images = all('image').map((json) => image.parse(JSON.parse(json)));
  const paths = (label: string) => labelOf(newest, label).split(',').filter(Boolean);
  const release = Number(one('release'));
  return {
    name,
    home: one('home'),
    folder: labelOf(newest, 'project.working_dir'),
    composeFiles: paths('project.config_files'),
    envFiles: paths('project.environment_file'),
    containerIds: containers.map(({ Id }) => Id),
    services: Array.from(
      Map.groupBy(containers, (it) => labelOf(it, 'service')),
      ([service, own]) => describeService(service, own as [Container], images),
    ).sort((a, b) => a.name.localeCompare(b.name)),
    joinedNetworks: new Set(all('joined').flatMap((names) => names.split(','))),
    ...(/^[\da-f]{40,64}$/.test(one('commit')) && { git: { commit: one('commit'), top: one('top') } }),
    launchers: all('launcher'),
    ...(one('start') && {
      hallvi: {
        start: one('start'),
        release,
        newest: Math.max(release, Number(one('newest'))),
        web: one('web'),
        port: one('port'),
        jobs: one('jobs'),
        health: one('health'),
      },
    }),
  };
}

function describeService(name: string, containers: [Container, ...Container[]], images: Image[]): RunningService {
  const running = containers.filter(({ State }) => State.Running);
  const { Image: imageId, Config, HostConfig, NetworkSettings } = running[0] ?? containers[0];
  const mounts = new Map(
    containers.flatMap(({ Mounts }) => Mounts).map((it) => [`${it.Destination}:${it.Name || it.Source}`, it]),
  );
  const [own, tagged] = [imageId, Config.Image].map((wanted) => images.find((it) => it.name === wanted));
  const variables = (list: unknown) => new Map(asPairs(list).flatMap(([key, it]) => (it === null ? [] : [[key, it]])));
  return {
    name,
    containerNames: containers.map(({ Name }) => Name.slice(1)),
    replicas: running.length,
    image: Config.Image,
    imageId,
    taggedImageId: tagged?.id,
    environment: variables(Config.Env),
    imageEnvironment: variables((own ?? tagged)?.env),
    mounts: [...mounts.values()]
      .filter(({ Type }) => Type === 'volume' || Type === 'bind')
      .map(({ Type, Name, Source, Destination, RW }) => ({
        source: Name || Source,
        target: Destination,
        isVolume: Type === 'volume',
        writable: RW,
      }))
      .sort((a, b) => a.target.localeCompare(b.target)),
    ports: Object.entries(HostConfig.PortBindings ?? {}).flatMap(([port, bindings]) =>
      (bindings ?? []).map(({ HostIp, HostPort }) => ({
        ...(HostIp && { host_ip: HostIp }),
        ...(HostPort && { published: HostPort }),
        target: Number.parseInt(port, 10),
        protocol: port.split('/')[1] ?? 'tcp',
      })),
    ),
    networks: Object.keys(NetworkSettings.Networks ?? {}),
  };
}
