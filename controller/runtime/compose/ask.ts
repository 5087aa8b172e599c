import { programSaid } from '../../contract/program-text.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Host, ScriptOptions } from '../../hosts/host.ts';

export const answerSeconds = 20;

/** Runs a script that only reads, and gives what it printed. A slow server or a failing Docker is a Refusal. */
export async function askDocker(
  host: Host,
  script: string,
  { seconds = answerSeconds, ...options }: ScriptOptions & { signal: AbortSignal; seconds?: number },
): Promise<string> {
  const timeout = AbortSignal.timeout(seconds * 1_000);
  const { exitCode, stdout, stderr } = await host
    .run(script, { ...options, signal: AbortSignal.any([options.signal, timeout]) })
    .catch((error) => {
      if (error !== timeout.reason) throw error;
      throw new Refusal(503, `The server did not answer within ${seconds} seconds.`);
    });
  if (exitCode === 0) return stdout;
  const cause = stderr.trim().split('\n').at(-1) ?? '';
  if (cause.startsWith('A newer Hallvi')) throw new Refusal(503, cause);
  const advice = 'Check that it is running there, and that this user may use it.';
  throw new Refusal(503, `Docker did not answer on the server. ${advice} ${programSaid('Docker', cause)}`.trim());
}
