import { limits } from '../../contract/limits.ts';
import type { WatchFile } from '../../runtime/compose/resident/scripts.ts';
import { digest } from '../../runtime/compose/stack/start.ts';
import type { Application } from '../../store/applications.ts';
import type { Stores } from '../../vault/stores.ts';
import { type OwnDestination, serverDestination } from '../checks/incidents/destinations.ts';
import { chatIdOf } from '../checks/incidents/webhook.ts';
import { readWatch } from '../checks/queries/watches.ts';

const shortestSeconds = 2;

export const digestOf = ({ url, format, heartbeatUrl }: OwnDestination): string =>
  digest(JSON.stringify([url, format, heartbeatUrl]));

/** What /watch on would put on the server now. Nothing, if there is no webhook. */
export function watchFileOf(stores: Stores, { id, name }: Application): WatchFile | undefined {
  const destination = serverDestination(stores, id);
  if (!destination) return undefined;
  const { url, format, heartbeatUrl } = destination;
  const { checkIntervalSeconds } = readWatch(stores.store, id);
  return {
    name: stores.vault.redact(name),
    applicationId: id,
    seconds: Math.max(shortestSeconds, Math.min(checkIntervalSeconds, limits.serverCheckSeconds)),
    format,
    chatId: format === 'telegram' ? chatIdOf(url) : null,
    host: new URL(url).host,
    heartbeatHost: heartbeatUrl ? new URL(heartbeatUrl).host : null,
    digest: digestOf(destination),
  };
}
