import type { Cost, Spending } from '../contract/connections.ts';
import type { Store } from './store.ts';

export function spendingOf(store: Store, applicationId: string): Spending {
  const rows = store.all<Omit<Cost, 'price'> & { price: string }>(
    'SELECT resource, description, price FROM costs WHERE applicationId = ? ORDER BY rowid',
    applicationId,
  );
  const row = store.get<{ monthly: number }>('SELECT monthly FROM allowances WHERE applicationId = ?', applicationId);
  return { allowance: row?.monthly ?? 0, costs: rows.map((cost) => ({ ...cost, price: JSON.parse(cost.price) })) };
}

/** Those of every application, and of removed ones, whose `applicationId` is null. */
export function listCosts(store: Store): (Cost & { applicationId: string | null })[] {
  return store
    .all<Omit<Cost, 'price'> & { price: string; applicationId: string | null }>('SELECT * FROM costs ORDER BY rowid')
    .map((cost) => ({ ...cost, price: JSON.parse(cost.price) }));
}

export function setAllowance(store: Store, applicationId: string, monthly: number): void {
  store.run('REPLACE INTO allowances (applicationId, monthly) VALUES (?, ?)', applicationId, monthly);
  store.announce({ topic: 'application', applicationId });
}

export function saveCost(store: Store, applicationId: string, { resource, description, price }: Cost): void {
  const sql = 'REPLACE INTO costs (applicationId, resource, description, price) VALUES (?, ?, ?, ?)';
  store.run(sql, applicationId, resource, description, JSON.stringify(price));
  store.announce({ topic: 'application', applicationId });
}

/** Also what hangs off the resource, such as a server's backups, and whichever application it was counted for. */
export function deleteCosts(store: Store, resource: string): void {
  const sql = `DELETE FROM costs WHERE instr(resource || '/', ? || '/') = 1 RETURNING applicationId`;
  for (const { applicationId } of store.all<{ applicationId: string | null }>(sql, resource))
    store.announce(applicationId ? { topic: 'application', applicationId } : { topic: 'settings' });
}
