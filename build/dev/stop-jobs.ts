import { closeSync, globSync, openSync, writeSync } from 'node:fs';
import { join } from 'node:path';

/** Jobs outlive their controller on purpose, so whoever throws a home folder away has to end them. */
export function stopJobs(home: string): void {
  for (const control of globSync(join(home, '.hallvi/jobs/*/control'))) {
    try {
      const fifo = openSync(control, 'r+');
      writeSync(fifo, 'stop\n');
      closeSync(fifo);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error;
    }
  }
}
