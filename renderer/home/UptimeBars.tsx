import type { ReactNode } from 'react';
import type { Uptime } from '../../controller/contract/watching.ts';
import { clockTime } from '../components/Moment.tsx';
import { uptimeText } from '../overview/uptime-text.ts';

/** A bar for each step of the last day: green if every check passed, red if any failed, and a gap if there was none. */
export function UptimeBars({ uptime, applicationId }: { uptime: Uptime; applicationId: string }): ReactNode {
  const day = uptime.applications[applicationId];
  if (!day) return null;
  const { steps, mean } = day;
  const startOf = (step: number) => new Date(Date.parse(uptime.from) + step * uptime.stepSeconds * 1_000).toISOString();
  // The last step may have begun since the last check.
  const hasGaps = steps.slice(0, -1).includes(null);
  return (
    <div className="uptime">
      <div className="uptime-bars" aria-hidden>
        {steps.map((value, step) => (
          <span
            key={startOf(step)}
            className={value === null ? 'gap' : value === 100 ? 'up' : 'down'}
            title={`${clockTime(startOf(step))}: ${value === null ? 'not observed' : `${uptimeText(value)} up`}`}
          />
        ))}
      </div>
      <p className="soft small">
        {uptimeText(mean)} up {hasGaps ? 'when checked' : 'in 24 h'}
      </p>
    </div>
  );
}
