import type { ComponentType } from 'react';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { DomainsScreen } from '../access/DomainsScreen.tsx';
import { AlertsScreen } from '../alerts/AlertsScreen.tsx';
import { BackupsScreen } from '../backups/BackupsScreen.tsx';
import { ConversationScreen } from '../conversation/ConversationScreen.tsx';
import { DeploymentsScreen } from '../deployments/DeploymentsScreen.tsx';
import { HandoffsScreen } from '../handoffs/HandoffsScreen.tsx';
import { HistoryScreen } from '../history/HistoryScreen.tsx';
import { LogsScreen } from '../logs/LogsScreen.tsx';
import { OverviewScreen } from '../overview/OverviewScreen.tsx';
import { isPreview } from '../projects/members.ts';
import { SchedulesScreen } from '../schedules/SchedulesScreen.tsx';
import { VariablesScreen } from '../secrets/VariablesScreen.tsx';
import { ServerScreen } from '../server/ServerScreen.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { TerminalScreen } from '../terminal/TerminalScreen.tsx';
import { TrafficScreen } from '../traffic/TrafficScreen.tsx';
import { GeneralScreen } from './GeneralScreen.tsx';

export interface View {
  /** Follows /applications/<id>. */
  path: string;
  /** Needed where its place has several. */
  title?: string;
  /** Other words by which the command palette finds it. */
  keywords?: string;
  /** A preview is refused what this view is for. */
  notInPreviews?: boolean;
  screen: ComponentType<ApplicationProps>;
}

/** A tab. It opens at its first view. */
export interface Place {
  title: string;
  views: View[];
  /** Its views are listed at the side, and not beside the tabs. */
  hasSideList?: boolean;
}

/** Each answers one question. Seven is the most that an application has: a new screen joins one of them. */
const places: Place[] = [
  { title: 'Conversation', views: [{ path: '', keywords: 'chat Pi approvals', screen: ConversationScreen }] },
  {
    title: 'Overview',
    views: [
      {
        path: '/overview',
        title: 'Health',
        keywords: 'services containers replicas checks incidents records uptime',
        screen: OverviewScreen,
      },
      { path: '/traffic', title: 'Traffic', keywords: 'requests visitors errors', screen: TrafficScreen },
    ],
  },
  {
    title: 'Deployments',
    views: [{ path: '/deployments', keywords: 'releases recipe branch images rollback', screen: DeploymentsScreen }],
  },
  {
    title: 'Logs',
    views: [
      { path: '/logs', title: 'Output', screen: LogsScreen },
      { path: '/terminal', title: 'Terminal', keywords: 'shell console ssh', screen: TerminalScreen },
    ],
  },
  {
    title: 'Backups',
    views: [{ path: '/backups', keywords: 'restore drills', notInPreviews: true, screen: BackupsScreen }],
  },
  {
    title: 'History',
    views: [
      { path: '/history', title: 'Events', keywords: 'activity calls ledger audit', screen: HistoryScreen },
      { path: '/handoffs', title: 'Handoffs', keywords: 'defects', notInPreviews: true, screen: HandoffsScreen },
    ],
  },
  {
    title: 'Settings',
    hasSideList: true,
    views: [
      {
        path: '/settings/general',
        title: 'General',
        keywords: 'rename address repository permissions mode remove delete',
        screen: GeneralScreen,
      },
      { path: '/settings/variables', title: 'Variables', keywords: 'secrets env tokens', screen: VariablesScreen },
      {
        path: '/settings/domains',
        title: 'Domains',
        keywords: 'access HTTPS DNS publish ports',
        notInPreviews: true,
        screen: DomainsScreen,
      },
      {
        path: '/settings/server',
        title: 'Server',
        keywords: 'cluster costs rent recover Docker',
        notInPreviews: true,
        screen: ServerScreen,
      },
      {
        path: '/settings/schedules',
        title: 'Schedules',
        keywords: 'cron jobs',
        notInPreviews: true,
        screen: SchedulesScreen,
      },
      {
        path: '/settings/alerts',
        title: 'Alerts',
        keywords: 'checks heartbeat watch',
        notInPreviews: true,
        screen: AlertsScreen,
      },
    ],
  },
];

export function placesOf(application: OwnerApplication): Place[] {
  if (!isPreview(application)) return places;
  return places
    .map((place) => ({ ...place, views: place.views.filter(({ notInPreviews }) => !notInPreviews) }))
    .filter(({ views }) => views.length > 0);
}

/** Addresses that people have kept, and where each leads. */
export const redirects = new Map([
  ['/services', '/overview'],
  ['/activity', '/history?show=calls'],
  ['/settings', '/settings/general'],
  ['/secrets', '/settings/variables'],
  ['/access', '/settings/domains'],
  ['/server', '/settings/server'],
  ['/schedules', '/settings/schedules'],
]);
