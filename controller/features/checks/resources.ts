/** The server's disk, memory and processors. A system without /proc, such as macOS, shows only its disk. */

import { size } from '../../contract/text.ts';
import { diskScript, guessedDockersDisk, memoryScript, readDisk, readMemory } from '../../hosts/usage.ts';
import cpuProgram from '../../remote/server/cpu.sh';
import type { Check } from './check.ts';
import { programSeconds } from './check.ts';
import { hasOpenIncident } from './queries/incidents.ts';
import type { Subject } from './subject.ts';

const hasHost = ({ application }: Subject) => application.host !== null;

export const diskCheck: Check = {
  id: 'disk',
  name: 'Disk',
  applies: hasHost,
  parts: () => [diskScript(programSeconds)],

  judge({ store, subject, printed: [df] }) {
    const worst = readDisk(df?.text);
    // A full disk often stops Docker, and then another disk with room must not pass for a recovery.
    const mayStillBeFull =
      worst?.status !== 'failed' &&
      guessedDockersDisk(df?.text) &&
      subject.stack &&
      hasOpenIncident(store, subject.application.id, 'disk');
    if (!worst || mayStillBeFull)
      return { finding: { status: 'unknown', found: 'The disk could not be read', detail: df?.text } };
    const { percentUsed: disk, freeBytes, status } = worst;
    const found = `The disk is ${Math.round(disk)}% full, with ${size(freeBytes)} free`;
    const nextStep = status === 'passed' ? undefined : 'Ask Pi what fills it.';
    return { finding: { status, found, nextStep }, measures: { disk } };
  },
};

export const memoryCheck: Check = {
  id: 'memory',
  name: 'Memory',
  applies: hasHost,
  parts: () => [memoryScript],

  judge({ printed: [meminfo] }) {
    const space = readMemory(meminfo?.text);
    if (!space) return {};
    const { percentUsed: memory, freeBytes, status } = space;
    const found = `Memory is ${Math.round(memory)}% used, with ${size(freeBytes)} available`;
    const nextStep = status === 'passed' ? undefined : 'Ask Pi what uses it, or move to a larger server.';
    return { finding: { status, found, nextStep }, measures: { memory } };
  },
};

/** A busy processor is no fault. */
export const cpuCheck: Check<{ total: number; idle: number }> = {
  id: 'cpu',
  name: 'CPU',
  silentWithoutServer: true,
  applies: hasHost,
  parts: () => [cpuProgram],

  judge({ printed: [stat], memo: before }) {
    if (stat?.exitCode !== 0) return {};
    // The fourth and fifth are idle and waiting for a disk. Those after the eighth are counted in the first two.
    const ticks = stat.text.trim().split(/\s+/).slice(0, 8).map(Number);
    const memo = { total: ticks.reduce((sum, each) => sum + each), idle: (ticks[3] ?? 0) + (ticks[4] ?? 0) };
    if (!before || !(memo.total > before.total) || memo.idle < before.idle) return { memo };
    return {
      memo,
      measures: { cpu: Math.max(0, 100 - (100 * (memo.idle - before.idle)) / (memo.total - before.total)) },
    };
  },
};
