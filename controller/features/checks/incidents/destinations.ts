/** Where alerts go: the webhook in Settings, and what an application has in its place. The addresses are secrets. */
import type { Alerts } from '../../../contract/watching.ts';
import { readSetting, writeSetting } from '../../../store/settings.ts';
import { now, type Store } from '../../../store/store.ts';
import type { Stores } from '../../../vault/stores.ts';
import { markAllTold } from '../queries/incidents.ts';
import type { Destination } from './webhook.ts';

export type OwnDestination = Destination & { heartbeatUrl?: string };

const secret = ['webhook', 'WEBHOOK_URL'] as const;
const scopeOf = (applicationId: string) => `alerts ${applicationId}`;

export function saveWebhook({ store, vault }: Stores, destination: Destination | null): void {
  store.write(() => {
    if (destination) vault.put(...secret, destination.url);
    else vault.remove(...secret);
    markAllTold(store);
    const kept = destination && { format: destination.format, host: new URL(destination.url).host };
    writeSetting(store, 'webhook', kept && { ...kept, connectedAt: now(), problem: null });
  });
}

function findWebhook({ store, vault }: Stores): Destination | undefined {
  const format = readSetting(store, 'webhook')?.format;
  const url = format && vault.get(...secret);
  return format && url ? { url, format } : undefined;
}

export function saveAlerts({ store, vault }: Stores, applicationId: string, own: OwnDestination | null): void {
  store.write(() => {
    for (const [name, url] of Object.entries({ WEBHOOK_URL: own?.url, HEARTBEAT_URL: own?.heartbeatUrl }))
      if (url) vault.put(scopeOf(applicationId), name, url);
      else vault.remove(scopeOf(applicationId), name);
    if (!readSetting(store, 'webhook')) markAllTold(store, applicationId);
    store.run('DELETE FROM alerts WHERE applicationId = ?', applicationId);
    if (own)
      store.run(
        'INSERT INTO alerts (applicationId, format, host, heartbeatHost, connectedAt) VALUES (?, ?, ?, ?, ?)',
        ...[
          applicationId,
          own.format,
          new URL(own.url).host,
          own.heartbeatUrl ? new URL(own.heartbeatUrl).host : null,
          now(),
        ],
      );
    store.announce({ topic: 'application', applicationId });
  });
}

export function readAlerts(store: Store, applicationId: string): Alerts | null {
  const sql = 'SELECT format, host, heartbeatHost, connectedAt, problem FROM alerts WHERE applicationId = ?';
  return store.get<Alerts>(sql, applicationId) ?? null;
}

function findOwnDestination({ store, vault }: Stores, applicationId: string): OwnDestination | undefined {
  const format = readAlerts(store, applicationId)?.format;
  const [url, heartbeatUrl] = ['WEBHOOK_URL', 'HEARTBEAT_URL'].map((name) => vault.get(scopeOf(applicationId), name));
  return format && url ? { url, format, heartbeatUrl } : undefined;
}

/** What the server tells. */
export const serverDestination = (stores: Stores, applicationId: string): OwnDestination | undefined =>
  findOwnDestination(stores, applicationId) ?? findWebhook(stores);

/** What Hallvi itself tells. An application's own address may be one that only its server can reach. */
export const hallviDestination = (stores: Stores, applicationId: string): Destination | undefined =>
  findWebhook(stores) ?? findOwnDestination(stores, applicationId);

/** Keeps how Hallvi's last message to `url` fared, unless that address has been replaced meanwhile. */
export function noteDelivery(stores: Stores, applicationId: string, url: string, problem: string | null): void {
  const { store } = stores;
  if (hallviDestination(stores, applicationId)?.url !== url) return;
  const webhook = readSetting(store, 'webhook');
  if ((webhook ?? readAlerts(store, applicationId))?.problem === problem) return;
  if (webhook) writeSetting(store, 'webhook', { ...webhook, problem });
  else store.run('UPDATE alerts SET problem = ? WHERE applicationId = ?', problem, applicationId);
  store.announce({ topic: 'application', applicationId });
}
