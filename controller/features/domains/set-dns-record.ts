import { z } from 'zod';
import { providers } from '../../contract/connections.ts';
import {
  type DnsProviderName,
  type DnsRecord,
  describeRecords,
  dnsProviderNames,
  domainInput,
  recordTypes,
} from '../../contract/domains.ts';
import type { Risk } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { type CommandContext, gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { LostReply } from '../../providers/api.ts';
import { type ConnectionMark, listConnections, markConnection } from '../../providers/connections.ts';
import type { DnsRequest, ProviderRecord, Zone } from '../../providers/dns/provider.ts';
import { dnsProviders, findZone } from '../../providers/dns/zones.ts';
import { apiFor, tokenName } from '../connections/provider-call.ts';
import { displacedBy, recordFor, recordValue } from './dns-records.ts';

interface Place {
  provider: DnsProviderName;
  connection: ConnectionMark;
  zone: Zone;
}

interface Plan extends Place {
  name: string;
  /** What the name holds before and after, as `summarize` gives it. */
  before: string;
  after: string;
  requests: DnsRequest[];
}

export const setDnsRecord = gatedCommand({
  name: 'set_dns_record',
  description:
    "Point a name at the server through the owner's Cloudflare or Hetzner account, replacing the records in its way. It can also remove a name's records of one type.",
  rules: asksWithCause,
  input: z.object({
    name: domainInput,
    value: recordValue,
    remove: z.enum(recordTypes).optional().describe('Remove the records of this type, and set nothing.'),
    ask,
  }),

  async prepare({ name, value, remove, ask }, context) {
    const asked = remove ? null : recordFor(name, value, context.application);
    const place = await findPlace(context, name);
    const { provider, connection, zone } = place;
    const api = apiFor(context, connection);
    if (asked) await dnsProviders[provider].checkRoomFor?.(api, zone, asked);
    const held = await dnsProviders[provider].records(api, zone, name);
    // A name that is behind Cloudflare's proxy stays behind it.
    const wanted = asked && { ...asked, proxied: displacedBy(asked, held).some(({ proxied }) => proxied) };
    const old = wanted ? displacedBy(wanted, held) : held.filter(({ type }) => type === remove);
    const before = summarize(held);
    const after = summarize([...held.filter((each) => !old.includes(each)), ...(wanted ? [wanted] : [])]);
    const requests = before === after ? [] : dnsProviders[provider].requests(zone, old, wanted);

    const lost = before === after ? [] : old;
    const risks: Risk[] =
      lost.length > 0
        ? [
            {
              kind: 'destroys-data',
              text: `${wanted ? 'Replaces' : 'Removes'} ${summarize(lost)}. What answers there loses the visitors of ${name}.`,
            },
          ]
        : [];
    const lines = requests.map(
      ({ method, path, body }) => `${method} ${path}${body ? `\n${JSON.stringify(body, null, 2)}` : ''}`,
    );
    const preview = {
      intent: wanted ? `Point ${name} at ${wanted.value}` : `Remove the ${remove} records of ${name}`,
      target: `${providers[provider].title} DNS: ${zone.name}`,
      command: lines.join('\n') || 'Nothing is sent: the records are as wanted.',
      details: [
        { label: 'Now', value: before },
        { label: 'Afterwards', value: after },
      ],
      secrets: [tokenName(connection)],
      risks,
    };
    const plan: Plan = { ...place, name, before, after, requests };
    return { plan, preview, ask };
  },

  async run({ provider, connection, zone, name, before, after, requests }, context) {
    const api = apiFor(context, connection);
    const read = async () => summarize(await dnsProviders[provider].records(api, zone, name));
    const current = await read();
    if (current !== before)
      throw new Refusal(409, `While this call waited, ${name} changed from ${before} to ${current}. Nothing was sent.`);
    // The old value is kept on the record, whatever happens next, so that it can be put back.
    context.onOutput(() => ({ text: `Before: ${before}`, cut: false }));
    try {
      for (const request of requests) await dnsProviders[provider].send(api, request);
    } catch (error) {
      const left = await read().catch(() => before);
      // Hetzner changes a record's type in two steps.
      if (error instanceof Refusal && left !== before && left !== after)
        error.message += ` ${name} had ${before}, and now has ${left}. Set its record again.`;
      if (!(error instanceof LostReply) || left !== after) throw error;
    }
    const delegationAdvice = zone.wantedNameServers
      ? ` Nobody will see it until the owner sets the name servers of ${zone.name} to ${zone.wantedNameServers.join(' and ')} at its registrar.`
      : '';
    return { status: 'succeeded', summary: `At ${api.title}, ${name} has ${after}.${delegationAdvice}` };
  },
});

function summarize(records: (DnsRecord & Pick<ProviderRecord, 'proxied'>)[]): string {
  const shown = records.map(({ type, value, proxied }) => ({ type, value: proxied ? `${value} (proxied)` : value }));
  return describeRecords(shown.sort((a, b) => `${a.type} ${a.value}`.localeCompare(`${b.type} ${b.value}`)));
}

/** A domain that is being moved is in two accounts. The one that the registrar names is the one that counts. */
async function findPlace(context: CommandContext, name: string): Promise<Place> {
  const places: Place[] = [];
  const refusals: string[] = [];
  for (const provider of dnsProviderNames.filter((each) => listConnections(context.store)[each])) {
    const connection = markConnection(context.store, provider);
    const zone = await findZone(provider, apiFor(context, connection), name).catch((error) => {
      if (!(error instanceof Refusal)) throw error;
      refusals.push(error.message);
    });
    if (zone && !zone.wantedNameServers) return { provider, connection, zone };
    if (zone) places.push({ provider, connection, zone });
  }
  if (places[0]) return places[0];
  throw new Refusal(
    409,
    refusals.join(' ') || `No connected account manages the DNS of ${name}. Use ask_for_dns_access.`,
  );
}
