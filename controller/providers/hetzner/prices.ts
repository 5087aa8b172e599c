/** What Hetzner charges this account now. No price and no currency is written down here. */
import { z } from 'zod';
import type { MonthlyPrice, ServerOffer } from '../../contract/connections.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { Api } from '../api.ts';
import { getHetzner, listHetzner } from './client.ts';

const decimal = z
  .string()
  .regex(/^\d+(\.\d+)?$/)
  .transform(Number);
const gross = z.object({ gross: decimal }).transform((price) => price.gross);
const priced = z.object({
  id: z.int().optional(),
  name: z.string().optional(),
  type: z.string().optional(),
  prices: z.array(z.object({ location: z.string(), price_monthly: gross })),
});
type Priced = z.output<typeof priced>;

/** A part that cannot be read leaves its own prices unknown, and no others. */
const priceList = z.object({
  currency: z.string(),
  server_types: z.array(priced).catch([]),
  load_balancer_types: z.array(priced).catch([]),
  primary_ips: z.array(priced).catch([]),
  floating_ips: z.array(priced).catch([]),
  volume: z.object({ price_per_gb_month: gross }).optional().catch(undefined),
  server_backup: z.object({ percentage: decimal }).optional().catch(undefined),
});
export type PriceList = z.output<typeof priceList>;

async function readPriceList(api: Api): Promise<PriceList> {
  return (await getHetzner(api, '/pricing', z.object({ pricing: priceList }))).pricing;
}

/** NaN when there is no such price, so that any sum with it is unknown too. Without a location: the highest. */
export function monthly(items: Priced[], wanted: unknown, location?: unknown): number {
  const key = String(wanted).toLowerCase();
  const item = items.find(({ id, name, type }) => [name, type, id?.toString()].includes(key));
  const prices = item?.prices.filter((price) => !location || price.location === location) ?? [];
  return prices.length > 0 ? Math.max(...prices.map((price) => price.price_monthly)) : Number.NaN;
}

export function serverMonthly(list: PriceList, type: unknown, location: unknown, withIpv4: boolean): number {
  return monthly(list.server_types, type, location) + (withIpv4 ? monthly(list.primary_ips, 'ipv4', location) : 0);
}

/** Null when the list cannot be read or lacks a part of the sum. */
export async function priceOf(
  api: Api,
  sum: (list: PriceList) => number | Promise<number>,
): Promise<MonthlyPrice | null> {
  try {
    const list = await readPriceList(api);
    return asPrice(list, await sum(list));
  } catch (error) {
    if (error instanceof Refusal) return null;
    throw error;
  }
}

function asPrice({ currency }: PriceList, amount: number): MonthlyPrice | null {
  return amount >= 0 ? { amount: Math.round(amount * 100) / 100, currency } : null;
}

const serverType = z.object({
  name: z.string(),
  cores: z.number(),
  memory: z.number(),
  disk: z.number(),
  architecture: z.string(),
  locations: z.array(
    z.object({ name: z.string(), available: z.boolean().default(true), deprecation: z.unknown().optional() }),
  ),
});

/** Cheapest first. It leaves out what is sold out or being withdrawn, which Hetzner says by location. */
export async function listOffers(api: Api): Promise<ServerOffer[]> {
  const types = await listHetzner(api, '/server_types', serverType);
  const list = await readPriceList(api).catch((error) => {
    if (!(error instanceof Refusal)) throw error;
  });
  const offers = types.flatMap(({ name, cores, memory, disk, architecture, locations }) =>
    locations
      .filter(({ available, deprecation }) => available && !deprecation)
      .map(({ name: location }) => ({
        serverType: name,
        location,
        cores,
        memoryGb: memory,
        diskGb: disk,
        architecture,
        price: list ? asPrice(list, serverMonthly(list, name, location, true)) : null,
      })),
  );
  const rank = ({ price }: ServerOffer) => price?.amount ?? Number.MAX_VALUE;
  return offers.sort((a, b) => rank(a) - rank(b));
}
