/** The programs of one deployment, with their parameters. */

import { dirname } from 'node:path/posix';
import type { Downtime } from '../../../contract/downtime.ts';
import type { RegistryUser } from '../../../contract/images.ts';
import type { HostAddress } from '../../../contract/owner.ts';
import type { DeploymentKind } from '../../../contract/releases.ts';
import { isShellName } from '../../../contract/variables.ts';
import { quotedWords, withParameters } from '../../../hosts/parameters.ts';
import { quote } from '../../../hosts/quote.ts';
import checksums from '../../../remote/release/checksums.sh';
import compose from '../../../remote/release/compose.sh';
import configure from '../../../remote/release/configure.sh';
import deploy from '../../../remote/release/deploy.sh';
import receive from '../../../remote/release/receive.sh';
import writeFiles from '../../../remote/release/write-files.sh';
import type { Place, Scale } from '../../runtime.ts';
import { systemPaths } from '../backups/data-mounts.ts';
import {
  type BorrowedBackup,
  type ScratchScripts,
  scratchScripts,
  sourceParameters,
} from '../backups/scratch-scripts.ts';
import { pinnedNames } from '../images.ts';
import { type Link, proxyParameters } from '../proxy/proxy.ts';
import type { Release } from '../release.ts';
import { needsResident, type ResidentWork } from '../resident/files.ts';
import { withResident } from '../resident/scripts.ts';
import type { Confinement } from '../stack/confine.ts';
import { upgradeVolume } from '../stack/upgrades.ts';
import type { DataRisk } from './data-risks.ts';
import { type ImageScripts, imageScripts } from './promotion.ts';

export const keptReleases = 5;

/** It is sealed with a waiting call, so a later Hallvi must be able to run it. */
export interface Deployment extends ResidentWork {
  id: string;
  kind: DeploymentKind;
  host: HostAddress;
  stack: string;
  linkPort: number;
  /** For each further endpoint that this release or an earlier one has. */
  links?: Link[];
  /** The application's first domain, which the health probe asks for. */
  domain?: string;
  release: Release;
  secrets: string[];
  /** Absent from a call that an older Hallvi sealed. */
  variables?: string[];
  /** What a template's address variables hold, unless a variable or a secret has the name. */
  addresses?: Record<string, string>;
  /** For a release that migrates data: whether it is backed up first. */
  backsUp?: boolean;
  /** The risks to data that it may go on with. Any other stops it. */
  accepted?: DataRisk[];
  /** The PostgreSQL service that it moves to a new major version, and the image that runs it now. */
  upgrade?: { service: string; oldImage: string };
  /** For an update, the tags whose newer images it takes. */
  updates?: string[];
  /** The Compose project whose place it takes. */
  adopts?: string;
  /** The registries that it may sign in to. */
  logins?: RegistryUser[];
  /** It may start an application that is stopped or torn down. Without this it refuses to. */
  endsDowntime?: Downtime;
  /** It is the guard's rollback, which the resident itself runs. */
  byGuard?: true;
  confinement?: Confinement;
  /** Its data is replaced with this, before any of its services starts. */
  fill?: BorrowedBackup;
  /** The server that has the release's `images`, if that is another. */
  imagesFrom?: HostAddress;
  scale?: Scale;
  /** The servers that may run its replicas, if it has more than its own. */
  places?: Place[];
}

export interface DeploymentScripts {
  /** Only a new release has a commit to receive. */
  receive: string | null;
  configure: string;
  checksums: string;
  job: string;
  images?: ImageScripts;
  scratch?: ScratchScripts;
}

export function deploymentScripts(deployment: Deployment): DeploymentScripts {
  const { id: start, kind, host, stack, linkPort, release, backsUp = false, accepted = [], upgrade } = deployment;
  const { confinement, fill } = deployment;
  const place = { stack, release: release.number };
  const reusesImages = kind === 'deploy' && release.images !== undefined;
  const startsResident = !deployment.byGuard && (needsResident(release.recipe) || Boolean(deployment.carried?.length));
  return {
    receive: kind === 'deploy' ? withParameters(receive, place) : null,
    configure: withParameters(configure, { ...place, start, compose: composeScript(deployment) }),
    checksums: withParameters(checksums, place),
    ...(reusesImages && { images: imageScripts }),
    ...(fill && { scratch: scratchScripts(stack, start, fill) }),
    job: withParameters(startsResident ? withResident(deploy) : deploy, {
      stack,
      start,
      kind,
      migrate: (kind === 'deploy' && release.recipe.migrate) || '',
      backs_up: backsUp,
      accepted: accepted.map(({ id }) => id).join(' '),
      system_paths: systemPaths.source,
      upgrade: upgrade?.service ?? '',
      upgrade_volume: upgrade ? `${stack}_${upgradeVolume(release.number)}` : '',
      updates: Boolean(deployment.updates),
      pinned: pinnedNames(release.pins),
      keeps_image: release.source === 'files' || Boolean(deployment.updates),
      create_volumes: (!confinement?.isolated && release.recipe.createVolumes?.join(' ')) || '',
      kept_releases: keptReleases,
      ends_downtime: Boolean(deployment.endsDowntime),
      ...proxyParameters({
        stack,
        linkPort,
        local: host.kind === 'local',
        links: deployment.links,
        host: release.recipe.host,
      }),
      ...(release.recipe.http === false && { site: '' }),
      ...(reusesImages && { reuses_images: true }),
      ...(confinement?.unprivileged && { confined: true }),
      ...(fill && sourceParameters(fill)),
    }),
  };
}

/** The same job, made only to recover from having been cut off. */
export const afterCutOff = (job: string): string => withParameters(job, { cut_off: true });

/** Docker needs these from the shell, so they stay set even if a secret has the same name. */
const neededByDocker = /^(PATH|HOME|PWD|DOCKER_\w+|XDG_\w+)$/;

function composeScript({ id, stack, release: { number, recipe }, secrets, variables = [] }: Deployment): string {
  const options = [
    ...(recipe.profiles ?? []).map((profile) => `--profile ${quote(profile)}`),
    ...recipe.composeFiles.map((file) => `-f "$files"/${quote(file)}`),
  ];
  return withParameters(compose, {
    stack,
    start: id,
    release: number,
    folder: dirname(recipe.composeFiles[0] ?? '.'),
    options: options.join(' '),
    secret_names: [...secrets, ...variables]
      .filter((name) => isShellName(name) && !neededByDocker.test(name))
      .join(' '),
  });
}

export function writeFilesScript(stack: string, id: string, files: Record<string, string>): string {
  return withParameters(writeFiles, { stack, start: id, files: quotedWords(Object.entries(files).flat()) });
}
