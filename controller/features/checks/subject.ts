import type { DomainSettings } from '../../contract/domains.ts';
import type { Downtime } from '../../contract/downtime.ts';
import type { Services } from '../../operator/command.ts';
import { findCommand } from '../../operator/command.ts';
import type { Application } from '../../store/applications.ts';
import { listDowntimes } from '../../store/downtimes.ts';
import { findUnfinishedExecution } from '../../store/executions.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { siteOf } from '../domains/queries.ts';
import { linkUrl } from '../releases/links/addresses.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';

/** What there is to check of one application. */
export interface Subject {
  application: Application;
  /** The name of its Compose stack, while a release runs on its server. */
  stack: string | null;
  /** The deployment that has the traffic, or `changing` while Hallvi is replacing what runs. */
  deployment: string | null;
  page: Page | null;
  /** Its domains ask for one, so a visit does not reach the application. */
  hasPassword: boolean;
  /** Why it does not serve, if that is on purpose. Nothing is an outage then. */
  downtime: Downtime | undefined;
  /** A round holds only while this stays the same. */
  downtimeKey: string;
}

export interface Page extends Pick<DomainSettings, 'resolvers' | 'rootCertificates'> {
  url: string;
  /** The recipe names it as the health path, so it must not answer 4xx either. */
  isHealthPath: boolean;
  /** It leads over SSH, so it answers only while the server does. */
  isPrivateLink: boolean;
  /** It is at one of the application's domains. */
  isPublished: boolean;
}

/** A call that a crash left unfinished must not excuse failures for ever. */
const longestSilenceMs = 30 * 60_000;

export type SubjectServices = Pick<Services, 'store' | 'commands'>;

export function subjectOf(services: SubjectServices, application: Application): Subject {
  const { store } = services;
  const running = runningDeployment(store, application);
  const stack = running && findStack(store, application.id);
  const { domains, user } = siteOf(store, application);
  const downtimes = listDowntimes(store, application.id);
  const subject = {
    application,
    downtime: downtimes[0],
    downtimeKey: downtimeKey(downtimes),
    hasPassword: Boolean(user && domains.length > 0 && running && running.release.recipe.http !== false),
    stack: stack?.name ?? null,
    deployment: isChanging(services, application) ? 'changing' : (running?.id ?? null),
  };
  const link = stack && running.release.recipe.http !== false ? linkUrl(stack.linkPort) : null;
  const address = application.address ?? link;
  if (!address) return { ...subject, page: null };

  const { origin, hostname, pathname } = new URL(address);
  const isPublished = domains.some(({ name }) => name === hostname);
  // Behind a password the proxy answers by itself, so the endpoints check asks the application.
  const healthPath =
    pathname === '/' && ((isPublished && !user) || origin === link) && running?.release.recipe.healthPath;
  const { resolvers, rootCertificates } = domainSettings(store);
  const page: Page = {
    url: healthPath ? origin + healthPath : address,
    isHealthPath: Boolean(healthPath),
    isPrivateLink: origin === link && application.host?.kind === 'ssh',
    isPublished,
    // An address that the owner typed may be one that only this computer can resolve.
    resolvers: isPublished ? resolvers : [],
    rootCertificates,
  };
  return { ...subject, page };
}

export const downtimeKey = (downtimes: Downtime[]): string => downtimes.map(({ kind }) => kind).join(' ');

export const isStopped = ({ downtime }: Subject): boolean => downtime !== undefined && downtime.kind !== 'maintenance';

/**
 * This computer is not watched for its own sake, so an application that merely names it costs nothing. A preview that
 * fails is no incident, so it is checked only when someone asks.
 */
export function isWatched(store: Store, application: Application): boolean {
  const { parentId, address, host } = application;
  return !parentId && Boolean(address || host?.kind === 'ssh' || runningDeployment(store, application));
}

/** Findings hold for one address and one server. */
export function whatIsChecked({ address, host }: Application): string {
  return JSON.stringify([address, host && serverOf(host)]);
}

export function isChanging(services: SubjectServices, { id, mainChatId }: Application): boolean {
  const call = findUnfinishedExecution(services.store, { applicationId: id, chatId: mainChatId });
  if (!call?.startedAt || !findCommand(services, call.tool)?.disrupts) return false;
  return Date.now() - Date.parse(call.outputAt ?? call.startedAt) < longestSilenceMs;
}
