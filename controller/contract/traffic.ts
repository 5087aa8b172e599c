/** What the traffic route answers. docs/logs-and-traffic.md#traffic defines its figures. */

export const trafficRanges = ['24h', '7d', '30d'] as const;
export type TrafficRange = (typeof trafficRanges)[number];

export interface TrafficFigures {
  requests: number;
  views: number;
  /** Nothing tells one person from another, so these are arrivals: views that followed no link within the site. */
  visitors: number;
  errors: number;
  errorVisitors: number;
  bots: number;
  p95Ms: number | null;
  /** The true figure is past the end of the scale. */
  p95AtLeast: boolean;
}

export interface TrafficTotals extends TrafficFigures {
  /** Whether `visitors` is today's, or the mean of a day. */
  visitorsPer: 'today' | 'day';
}

export interface TrafficItem {
  key: string;
  count: number;
  visitors: number;
}

export interface TrafficGap {
  from: string;
  to: string;
  why: string;
}

export interface TrafficCollection {
  enabledAt: string | null;
  disabledAt: null;
  state: 'off' | 'no-log' | 'catching-up' | 'live' | 'lost';
  detail: string | null;
  lastLineAt: string | null;
  storedFrom: string | null;
}

/** The agent interface has these lists. They need addresses, query strings or a script in the page, so they are empty. */
type Uncollected = Record<'sources' | 'campaigns' | 'countries' | 'devices' | 'browsers' | 'systems' | 'goals', []>;

export interface TrafficHistory extends Uncollected {
  range: TrafficRange;
  timeZone: string;
  collection: TrafficCollection;
  /** `covered` is the share of the step, up to now, for which the log was read. */
  series: (TrafficFigures & { at: string; covered: number })[];
  totals: TrafficTotals;
  /** The range before this one, if all of it was counted. */
  previous: TrafficTotals | null;
  pages: TrafficItem[];
  errors: TrafficItem[];
  bots: TrafficItem[];
  engagement: null;
  vitals: null;
  /** Rare entries were dropped from a list, so its counts are lower bounds. The totals are exact even so. */
  partialLists: boolean;
  /** `to` is the moment up to which the log has been read. */
  coverage: { from: string | null; to: string | null; gaps: TrafficGap[] };
}

/** Of the latest requests, those that the replicas on one server of a cluster got. */
export interface ServerTraffic {
  server: string;
  requests: number;
  errors: number;
}
