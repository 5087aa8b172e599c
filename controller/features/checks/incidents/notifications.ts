/** Tells the webhook of incidents and waiting approvals, in order, one message at a time. */
import { setTimeout as pause } from 'node:timers/promises';
import { limits } from '../../../contract/limits.ts';
import { incidentNotification } from '../../../contract/watching.ts';
import { getApplication } from '../../../store/applications.ts';
import { readSetting, writeSetting } from '../../../store/settings.ts';
import type { Store } from '../../../store/store.ts';
import type { Vault } from '../../../vault/vault.ts';
import { markTold, nextUntold } from '../queries/incidents.ts';
import { findWebhook, post } from './webhook.ts';

interface NotificationServices {
  store: Store;
  vault: Vault;
  /** The calls that the owner can decide on now. */
  waiting(): { id: string; applicationId: string }[];
  log(message: string, error: unknown): void;
}

interface Message {
  /** None for a notification that has grown too old to tell. */
  text: string | null;
  done(): void;
}

const longestRetryMs = 60_000;

/** Returns the way to stop. A notification of an incident is owed in the store, so it outlasts a restart and a spell offline. */
export function tellWebhook(services: NotificationServices): () => void {
  const { store, vault } = services;
  const quit = new AbortController();
  let toldApprovals = new Set<string>();
  let telling = false;

  function next(): Message | undefined {
    const nameOf = (applicationId: string) => getApplication(store, applicationId).name;
    const untold = nextUntold(store);
    if (untold) {
      const { incident, moment } = untold;
      const { title, text } = incidentNotification(nameOf(incident.applicationId), incident, moment);
      const isOld = Date.now() - Date.parse(incident.endedAt ?? '') > limits.webhookRetryHours * 3_600_000;
      return { text: isOld ? null : `${title}. ${text}.`, done: () => markTold(store, incident, moment) };
    }
    const waiting = services.waiting();
    toldApprovals = new Set(waiting.map(({ id }) => id).filter((id) => toldApprovals.has(id)));
    const call = waiting.find(({ id }) => !toldApprovals.has(id));
    // Not even the intent: a model wrote it, and may have quoted the command.
    return (
      call && {
        text: `${nameOf(call.applicationId)} needs you. An approval is waiting in Hallvi.`,
        done: () => toldApprovals.add(call.id),
      }
    );
  }

  async function tellAll(): Promise<void> {
    for (let retryMs = 1_000; !quit.signal.aborted; ) {
      const destination = findWebhook(services);
      const message = destination && next();
      if (!destination || !message) break;
      const failure = message.text ? await post(destination, vault.redact(message.text), quit.signal) : null;
      quit.signal.throwIfAborted();
      const webhook = readSetting(store, 'webhook');
      const problem = failure && vault.redact(failure.problem);
      if (webhook && webhook.problem !== problem && findWebhook(services)?.url === destination.url)
        writeSetting(store, 'webhook', { ...webhook, problem });
      if (failure?.passing) await pause(retryMs, null, { signal: quit.signal });
      else message.done();
      retryMs = failure?.passing ? Math.min(retryMs * 2, longestRetryMs) : 1_000;
    }
    // At once, so that a change in this very turn of the event loop starts another telling.
    telling = false;
  }

  function wake(): void {
    if (telling) return;
    telling = true;
    Promise.resolve()
      .then(tellAll)
      .catch((error) => {
        telling = false;
        if (!quit.signal.aborted) services.log('The webhook could not be told', error);
      });
  }

  const unsubscribe = store.subscribe(({ topic }) => (topic === 'application' || topic === 'conversation') && wake());
  wake();
  return () => {
    quit.abort();
    unsubscribe();
  };
}
