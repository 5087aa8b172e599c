/** The first half of a round: visit each address and inspect each server once. It judges and stores nothing. */

import type { Hosts } from '../../hosts/hosts.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { type InspectionOptions, inspectServer, type ServerInspection } from './inspect.ts';
import { checksOf } from './list.ts';
import { asleep, excuseFor, isPrivate, resolverAnswers, watchForSleep, wayTo } from './offline.ts';
import { type Reading, readWatch } from './queries/watches.ts';
import { currentReading } from './reading.ts';
import type { SubjectServices } from './subject.ts';
import { isChanging, type Subject } from './subject.ts';
import { type Visit, visit } from './visit.ts';

export interface Observation {
  subject: Subject;
  /** When the round began, in milliseconds since 1970. */
  now: number;
  visit: Visit | undefined;
  inspection: ServerInspection | undefined;
  ways: Reading['ways'];
  /** A deployment or a restore was under way at its start or its end. */
  changing: boolean;
  /** Why a failure of this check would be this computer's own. */
  gapFor(checkId: string): string | null;
}

/** The subjects must share one server, or have none. */
export function inspectServerOf(
  { store, hosts }: { store: Store; hosts: Hosts },
  subjects: Subject[],
  options: InspectionOptions,
): Promise<ServerInspection> | undefined {
  const host = subjects[0]?.application.host;
  const parts = subjects.flatMap((each) => checksOf(store, each).flatMap((check) => check.parts?.(each, store) ?? []));
  return host ? inspectServer(hosts, host, parts, options) : undefined;
}

export async function observe(
  services: SubjectServices,
  subject: Subject,
  inspecting: Promise<ServerInspection> | undefined,
  signal: AbortSignal,
): Promise<Observation> {
  const { store } = services;
  const { application, page } = subject;
  const now = Date.now();
  const ways = { ...currentReading(readWatch(store, application.id), application)?.ways };
  const hasSlept = watchForSleep();
  async function visitPage(): Promise<Visit | undefined> {
    // A visit to the private link would be one more refused sign-in.
    if (!page || (page.isPrivateLink && (await inspecting)?.failure?.refused)) return undefined;
    return visit(page, signal);
  }
  const [visited, inspected] = await Promise.all([visitPage(), inspecting]).finally(hasSlept);
  const slept = hasSlept();
  signal.throwIfAborted();

  const contacts = [visited ?? [], inspected ?? []].flat();
  const answered = contacts.filter(({ heard }) => heard);
  for (const { name } of answered) delete ways[name];
  for (const { name, peer } of answered) {
    const from = isPrivate(peer) && (await wayTo(peer));
    if (from) ways[name] = { to: peer, from };
  }
  const { resolvers } = domainSettings(store);
  let asked: Promise<boolean> | undefined;
  const around = { contacts, ways, resolverAnswers: () => (asked ??= resolverAnswers(resolvers)) };
  const excuses: Record<string, string | null | undefined> = {
    address: visited && (await excuseFor(visited, around)),
    server: inspected && (await excuseFor(inspected, around)),
  };
  signal.throwIfAborted();

  const changing = subject.deployment === 'changing' || isChanging(services, application);
  const gapFor = (checkId: string) => (slept ? asleep : (excuses[checkId] ?? null));
  return { subject, now, visit: visited, inspection: inspected, ways, changing, gapFor };
}
