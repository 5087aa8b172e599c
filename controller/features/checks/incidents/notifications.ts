/** Tells the webhook of incidents and waiting approvals, in order, one message at a time. */
import { limits } from '../../../contract/limits.ts';
import { type Incident, incidentNotification } from '../../../contract/watching.ts';
import { getApplication } from '../../../store/applications.ts';
import type { Store } from '../../../store/store.ts';
import type { Vault } from '../../../vault/vault.ts';
import { linkToApproval } from '../../phone/link.ts';
import { whoTells } from '../../resident/who-tells.ts';
import { type IncidentMoment, markNothingOwed, markTold, untoldIncidents } from '../queries/incidents.ts';
import { hallviDestination, noteDelivery } from './destinations.ts';
import { type Destination, type Message, post } from './webhook.ts';

interface NotificationServices {
  store: Store;
  vault: Vault;
  /** The calls that the owner can decide on now. */
  waiting(): { id: string; applicationId: string }[];
  log(message: string, error: unknown): void;
}

interface Owed {
  applicationId: string;
  message: Message;
  done(): void;
}

const longestRetryMs = 60_000;

/** Returns the way to stop. A notification of an incident is owed in the store, so it outlasts a restart and a spell offline. */
export function tellWebhook(services: NotificationServices): () => void {
  const { store, vault } = services;
  const quit = new AbortController();
  let toldApprovals = new Set<string>();
  /** By address, so that one which is failing holds up no other. While it has a timer, nothing is sent there. */
  const retries = new Map<string, { ms: number; timer?: NodeJS.Timeout }>();
  let telling = false;

  const applicationOf = (id: string) => ({ id, name: vault.redact(getApplication(store, id).name) });

  function aboutIncident(incident: Incident, moment: IncidentMoment): Owed | undefined {
    const { applicationId, kind, endedAt } = incident;
    const isOld = Date.now() - Date.parse(endedAt ?? '') > limits.webhookRetryHours * 3_600_000;
    const teller = isOld ? 'nobody' : moment === 'start' ? whoTells(store, incident) : 'hallvi';
    if (teller === 'nobody') markNothingOwed(store, incident);
    if (teller !== 'hallvi') return undefined;
    const application = applicationOf(applicationId);
    const { title, text } = incidentNotification(application.name, incident, moment);
    const event = moment === 'start' ? 'incident' : 'recovery';
    const message: Message = { event, kind, application, title, text: vault.redact(text), link: null };
    return { applicationId, message, done: () => markTold(store, incident, moment) };
  }

  /** Not even the intent: a model wrote it, and may have quoted the command. */
  function aboutApproval(call: { id: string; applicationId: string }): Owed {
    const application = applicationOf(call.applicationId);
    const words = { title: `${application.name} needs you`, text: 'An approval is waiting in Hallvi' };
    const message: Message = {
      event: 'approval',
      kind: null,
      application,
      ...words,
      link: linkToApproval(store, call),
    };
    return { applicationId: call.applicationId, message, done: () => toldApprovals.add(call.id) };
  }

  function next(): (Owed & { destination: Destination }) | undefined {
    function readyFor(applicationId: string): Destination | undefined {
      const destination = hallviDestination(services, applicationId);
      return destination && !retries.get(destination.url)?.timer ? destination : undefined;
    }
    for (const { incident, moment } of untoldIncidents(store)) {
      const destination = readyFor(incident.applicationId);
      const owed = destination && aboutIncident(incident, moment);
      if (owed) return { ...owed, destination };
    }
    const waiting = services.waiting();
    toldApprovals = new Set(waiting.map(({ id }) => id).filter((id) => toldApprovals.has(id)));
    for (const call of waiting.filter(({ id }) => !toldApprovals.has(id))) {
      const destination = readyFor(call.applicationId);
      if (destination) return { ...aboutApproval(call), destination };
    }
    return undefined;
  }

  function retryLater(url: string): void {
    const ms = Math.min((retries.get(url)?.ms ?? 500) * 2, longestRetryMs);
    const timer = setTimeout(() => {
      retries.set(url, { ms });
      wake();
    }, ms);
    retries.set(url, { ms, timer });
  }

  async function tellAll(): Promise<void> {
    for (let owed = next(); owed; owed = next()) {
      const { applicationId, destination, message } = owed;
      const failure = await post(destination, message, quit.signal);
      quit.signal.throwIfAborted();
      noteDelivery(services, applicationId, destination.url, failure && vault.redact(failure.problem));
      if (failure?.passing) retryLater(destination.url);
      else {
        retries.delete(destination.url);
        owed.done();
      }
    }
    // At once, so that a change in this very turn of the event loop is not missed.
    telling = false;
  }

  function wake(): void {
    if (telling) return;
    telling = true;
    Promise.resolve()
      .then(() => (quit.signal.aborted ? undefined : tellAll()))
      .catch((error) => {
        telling = false;
        if (!quit.signal.aborted) services.log('The webhook could not be told', error);
      });
  }

  const unsubscribe = store.subscribe(
    ({ topic }) => ['application', 'conversation', 'checks'].includes(topic) && wake(),
  );
  wake();
  return () => {
    quit.abort();
    unsubscribe();
    for (const { timer } of retries.values()) clearTimeout(timer);
  };
}
