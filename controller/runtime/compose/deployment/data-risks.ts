/** What the server says of data that a deployment would lose, and of data that nothing keeps. */
import type { UnkeptData } from '../../../contract/releases.ts';
import type { Host } from '../../../hosts/host.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import unkeptProgram from '../../../remote/stack/unkept.sh';
import { answerSeconds, askDocker } from '../ask.ts';
import { readSteps } from './steps.ts';

export interface DataRisk {
  /** A checksum of the words, so accepting one risk accepts no other. */
  id: string;
  text: string;
  /** How to keep the data. Empty for a risk that was accepted. */
  advice: string;
}

/** The risks that stopped a deployment, from what remote/release/check-data.sh printed. None if it ended otherwise. */
export function risksThatStopped(output: string): DataRisk[] {
  const check = readSteps(output).find(({ status }) => status !== 'done');
  if (check?.name !== 'Check the data' || check.status !== 'failed' || !/^At risk /m.test(check.output)) return [];
  return [...check.output.matchAll(/^(?:At risk|Accepted) \((\d+)\): (.*)(?:\n {2}(.*))?/gm)].map(
    ([, id = '', text = '', advice = '']) => ({
      id,
      text,
      advice,
    }),
  );
}

/** Asks each server of a cluster. One that does not answer in time is passed over, since its data is out of reach anyway. */
export async function readUnkeptInReplicas(hosts: Host[], stack: string, signal: AbortSignal): Promise<UnkeptData[]> {
  const script = withParameters(unkeptProgram, { stack, seconds: answerSeconds + 5, only_replicas: true });
  const printed = await Promise.all(hosts.map((host) => askDocker(host, script, { signal }).catch(() => '')));
  signal.throwIfAborted();
  return parseUnkept(printed.join('\n'));
}

export async function readUnkeptData(host: Host, stack: string, signal: AbortSignal): Promise<UnkeptData[]> {
  const script = withParameters(unkeptProgram, { stack, seconds: answerSeconds + 5 });
  return parseUnkept(await askDocker(host, script, { signal }));
}

function parseUnkept(printed: string): UnkeptData[] {
  const lines = new Set(printed.split('\n').filter(Boolean));
  return [...lines]
    .map((line) => line.split('\t'))
    .map(([service = '', what = '', path = '']) => ({ service, what, path }));
}
