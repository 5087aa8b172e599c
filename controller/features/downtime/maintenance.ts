import { z } from 'zod';
import { describeDowntime, maintenanceMessageCharacters, waysToEnd } from '../../contract/downtime.ts';
import { Refusal } from '../../contract/refusal.ts';
import { namesOf } from '../../contract/sites.ts';
import { splitFirstWord } from '../../contract/text.ts';
import { type CallContext, type CommandContext, gatedCommand, type PreparedCall } from '../../operator/command.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { maintenanceScript } from '../../runtime/compose/downtime.ts';
import { openPorts } from '../../runtime/compose/release.ts';
import { beginDowntime, findDowntime } from '../../store/downtimes.ts';
import { siteOf } from '../domains/queries.ts';
import { linkUrl } from '../releases/links/addresses.ts';
import {
  type DowntimePlan,
  downtimeJob,
  type Ended,
  preparedJob,
  type StateEnd,
  servedRelease,
  stateResult,
  succeeded,
  unfinished,
} from './job.ts';
import { findStop } from './stopped.ts';

interface MaintenancePlan extends DowntimePlan {
  /** Null to end it. */
  message: string | null;
}

export const maintenance = gatedCommand({
  name: 'maintenance',
  description: 'Show public visitors a 503 page, or end that. The application runs on, and its private link works.',
  rules: asksWithCause,
  slash: {
    words: '/maintenance',
    help: 'Show visitors a maintenance page, with on or off',
    parse(text) {
      const [word, message] = splitFirstWord(text);
      const state = word.toLowerCase();
      return state === 'on' || (state === 'off' && !message) ? { state, message: message || undefined } : undefined;
    },
    usage: 'Write /maintenance on or /maintenance off. A message may follow on, as in: /maintenance on Back at noon.',
    argument: ({ state, message }) => (state === 'on' && message ? `on ${message}` : state),
  },
  verb: {
    name: 'maintenance',
    description: 'Show public visitors a 503 page, or end that. The application keeps running.',
    inputs: { state: '', message: 'For visitors' },
    positional: ['state'],
  },
  input: z.object({
    state: z.enum(['on', 'off']),
    message: z.string().trim().max(maintenanceMessageCharacters).optional(),
  }),
  result: stateResult,
  prepare: ({ state, message }, context) =>
    state === 'on' ? prepareOn(context, message || 'It will be back soon.') : prepareOff(context),
  ...downtimeJob(conclude),
});

function prepareOn(context: CommandContext, message: string): PreparedCall<MaintenancePlan> {
  const { host, site, release } = servedRelease(context);
  const names = namesOf(siteOf(context.store, context.application).domains);
  if (names.length === 0)
    throw new Refusal(409, 'This application has no public domain, so no visitor would see the page. /down stops it.');
  if (context.vault.redact(message) !== message)
    throw new Refusal(400, 'The message holds a secret, and anyone can read it. Leave that out.');
  const ports = openPorts(release.recipe).join(', ');
  const { plan, preview } = preparedJob(host, site, maintenanceScript(site, message), {
    intent: 'Show visitors a maintenance page',
    steps: [`Answer every request to ${names.join(' and ')} with a 503 page, through releases and restarts`],
    details: [
      { label: 'The page says', value: message },
      { label: 'Private link', value: `${linkUrl(site.linkPort)} still reaches the application, which keeps running` },
      ...(ports ? [{ label: 'Public ports', value: `${ports} stay open: they go round the proxy` }] : []),
    ],
    risks: [{ kind: 'disrupts', text: 'Visitors are turned away, with no alarm, until /maintenance off.' }],
  });
  return { plan: { ...plan, message }, preview };
}

function prepareOff(context: CommandContext): PreparedCall<MaintenancePlan> {
  const { host, site } = servedRelease(context);
  const shown = { intent: 'End the maintenance', steps: ['Take the maintenance page out of the proxy'] };
  const { plan, preview } = preparedJob(host, site, maintenanceScript(site, null), shown);
  return { plan: { ...plan, message: null }, preview };
}

function conclude({ message, linkPort }: MaintenancePlan, context: CallContext, ended: Ended): StateEnd {
  const { store, application } = context;
  const found = findDowntime(store, application.id, 'maintenance');
  if (ended.job.exitCode === 1 || Boolean(found) !== (message !== null))
    return unfinished(ended, found ? 'It is in maintenance as before.' : 'It is not in maintenance.');

  if (found) beginDowntime(store, application.id, { ...found, note: message });
  const stop = findStop(store, application.id);
  const state = found ? `${describeDowntime(found)}: public visitors get a 503 page.` : 'The maintenance page is off.';
  const reach = found ? ` The application is at ${linkUrl(linkPort)}. ${waysToEnd.maintenance}` : '';
  const summary = stop ? `${state} ${describeDowntime(stop)}. ${waysToEnd[stop.kind]}` : state + reach;
  return succeeded(context, summary);
}
