import { z } from 'zod';
import { describeRecords, domainInput } from '../../contract/domains.ts';
import { showCard } from '../../operator/cards.ts';
import { openCommand } from '../../operator/command.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { domainSettings } from '../../store/settings.ts';
import { displacedBy, isInPlace, recordFor, recordValue } from './dns-records.ts';

export const dnsLookup = openCommand({
  name: 'dns_lookup',
  description: 'What DNS says of a name now: its A, AAAA or CNAME records, its zone, and who runs its name servers.',
  onlyReads: true,
  input: z.object({ name: domainInput }),
  intent: ({ name }) => `Look up ${name}`,
  async run({ name }, { store, stop, quit }) {
    const found = await lookUp(name, domainSettings(store).resolvers, AbortSignal.any([stop, quit]));
    return {
      status: 'succeeded',
      summary: `${name} has ${describeRecords(found.records)}.`,
      output: JSON.stringify(found),
    };
  },
});

export const askForDnsAccess = openCommand({
  name: 'ask_for_dns_access',
  description:
    "Show the owner a card on which they connect a domain's DNS provider, or choose to add its records by hand. Use it when set_dns_record finds no account with the domain.",
  input: z.object({ domain: domainInput }),
  intent: ({ domain }) => `Ask for access to the DNS of ${domain}`,
  run: ({ domain }, context) =>
    showCard(context, { kind: 'dns-access', domain }, `${domain} needs a DNS record that points at the server.`),
});

export const askForDnsRecord = openCommand({
  name: 'ask_for_dns_record',
  description:
    'Show the owner a DNS record to add by hand, at any provider. Hallvi watches DNS and tells you when it is there.',
  input: z.object({ name: domainInput, value: recordValue }),
  intent: ({ name }) => `Ask for a DNS record for ${name}`,
  async run({ name, value }, context) {
    const { store, application, stop, quit } = context;
    const record = recordFor(name, value, application);
    const { records, zone } = await lookUp(name, domainSettings(store).resolvers, AbortSignal.any([stop, quit]));
    if (isInPlace(record, records))
      return { status: 'succeeded', summary: `${name} already has ${describeRecords([record])}.` };
    const old = displacedBy(
      record,
      records.filter((each) => each.name === name),
    );
    const replacing = old.length > 0 ? ` It takes the place of ${describeRecords(old)}, which you remove.` : '';
    return showCard(
      context,
      { kind: 'dns-record', record, zone },
      `Add this record where the DNS of ${zone ?? name} is managed.${replacing}`,
    );
  },
});
