import type { JobWatch } from './job.ts';

/** A watch that passes everything on to this one, and a way to read what the job has printed so far. */
export function keepingOutput(outer: JobWatch): { watch: JobWatch; output(): { text: string; cut: boolean } } {
  let latest = () => ({ text: '', cut: false });
  const watch: JobWatch = {
    ...outer,
    onOutput(read) {
      latest = read;
      outer.onOutput(read);
    },
  };
  return { watch, output: () => latest() };
}
