import { PassThrough } from 'node:stream';
import { programSaid } from '../contract/program-text.ts';
import { Refusal } from '../contract/refusal.ts';
import type { Host, ScriptResult } from './host.ts';

interface End {
  host: Host;
  script: string;
}

/** Passes what a script prints on one host to a script on another, through this computer. Neither host needs a way to the other. */
export async function pipeBetween(from: End, to: End, what: string, stop: AbortSignal): Promise<void> {
  const stream = new PassThrough({ highWaterMark: 1 << 20 });
  const over = new AbortController();
  const signal = AbortSignal.any([stop, over.signal]);
  const check =
    (verb: string) =>
    ({ exitCode, stderr }: ScriptResult) => {
      if (exitCode !== 0)
        throw new Refusal(
          409,
          `${what} could not be ${verb}. ${programSaid('The server', stderr.trim().split('\n').at(-1) ?? '')}`,
        );
    };
  const sending = from.host.run(from.script, { output: stream, signal }).then(check('read'));
  const receiving = to.host.run(to.script, { input: stream, signal }).then(check('stored'));
  try {
    // A receiver may end without reading the padding of an archive.
    await Promise.all([sending.then(() => stream.end()), receiving.then(() => stream.unpipe().resume())]);
  } finally {
    over.abort();
  }
}
