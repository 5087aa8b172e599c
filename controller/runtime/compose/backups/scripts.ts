/** What Hallvi runs on a server for backups. The work is done by the program that these install and start. */
import { createHash } from 'node:crypto';
import type { BackupSettings } from '../../../contract/backups.ts';
import { isBucket } from '../../../contract/backups.ts';
import { limits } from '../../../contract/limits.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import { quote } from '../../../hosts/quote.ts';
import createContainers from '../../../remote/backups/create-containers.sh';
import forgetVolumes from '../../../remote/backups/forget-volumes.sh';
import inspect from '../../../remote/backups/inspect.sh';
import install from '../../../remote/backups/install.sh';
import program from '../../../remote/backups/program/main.sh';
import remove from '../../../remote/backups/remove.sh';
import storeKeys from '../../../remote/backups/store-keys.sh';
import { stackPath } from '../names.ts';
import { withResident } from '../resident/scripts.ts';
import { toolsImage } from '../tools-image.ts';
import { engineSigns, systemPaths, undumpableImages } from './data-mounts.ts';

/** Numbers the installed program's arguments and state files. One that names no format is 1. */
export const programFormat = 2;

/** Each application has a repository of its own, so several can share a bucket or a folder. */
export function repositoryOf({ destination }: BackupSettings, stack: string): string {
  return `${isBucket(destination) ? 's3:' : ''}${destination}/${stack}`;
}

export const keysScript = (stack: string, planId: string): string =>
  withParameters(storeKeys, { stack, plan_id: planId });

/** What any program needs to read a stack's backups, and to start containers on one. */
export function readingParameters(settings: BackupSettings, stack: string) {
  return {
    repository: repositoryOf(settings, stack),
    image: toolsImage,
    boots: settings.bootInDrills,
    excluded: JSON.stringify(settings.exclude),
    stop: JSON.stringify(settings.stop),
    dumps: JSON.stringify(settings.dump),
    system_paths: systemPaths.source,
    engine_signs: JSON.stringify(engineSigns),
    bucket_seconds: limits.bucketSeconds,
  };
}

export function installScript(
  stack: string,
  { id, server, settings }: { id: string; server: string; settings: BackupSettings },
  forRestore: boolean,
): string {
  const { everyHours, atHour, drillEveryDays, keepDaily, keepWeekly, keepMonthly } = settings;
  const installed = withParameters(program, {
    program_format: programFormat,
    stack,
    server: `server-${createHash('sha256').update(server).digest('hex').slice(0, 10)}`,
    ...readingParameters(settings, stack),
    destination_folder: isBucket(settings.destination) ? '' : repositoryOf(settings, stack),
    every: everyHours * 3_600,
    offset: atHour * 3_600,
    drill_every: drillEveryDays * 86_400,
    retention: `--keep-daily ${keepDaily} --keep-weekly ${keepWeekly} --keep-monthly ${keepMonthly}`,
    undumpable_images: undumpableImages,
    listed_backups: limits.listedBackups,
    safety_days: limits.safetyBackupDays,
    run_seconds: limits.longestTimeoutSeconds,
  });
  const parameters = { stack, plan_id: id, program_format: programFormat, for_restore: forRestore };
  // A here-document and not one more parameter, so that the owner reads the program without a layer of quotes.
  const printProgram = `print_program() {\ncat <<'END_OF_PROGRAM'\n${installed}\nEND_OF_PROGRAM\n}`;
  return withParameters(withResident(`${printProgram}\n${install}`), parameters);
}

export const runScript = (stack: string, words: string): string =>
  `sh "$HOME"/${quote(`${stackPath(stack)}/backups/run`)} ${words}`;

export const createContainersScript = (stack: string, services: string[]): string =>
  withParameters(createContainers, { stack, missing: services.join(' ') });

export const removalScript = (stack: string): string => withParameters(remove, { stack });

export const forgetVolumesScript = (stack: string): string => withParameters(forgetVolumes, { stack });

export const inspectBackupsScript = (stack: string, seconds: number): string =>
  withParameters(inspect, { stack, seconds });
