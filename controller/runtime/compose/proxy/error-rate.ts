/** How visitors' requests to the running release fare. remote/lib/error-rate.awk has the rule, which the resident shares. */
import { withParameters } from '../../../hosts/parameters.ts';
import errorRate from '../../../remote/stack/error-rate.sh';

/** `earliest` is in seconds since 1970. */
export const errorRateScript = (stack: string, earliest: number): string =>
  withParameters(errorRate, { stack, earliest });

export function parseErrorRate(printed: string): { rate: string; requests: number; failed: number } {
  const [, rate = 'none', requests = 0, failed = 0] = /^(high|raised|low) (\d+) (\d+)$/m.exec(printed) ?? [];
  return { rate, requests: Number(requests), failed: Number(failed) };
}
