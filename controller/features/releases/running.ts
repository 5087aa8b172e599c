/** The running release, as of when its server was last inspected. */

import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { counted } from '../../contract/text.ts';
import type { Release } from '../../runtime/compose/release.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { placesOf } from '../cluster/places.ts';
import {
  findDeployment,
  findRelease,
  findStack,
  lastLiveDeployment,
  type ObservedStack,
  type StoredDeployment,
} from './queries.ts';

/** A server stays the same one when its address changes, and is another once it has been rebuilt. */
export function serverOf(host: HostAddress): string {
  return host.kind === 'local' ? 'local' : `${host.user} ${host.hostKeyFingerprint}`;
}

/** Nothing, if the application has moved to a server that has not been inspected. */
export function lastObserved(store: Store, application: Application): ObservedStack | undefined {
  const { id, host } = application;
  const observed = findStack(store, id)?.seen;
  if (!observed || !host || observed.server !== serverOf(host)) return undefined;
  const replicas = observed.services.flatMap(({ instances = [] }) => instances);
  const places = replicas.length > 0 ? placesOf(store, application) : [];
  for (const replica of replicas)
    replica.server = places?.find(({ node }) => node === replica.node)?.name ?? replica.node;
  return observed;
}

export function runningDeployment(store: Store, application: Application): StoredDeployment | undefined {
  const currentId = lastObserved(store, application)?.currentId;
  return currentId ? findDeployment(store, application.id, currentId) : undefined;
}

/** For a command that has nothing to work on unless a release runs. */
export function requireRunning(
  store: Store,
  application: Application,
): { host: HostAddress; stack: string; release: Release; observed: ObservedStack } {
  const { id, host } = application;
  const stack = findStack(store, id)?.name;
  const observed = lastObserved(store, application);
  const release = runningDeployment(store, application)?.release;
  if (!host || !stack || !observed || !release)
    throw new Refusal(409, 'No release of this application is running on its server. Send /deploy first.');
  return { host, stack, release, observed };
}

/** The running release, or the last that was live if the application is down or has moved to another server. */
export function lastLiveRelease(store: Store, application: Application): Release | undefined {
  return (runningDeployment(store, application) ?? lastLiveDeployment(store, application.id))?.release;
}

/** The releases that a rollback can start. The first is the one that the running release replaced, if that is kept. */
export function rollbackChoices(
  store: Store,
  application: Application,
): { all: Release[]; usual: Release | undefined } {
  const running = runningDeployment(store, application)?.release.number ?? 0;
  const all = (lastObserved(store, application)?.kept ?? [])
    .filter((number) => number !== running)
    .toSorted((a, b) => b - a)
    .flatMap((number) => findRelease(store, application.id, number)?.release ?? []);
  const replaced = findRelease(store, application.id, running)?.replaces;
  return { all, usual: all.find(({ number }) => number === replaced) ?? all.find(({ number }) => number < running) };
}

/** `wanted` is a release's number, or the start of its commit id. */
export function releaseToRollBackTo(store: Store, application: Application, wanted: string | undefined): Release {
  const { all, usual } = rollbackChoices(store, application);
  const sought = wanted?.toLowerCase().replace(/^(release\s*|#)/, '');
  const matches = ({ number, commit }: Release) =>
    String(number) === sought || (sought !== undefined && sought.length >= 7 && commit.startsWith(sought));
  const release = sought === undefined ? usual : all.find(matches);
  if (release) return release;

  const running = runningDeployment(store, application)?.release;
  if (running && matches(running))
    throw new Refusal(409, `Release ${running.number} is the one that is running. /restart starts it afresh.`);
  const problem = wanted
    ? `The server keeps no good release "${wanted}".`
    : 'The server keeps no earlier good release.';
  const choices = all.length > 0 ? ` It keeps ${all.map(describeRelease).join(', ')}.` : '';
  throw new Refusal(409, `${problem}${choices} /deploy with a commit id builds any commit again.`);
}

export function describeRelease({ number, commit }: Release): string {
  return `release ${number} (${commit.slice(0, 7)})`;
}

/** Such as "2 processes · 1 service", counting what was running when the server was last observed. */
export function stackSummary(store: Store, application: Application): string {
  const running = (lastObserved(store, application)?.services ?? []).filter(({ state }) => state === 'running');
  const backing = running.filter(({ role }) => role === 'backing').length;
  const processes = running.length - backing;
  return [processes && counted(processes, 'process', 'processes'), backing && counted(backing, 'service')]
    .filter(Boolean)
    .join(' · ');
}

export function hostOf({ host }: Application): HostAddress {
  if (!host) throw new Refusal(409, 'This application has no server yet. The owner chooses where it runs in Hallvi.');
  return host;
}
