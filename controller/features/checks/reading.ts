/** Whether the stored round of checks still says anything about now. */
import { limits } from '../../contract/limits.ts';
import type { Application } from '../../store/applications.ts';
import type { Reading, Watch } from './queries/watches.ts';
import { whatIsChecked } from './subject.ts';

/** Nothing, once the application has another address or server. */
export function currentReading({ reading }: Watch, application: Application): Reading | null {
  return reading?.of === whatIsChecked(application) ? reading : null;
}

/** A round has been missed, even allowing for one that ran to its time limit. */
export function isStale({ reading, checkIntervalSeconds }: Watch, now = Date.now()): boolean {
  const allowedSeconds = 2 * (checkIntervalSeconds + limits.checkServerSeconds);
  return !reading || Math.abs(now - Date.parse(reading.at)) > allowedSeconds * 1_000;
}
