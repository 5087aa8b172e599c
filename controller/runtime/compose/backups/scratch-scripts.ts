/** What Hallvi runs on a server to fill a stack from another's backup, to rehearse a release, and to remove such stacks. */
import { type BackupSettings, isBucket } from '../../../contract/backups.ts';
import type { HostAddress } from '../../../contract/owner.ts';
import { privateSite } from '../../../contract/sites.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import remove from '../../../remote/previews/remove.sh';
import size from '../../../remote/previews/size.sh';
import exportBackup from '../../../remote/scratch/export-backup.sh';
import program from '../../../remote/scratch/program/main.sh';
import receiveBackup from '../../../remote/scratch/receive-backup.sh';
import rehearse from '../../../remote/scratch/rehearse.sh';
import { proxyImage } from '../names.ts';
import { publishingScript, type SiteChange } from '../proxy/edge.ts';
import { toolsParameters } from '../tools-image.ts';
import { readingParameters, repositoryOf } from './scripts.ts';

/** Another stack's backup. */
export interface BorrowedBackup {
  host: HostAddress;
  stack: string;
  settings: BackupSettings;
  /** Its id, or `latest`. */
  backup: string;
  /** It is on another server than the stack that gets it. */
  travels?: boolean;
  /** With `image`, it runs in that and not in the image of the release that gets the data. */
  scrub?: { command: string; service?: string; image?: string };
}

export interface ScratchScripts {
  program: string;
  /** For a backup that travels. */
  exportBackup?: string;
  receiveBackup?: string;
}

/** What remote/scratch/launch.sh needs. */
export function sourceParameters({ stack, settings }: BorrowedBackup): Record<string, string> {
  const folder = isBucket(settings.destination) ? '' : repositoryOf(settings, stack);
  return { source_stack: stack, destination_folder: folder, ...toolsParameters };
}

export function scratchScripts(stack: string, start: string, from: BorrowedBackup, migrate = ''): ScratchScripts {
  const { backup, scrub, settings, travels } = from;
  const reading = readingParameters(settings, from.stack);
  const scrubbing = {
    scrub: scrub?.command ?? '',
    scrub_service: scrub?.service ?? '',
    scrub_image: scrub?.image ?? '',
  };
  return {
    program: withParameters(program, {
      stack,
      deployment: start,
      source_stack: from.stack,
      backup,
      ...reading,
      ...scrubbing,
      migrate,
    }),
    ...(travels && {
      exportBackup: withParameters(exportBackup, { ...sourceParameters(from), backup, repository: reading.repository }),
      receiveBackup: withParameters(receiveBackup, { stack, start }),
    }),
  };
}

export function rehearsalScript(
  stack: string,
  start: string,
  from: BorrowedBackup,
  { backsUp, reusesImages }: { backsUp: boolean; reusesImages: boolean },
): string {
  const parameters = { stack, start, backs_up: backsUp, reuses_images: reusesImages, proxy_image: proxyImage };
  return withParameters(rehearse, { ...parameters, ...sourceParameters(from) });
}

/** Only ever for a stack that is unprivileged and isolated. */
export function removeStackScript(stack: string, settings: SiteChange['settings']): string {
  const unpublish = publishingScript({ stack, site: privateSite, settings });
  return withParameters(remove, { stack, unpublish, proxy_image: proxyImage });
}

export const sizeScript = (stack: string): string => withParameters(size, { stack, proxy_image: proxyImage });

/** Takes what `sizeScript` printed. */
export function parseSize(printed: string): number {
  const [kilobytes = 0, ...written] = printed.split('\n').map((line) => Number(line) || 0);
  return written.reduce((sum, bytes) => sum + bytes, kilobytes * 1_024);
}
