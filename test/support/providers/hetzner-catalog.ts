/** What the fake Hetzner sells. The prices are made up, and in dollars so that nothing can assume euros. */

export const locations = ['fsn1', 'hel1'].map((name, at) => ({
  id: at + 1,
  name,
  description: name,
  city: name,
  country: 'DE',
  latitude: 50,
  longitude: 12,
  network_zone: 'eu-central',
}));

/** Nothing is on sale there. */
export const farLocation = { ...locations[0], id: 4, name: 'ash', country: 'US', network_zone: 'us-east' };

const price = (gross) => ({ net: (gross / 1.19).toFixed(10), gross: gross.toFixed(16) });
const pricesOf = (monthly) =>
  locations.map(({ name }, at) => ({
    location: name,
    price_hourly: price(monthly / 624),
    price_monthly: price(monthly + at),
    included_traffic: 2 ** 40,
    price_per_tb_traffic: price(1),
  }));
const withdrawn = { announced: '2025-10-16T06:00:00Z', unavailable_after: '2026-01-01T00:00:00Z' };

export const serverTypes = [
  ['cx22', 3, 2, { deprecation: withdrawn }],
  // Enough of them to need a second page.
  ...Array.from({ length: 50 }, (_, at) => [`ccx${at + 10}`, 100 + at, 16]),
  ['cx23', 4, 2],
  ['cx33', 7, 4],
  ['cax11', 3.5, 2, { available: false }],
].map(([name, monthly, cores, availability], at) => ({
  id: 100 + at,
  name,
  description: name.toUpperCase(),
  architecture: name.startsWith('cax') ? 'arm' : 'x86',
  cores,
  memory: cores * 2,
  disk: cores * 20,
  cpu_type: 'shared',
  storage_type: 'local',
  prices: pricesOf(monthly),
  locations: locations.map(({ id, name }) => ({
    id,
    name,
    available: true,
    recommended: true,
    deprecation: null,
    ...availability,
  })),
}));

export const pricing = {
  currency: 'USD',
  vat_rate: '19.00',
  server_types: serverTypes.map(({ id, name, prices }) => ({ id, name, prices })),
  load_balancer_types: [{ id: 1, name: 'lb11', prices: pricesOf(6) }],
  primary_ips: [{ type: 'ipv4', prices: locations.map(({ name }) => ({ ...pricesOf(0.6)[0], location: name })) }],
  floating_ip: { price_monthly: price(3) },
  floating_ips: [{ type: 'ipv4', prices: pricesOf(3) }],
  image: { price_per_gb_month: price(0.01) },
  volume: { price_per_gb_month: price(0.05) },
  server_backup: { percentage: '20.00' },
};
