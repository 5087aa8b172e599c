/** A server's disk, memory and load: the program that prints each, and the reading of what it printed. */
import type { ServerUsage, Space } from '../contract/servers.ts';
import diskProgram from '../remote/server/disk.sh';
import { withParameters } from './parameters.ts';

export { default as loadScript } from '../remote/server/load.sh';
export { default as memoryScript } from '../remote/server/memory.sh';

export const diskScript = (seconds: number): string => withParameters(diskProgram, { seconds });

const gigabyte = 2 ** 30;
const statuses = ['passed', 'warning', 'failed'];

/** The disk that is in the most trouble, or else the fullest. Null if one cannot be read, and the rest are well. */
export function readDisk(printed = ''): Space | null {
  // As df does, this leaves out the blocks that only root may use.
  const disks = [...printed.matchAll(/ (\d+) +(-?\d+) +\d+% /g)].map(([, used, available]): Space => {
    const [usedBytes, freeBytes] = [Number(used) * 1_024, Math.max(Number(available), 0) * 1_024];
    const percentUsed = (100 * usedBytes) / (usedBytes + freeBytes || 1);
    if (percentUsed >= 95 && freeBytes < gigabyte / 2) return { percentUsed, freeBytes, status: 'failed' };
    // A tenth of a large disk is still plenty.
    return { percentUsed, freeBytes, status: percentUsed >= 90 && freeBytes < 5 * gigabyte ? 'warning' : 'passed' };
  });
  const trouble = ({ status }: Space) => statuses.indexOf(status);
  const [worst = null] = disks.toSorted((a, b) => trouble(b) - trouble(a) || b.percentUsed - a.percentUsed);
  return worst?.status === 'passed' && printed.includes('Permission denied') ? null : worst;
}

/** Whether the disk's program had to guess which disk is Docker's. */
export const guessedDockersDisk = (printed = ''): boolean => printed.includes('Docker does not say');

/** Null on a system without /proc, such as macOS. */
export function readMemory(printed = ''): Space | null {
  const bytes = (name: string) => Number(new RegExp(`^${name}: (\\d+)`, 'm').exec(printed)?.[1]) * 1_024;
  const freeBytes = bytes('MemAvailable');
  const percentUsed = 100 - (100 * freeBytes) / bytes('MemTotal');
  if (!Number.isFinite(percentUsed)) return null;
  return { percentUsed, freeBytes, status: percentUsed >= 95 ? 'warning' : 'passed' };
}

export function readLoad(printed = ''): ServerUsage['load'] {
  const [, cores, average] = /^(\d+)\n\{? ?[\d.]+ ([\d.]+)/.exec(printed) ?? [];
  return Number(cores) > 0 ? { cores: Number(cores), average: Number(average) } : null;
}
