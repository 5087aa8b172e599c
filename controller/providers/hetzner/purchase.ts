import { z } from 'zod';
import { type Cost, type MonthlyPrice, money, unconfirmed } from '../../contract/connections.ts';
import { Refusal } from '../../contract/refusal.ts';
import { deleteCosts, saveCost, spendingOf } from '../../store/costs.ts';
import type { Store } from '../../store/store.ts';
import { LostReply } from '../api.ts';

export interface Purchase {
  store: Store;
  applicationId: string;
  /** Its `resource` is empty if Hetzner's answer will name it. */
  cost: Cost;
  /** Names it until Hetzner has confirmed it. */
  key: string;
}

const made = z.object({ id: z.int() });

/** An approval can wait for days, and an order names no price. */
export function refuseIfPriceRose({ price: shown }: Cost, now: MonthlyPrice | null | undefined): void {
  if (shown && now && now.amount > shown.amount)
    throw new Refusal(
      409,
      `While this call waited, its price rose from ${money(shown)} to ${money(now)} a month. Nothing was sent.`,
    );
}

/** Counts a cost before `order` is sent, so that one whose reply is lost, or that a crash cuts off, still counts. */
export async function buy(purchase: Purchase, order: () => Promise<unknown>): Promise<unknown> {
  const { store, applicationId, cost, key } = purchase;
  saveCost(store, applicationId, { ...cost, resource: unconfirmed + key });
  const answer = await order().catch((error) => {
    if (!(error instanceof LostReply)) deleteCosts(store, unconfirmed + key);
    throw error;
  });
  const [kind, thing] =
    Object.entries(answer ?? {}).find(([name, value]) => name !== 'action' && made.safeParse(value).success) ?? [];
  confirm(purchase, cost.resource || (kind ? `${kind}s/${made.parse(thing).id}` : `other/${key}`));
  return answer;
}

export function confirm({ store, applicationId, cost, key }: Purchase, resource: string): void {
  store.write(() => {
    deleteCosts(store, unconfirmed + key);
    // The price of a server's new size includes its backups.
    deleteCosts(store, `${resource}/backups`);
    saveCost(store, applicationId, { ...cost, resource });
  });
}

/** For a purchase that an earlier call made and never saw confirmed. */
export function confirmEarlier(purchase: Omit<Purchase, 'cost'>, resource: string): void {
  const { costs } = spendingOf(purchase.store, purchase.applicationId);
  const cost = costs.find((each) => each.resource === unconfirmed + purchase.key);
  if (cost) confirm({ ...purchase, cost }, resource);
}
