/** What is typed into a terminal to run one command, and how its result is found in the output. */

import { asOneLine } from '../../hosts/one-line.ts';
import { quote } from '../../hosts/quote.ts';
import job from '../../remote/hapi/job.sh';

export interface JobScript {
  /** Typed first. It replaces the owner's shell with one that waits for `line`. */
  setUp: string;
  ready: RegExp;
  /** Its one group is the exit code. */
  end: RegExp;
  /** The command's own output, out of the terminal's. */
  outputIn(text: string, startWasDropped: boolean): string;
}

/**
 * The owner's shell sees only a short line with no backslash, which fish and zsh read as sh does. The command arrives
 * later, as data: no line editor completes its tabs, no history keeps it, and half of it never runs.
 */
export function jobScript(nonce: string): JobScript {
  const marker = (name: string) => `__HAPI_${name}_${nonce}__`;
  return {
    setUp: ` exec /bin/sh -c ${quote(asOneLine(job, { nonce }))}\n`,
    ready: new RegExp(`\n${marker('READY')}\r*\n`),
    end: new RegExp(`\n${marker('END')}:(\\d+)\r*\n`),
    outputIn(text, startWasDropped) {
      const lines = text.replaceAll('\r\n', '\n');
      const [begin, end] = [`${marker('BEGIN')}\n`, `\n${marker('END')}`];
      const [from, to] = [lines.indexOf(begin), lines.lastIndexOf(end)];
      if (from < 0 && !startWasDropped) return '';
      return lines.slice(from < 0 ? 0 : from + begin.length, to < 0 ? undefined : to);
    },
  };
}

/** The command as one line of printable ASCII, for `printf %b`. A `cd` that fails stops all of it. */
export function jobLine(command: string, cwd?: string): string {
  const script = cwd === undefined ? command : `cd ${quote(cwd)} || exit; ${command}`;
  const bytes = Buffer.from(script).toString('latin1');
  return `${bytes.replace(/[^ -~]|\\/g, (byte) => `\\0${byte.charCodeAt(0).toString(8).padStart(3, '0')}`)}\n`;
}
