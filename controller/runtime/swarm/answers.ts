import type { Host } from '../../hosts/host.ts';
import { withParameters } from '../../hosts/parameters.ts';
import answers from '../../remote/swarm/answers.sh';
import { askDocker } from '../compose/ask.ts';

/** How many of each service's latest requests are counted. */
const latestRequests = 2_000;

/** How each replica in a cluster has fared with its latest requests. */
export async function readAnswers(host: Host, stack: string, signal: AbortSignal) {
  const printed = await askDocker(host, withParameters(answers, { stack, most: latestRequests }), { signal });
  return Array.from(
    printed.matchAll(/^(\S+) (\S+) (\d+) (\d+)$/gm),
    ([, service = '', node = '', requests, errors]) => ({
      service,
      node,
      requests: Number(requests),
      errors: Number(errors),
    }),
  );
}
