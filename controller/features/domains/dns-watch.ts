/** Answers the cards that ask the owner to add a DNS record, when DNS shows it. */
import { type DnsRecord, describeRecords } from '../../contract/domains.ts';
import { Refusal } from '../../contract/refusal.ts';
import { answerCards } from '../../operator/cards.ts';
import type { Services } from '../../operator/command.ts';
import type { Operator } from '../../operator/operator.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { listApplications } from '../../store/applications.ts';
import { openCards } from '../../store/cards.ts';
import { domainSettings } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { isInPlace } from './dns-records.ts';

const questionsOf = (store: Store, applicationId: string) =>
  openCards(store, applicationId).flatMap(({ question }) => (question.kind === 'dns-record' ? [question] : []));

/** Looks once for each record that an application waits for, and returns what DNS shows instead. */
export async function checkForRecords(
  { store }: Services,
  operator: Operator,
  applicationId: string,
  signal: AbortSignal,
): Promise<DnsRecord[]> {
  const instead: DnsRecord[] = [];
  for (const question of questionsOf(store, applicationId)) {
    const { record } = question;
    const { records } = await lookUp(record.name, domainSettings(store).resolvers, signal);
    signal.throwIfAborted();
    const answer = `DNS now shows ${describeRecords([record])} for ${record.name}.`;
    if (isInPlace(record, records)) store.write(() => answerCards(store, operator, applicationId, question, answer));
    else instead.push(...records);
  }
  return instead;
}

/** No timer runs while no such card is open. Returns the way to stop. */
export function watchDns(services: Services, operator: Operator): () => void {
  const { store } = services;
  const quit = new AbortController();
  const timers = new Map<string, NodeJS.Timeout>();

  function watch(applicationId: string, pauseMs = 2_000): void {
    if (quit.signal.aborted || timers.has(applicationId) || questionsOf(store, applicationId).length === 0) return;
    const check = async () => {
      await checkForRecords(services, operator, applicationId, quit.signal).catch((error) => {
        // No network, or an interrupted conversation: the next check tries again.
        if (!(error instanceof Refusal || quit.signal.aborted)) services.log('Watching DNS failed', error);
      });
      timers.delete(applicationId);
      watch(applicationId, Math.min(pauseMs * 1.5, 30_000));
    };
    timers.set(applicationId, setTimeout(check, pauseMs));
  }

  for (const { id } of listApplications(store)) watch(id);
  const unsubscribe = store.subscribe((change) => change.topic === 'conversation' && watch(change.applicationId));
  return () => {
    quit.abort();
    unsubscribe();
    for (const timer of timers.values()) clearTimeout(timer);
  };
}
