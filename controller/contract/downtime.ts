import { dateAndTime } from './time.ts';

/** An application that does not serve its visitors, on purpose. */
export interface Downtime {
  kind: 'teardown' | 'down' | 'maintenance';
  since: string;
  /** For maintenance, what the page tells visitors. For a teardown, what was kept. */
  note: string | null;
}

export const downtimeLabels: Record<Downtime['kind'], string> = {
  teardown: 'Torn down',
  down: 'Stopped',
  maintenance: 'In maintenance',
};

/** Such as "Stopped since 1 Mar 2025, 14:05 UTC". */
export const describeDowntime = ({ kind, since }: Downtime): string =>
  `${downtimeLabels[kind]} since ${dateAndTime(since)}`;

export const waysToEnd: Record<Downtime['kind'], string> = {
  teardown: 'Send /deploy to bring it back.',
  down: 'Send /up to start it.',
  maintenance: 'Send /maintenance off to let visitors in.',
};

export const maintenanceMessageCharacters = 300;
