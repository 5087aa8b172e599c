import type { JobWatch } from './job.ts';
import type { Output } from './job-output.ts';

/**
 * A watch that passes everything on to this one, and a way to read what the job has printed so far. That leaves out a
 * line that is not whole: quoted in a longer text, half of a secret would not be recognised.
 */
export function keepingOutput(outer: JobWatch): { watch: JobWatch; output(): Output } {
  let latest = (): Output => ({ text: '', cut: false });
  const watch: JobWatch = {
    ...outer,
    onOutput(read) {
      latest = read;
      outer.onOutput(read);
    },
  };
  return { watch, output: () => wholeLines(latest()) };
}

function wholeLines(output: Output): Output {
  const { text, cut, unfinished } = output;
  const start = cut ? text.indexOf('\n') + 1 || text.length : 0;
  return { ...output, text: text.slice(start, unfinished ? text.lastIndexOf('\n') + 1 : undefined) };
}
