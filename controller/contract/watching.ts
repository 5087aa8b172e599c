/** What the built-in checks find, and what the owner routes answer about them. */
import { duration } from './time.ts';

/** `unknown` says that Hallvi could not tell. It is never counted as well, nor as down. */
export type CheckStatus = 'passed' | 'warning' | 'failed' | 'unknown';

export interface Finding {
  /** The check's id. */
  check: string;
  name: string;
  status: CheckStatus;
  /** What was observed, as a sentence without its full stop. It can stand alone, as a condition or a notification. */
  found: string;
  /** What a server or the system said, for the owner and Pi. */
  detail?: string;
  nextStep?: string;
  /** A warning that becomes an incident if it lasts, as a failure does. */
  notifies?: true;
  /** The application may be running empty, so no incident has ended, whatever answers. */
  awaitsData?: true;
}

export const raisesIncident = ({ status, notifies }: Finding): boolean => status === 'failed' || notifies === true;

export interface Incident {
  id: string;
  applicationId: string;
  /** `outage`, or the id of a check that can fail while the application goes on serving. One of a kind is open at most. */
  kind: string;
  title: string;
  nextStep: string | null;
  /** The checks that have failed during it. */
  checks: string[];
  /** All that was found when it was confirmed, or when another check last joined it. */
  evidence: Finding[];
  /** The first of the failures that confirmed it. */
  startedAt: string;
  confirmedAt: string;
  endedAt: string | null;
  /**
   * `unwatched` when what failed is no longer checked, as after its address was changed. `superseded` when it no longer
   * matters, as a failed deployment after the next. Nobody is told of that.
   */
  ending: 'recovered' | 'unwatched' | 'superseded' | null;
  /** Who opened it, and so who closes it: Hallvi's checks, the server's resident, or a deployment. */
  raisedBy: 'checks' | 'server' | 'deployment';
  investigatedAt: string | null;
}

/** It tells of something that happened, such as a failed deployment, and says nothing of how the application is now. */
export const isNotice = ({ raisedBy, kind, evidence }: Incident): boolean =>
  raisedBy !== 'checks' && ['deployment', 'guard'].includes(kind) && evidence[0]?.status === 'warning';

/** A failure that needs the owner: an open incident, a failing check, a failed release or a failed record. */
export interface Trouble {
  /** As an incident's. An application has one of a kind at most. */
  kind: string;
  tone: 'bad' | 'warning';
  title: string;
  nextStep: string | null;
  since: string | null;
  screen: 'overview' | 'deployments' | 'backups';
}

export interface WatchSettings {
  checkIntervalSeconds: number;
  /** Hands each incident to Pi without waiting for the owner. */
  investigateIncidents: boolean;
}

/** The spans that charts show, with the seconds in a span and in one of its steps. */
export const chartSpans = {
  '1h': [3_600, 60],
  '24h': [86_400, 900],
  '7d': [7 * 86_400, 7_200],
  '30d': [30 * 86_400, 28_800],
} as const;
export type ChartSpan = keyof typeof chartSpans;

/** `up` is 100 or 0, `latency` is in milliseconds, and the rest are percentages of the server's. */
export const measureNames = ['up', 'latency', 'cpu', 'memory', 'disk'] as const;
export type MeasureName = (typeof measureNames)[number];
export type Measures = Partial<Record<MeasureName, number>>;

export interface History {
  from: string;
  stepSeconds: number;
  /** The mean of each step, or null where nothing was observed, and of the whole span. */
  measures: Record<MeasureName, { steps: (number | null)[]; mean: number | null }>;
  releases: { at: string; label: string }[];
}

export const uptimeSteps = 48;

/** The last day. A step is a percentage, or null where nothing was observed. An application with none is left out. */
export interface Uptime {
  from: string;
  stepSeconds: number;
  applications: Record<string, { steps: (number | null)[]; mean: number }>;
}

export interface Health extends WatchSettings {
  /** False while there is nothing to check. */
  watched: boolean;
  checkedAt: string | null;
  /** The findings are too old to say how the application is now. */
  stale: boolean;
  findings: Finding[];
  /** Open ones first, then newest first. */
  incidents: Incident[];
  history: History;
}

export const webhookFormats = {
  ntfy: 'ntfy',
  slack: 'Slack',
  discord: 'Discord',
  telegram: 'Telegram',
  json: 'Plain JSON',
} as const;
export type WebhookFormat = keyof typeof webhookFormats;

/** Its address is a secret, which is in the vault. */
export interface Webhook {
  format: WebhookFormat;
  host: string;
  connectedAt: string;
  /** Why the last message was not delivered, if it was not. */
  problem: string | null;
}

/** What an application has in place of the webhook in Settings. The addresses are in the vault. */
export interface Alerts extends Webhook {
  heartbeatHost: string | null;
}

/** What is watched while this computer is off. */
export interface ServerWatch {
  /** The owner has turned it on. */
  wanted: boolean;
  /** What the server was last seen to have. */
  installed: { format: WebhookFormat; host: string; heartbeatHost: string | null; seconds: number } | null;
  /** The server's own last round of checks. */
  checkedAt: string | null;
  /** What keeps an alert from arriving, or the server from watching. */
  problem: string | null;
  alerts: Alerts | null;
  /** The one in Settings. */
  webhook: Webhook | null;
  /** Only a release that Hallvi runs can be watched from its server. */
  isPossible: boolean;
}

/** What a notification and the webhook say of an incident's start, and of its end. */
export function incidentNotification(
  name: string,
  incident: Incident,
  moment: 'start' | 'end',
): { title: string; text: string } {
  const { kind, title, evidence, startedAt, endedAt, ending } = incident;
  const serves = evidence.some(({ check, status }) => check === 'address' && status === 'passed');
  if (moment === 'start')
    return { title: `${name} is ${kind === 'outage' && !serves ? 'down' : 'in trouble'}`, text: title };
  const lasted = duration(Date.parse(endedAt ?? startedAt) - Date.parse(startedAt));
  return ending === 'recovered'
    ? { title: `${name} has recovered`, text: `It is over, after ${lasted}. The alert was “${title}”` }
    : { title: `${name} is no longer checked for this`, text: `The alert was “${title}”` };
}
