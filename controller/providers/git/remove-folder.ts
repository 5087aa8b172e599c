import { execFile } from 'node:child_process';
import { promisify } from 'node:util';

const run = promisify(execFile);

/** Node's own `rm` starts on every file at once, which for a large repository holds up everything else. */
export async function removeFolder(folder: string): Promise<void> {
  const remove = () => run('/bin/rm', ['-rf', '--', folder]);
  await remove().catch(async () => {
    // Pi's shell may have left folders that cannot be written to, as Go's module cache does.
    await run('/bin/chmod', ['-R', 'u+rwX', folder]).catch(() => {});
    await remove();
  });
}
