import type { Recipe } from '../../contract/recipe.ts';
import type { Endpoint } from '../../contract/releases.ts';
import type { HostAccess } from './stack/host-access.ts';

/** A recipe with everything inferred that one commit makes plain. */
export interface ResolvedRecipe extends Recipe {
  composeFiles: string[];
  service: string;
  /** Env files that the Compose file names and the commit lacks. The secrets stand in for them. */
  absentEnvFiles: string[];
  /** The services that get the secrets as their environment. */
  secretReaders: string[];
  /** The services that use the server's own network, where no port can be kept to loopback. */
  onHostNetwork: string[];
  /** Those of `publicPorts` that the Compose files bind to loopback. They keep their numbers, and are not open. */
  loopbackPorts?: number[];
  /** The services that can control the server. */
  privileged: string[];
  /** All that the approval said its services may do to the server. Absent from a release of an older Hallvi. */
  hostAccess?: HostAccess[];
  /** What the owner should know of how the commit was read, such as a variable that is not set. */
  notes?: { label: string; value: string }[];
  /** Absent with the repository's own Compose file, and from a release of an older Hallvi. */
  build?: LoneBuild;
  /** What the owner should know about the build, such as an argument that gets no value. */
  buildNotes?: string[];
  /** Set if it has one-shot services, which may migrate its data. Absent from a release of an older Hallvi. */
  hasOneShots?: true;
  /** Set if its Compose file is a template of Coolify's. */
  template?: Template;
}

export const openPorts = ({ publicPorts = [], loopbackPorts = [] }: ResolvedRecipe): number[] =>
  publicPorts.filter((port) => !loopbackPorts.includes(port));

export interface Template {
  /** The template's path. The first of `composeFiles` stands in for it. */
  path: string;
  /** That plain Compose file, and the files that the template has inline. */
  files: NonNullable<Recipe['files']>;
  /** The secrets and variables that it asks for, and that had no value when it was read. */
  generates: string[];
  /** The variables that hold an address, as a URL or a host. With no `endpoint` it is the main one's. */
  addresses: { name: string; form: 'url' | 'host'; endpoint?: Endpoint }[];
}

/** How a Dockerfile that runs alone is built. */
export interface LoneBuild {
  context: string;
  /** The variables that are its build arguments. */
  args: string[];
  /** For each id that it mounts, the name of the secret. */
  secrets: Record<string, string>;
  /** The Dockerfile, if Hallvi wrote it. `isWorker` is set for a program that seems to listen on no port. */
  generated?: { kind: string; content: string; port: number; isWorker?: boolean };
}

/** What an update found under a tag. The release pulls that very image, wherever the tag moves. */
export interface PinnedImage {
  image: string;
  digest: string;
  /** The web service runs it. */
  web: boolean;
}

export interface Release {
  number: number;
  commit: string;
  branch: string | null;
  subject: string;
  /** Set if it has no repository. It is then its recipe's `files` alone, and `commit` is their hash. */
  source?: 'files';
  /** Set if its commit had not been pushed. `builtOn` was the head of the application's branch, and is part of it. */
  unpushed?: { builtOn?: string };
  pins?: PinnedImage[];
  /** Set if it builds nothing. It runs these images, by service, each named by the id that it had where it came from. */
  images?: Record<string, string>;
  /** The application that ran them. */
  promotedFrom?: string;
  /** The Compose project that it was made of, if it comes from an adoption. */
  adoptedFrom?: string;
  /** Set if it is a preview of a fork's commit, which gets no registry login. It says where the commit comes from. */
  forkOrigin?: string;
  /** Set if this deployment of it has no route out. */
  sealed?: true;
  recipe: ResolvedRecipe;
}
