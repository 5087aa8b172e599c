import { sha256 } from '../sha256.ts';
import type { Ledger } from './database.ts';

export interface Observation {
  provider: string;
  account_label: string;
  pool: string;
  model?: string;
  status: string;
  observed_at: string;
  expires_at: string;
}

/** Replaces the last observation of the same allowance. */
export function saveObservation({ db, scope }: Ledger, observation: Observation): void {
  const { provider, account_label, pool, model = '' } = observation;
  const id = sha256(JSON.stringify([provider, account_label, pool, model]));
  const sql = 'INSERT OR REPLACE INTO quota (scope, id, payload) VALUES (?, ?, ?)';
  db.prepare(sql).run(scope, id, JSON.stringify(observation));
}

/** Newest first. One that has expired says nothing about now. */
export function readObservations({
  db,
  scope,
}: Ledger): (Observation & { stale: boolean; effective_status: string })[] {
  const payloads = db.prepare('SELECT payload FROM quota WHERE scope = ? ORDER BY rowid DESC').pluck().all(scope);
  return (payloads as string[]).map((payload) => {
    const observation: Observation = JSON.parse(payload);
    const stale = !(new Date(observation.expires_at).getTime() > Date.now());
    return { ...observation, stale, effective_status: stale ? 'unknown' : observation.status };
  });
}
