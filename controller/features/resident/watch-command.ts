import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { webhookFormats } from '../../contract/watching.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  type PreparedCall,
} from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import type { JobPlan } from '../../operator/job-command.ts';
import { type WatchFile, watchOffScript, watchOnScript, watchSecrets } from '../../runtime/compose/resident/scripts.ts';
import { serverDestination } from '../checks/incidents/destinations.ts';
import { findStack } from '../releases/queries.ts';
import { hostOf, requireRunning } from '../releases/running.ts';
import { type Ended, installStep, preparedJob, residentJob, unfinished, usesDocker } from './job.ts';
import { observedResident, setWatchWanted } from './queries.ts';
import { digestOf, watchFileOf } from './watch-file.ts';

interface WatchPlan extends JobPlan {
  /** Null to turn it off. */
  watch: WatchFile | null;
}

const result = z.object({ watching: z.boolean() });

export const watchFromServer = gatedCommand({
  name: 'watch_from_server',
  description:
    'Have the server itself check the application and tell the owner’s webhook, also while Hallvi is off, or end that. Send it again after the webhook has changed.',
  rules: asksUnlessBypass('It changes what the server does by itself, and whom it tells.'),
  slash: {
    words: '/watch',
    help: 'Have the server watch it and send alerts, with on or off',
    parse: (text) => (/^(on|off)$/i.test(text) ? { state: text.toLowerCase() } : undefined),
    usage: 'Write /watch on or /watch off.',
    argument: ({ state }) => state,
  },
  input: z.object({ state: z.enum(['on', 'off']) }),
  result,
  prepare: ({ state }, context) => (state === 'on' ? prepareOn(context) : prepareOff(context)),
  ...residentJob(conclude, addresses),
});

function prepareOn(context: CommandContext): PreparedCall<WatchPlan> {
  const { host, stack } = requireRunning(context.store, context.application);
  const watch = watchFileOf(context, context.application);
  if (!watch)
    throw new Refusal(
      409,
      'The server needs a webhook to tell. The owner sets one in the application’s Settings, Alerts.',
    );
  const { plan, preview } = preparedJob(host, watchOnScript(stack, watch), {
    intent: 'Have the server watch this application',
    steps: [
      'Send a test message from the server, and stop if it does not get through',
      installStep,
      'Store the addresses in files that only this user can read',
      `Every ${watch.seconds} seconds, check its endpoints, containers, errors, disk, certificates, backups and any cluster`,
    ],
    details: [
      { label: 'Tells', value: `${watch.host} (${webhookFormats[watch.format]})` },
      {
        label: 'Heartbeat',
        value: watch.heartbeatHost ?? 'None, so nobody hears of a dead server while Hallvi is off',
      },
    ],
    risks: [usesDocker],
  });
  return { plan: { ...plan, watch }, preview };
}

function prepareOff({ store, application }: CommandContext): PreparedCall<WatchPlan> {
  const stack = findStack(store, application.id)?.name;
  if (!stack) throw new Refusal(409, 'This application has never been released, so no server watches it.');
  const heartbeat = observedResident(store, application)?.watch?.heartbeatHost;
  const { plan, preview } = preparedJob(hostOf(application), watchOffScript(stack), {
    intent: 'End the server’s watch on this application',
    steps: ['End the server’s checks and alerts for it. Its backups and scheduled jobs go on'],
    details: heartbeat ? [{ label: 'Heartbeat', value: `${heartbeat} hears no more, so pause it there` }] : [],
    risks: [{ kind: 'disrupts', text: 'While this computer is off, nobody is told of an outage.' }],
  });
  return { plan: { ...plan, watch: null }, preview };
}

function addresses({ watch }: WatchPlan, context: CallContext): Record<string, string> {
  if (!watch) return {};
  const destination = serverDestination(context, context.application.id);
  if (!destination || digestOf(destination) !== watch.digest)
    throw new Refusal(409, 'The webhook was changed while this waited, so nothing ran. Send /watch on again.');
  // They go between quotes in a file for curl.
  const quotable = (url: string) => new URL(url).href.replace(/["\\]/g, encodeURIComponent);
  const { url, heartbeatUrl } = destination;
  return {
    [watchSecrets.url]: quotable(url),
    ...(heartbeatUrl && { [watchSecrets.heartbeatUrl]: quotable(heartbeatUrl) }),
  };
}

function conclude(
  { watch }: WatchPlan,
  { store, application }: CallContext,
  ended: Ended,
): CallEnd<z.output<typeof result>> {
  const found = observedResident(store, application)?.watch ?? null;
  if (ended.job.exitCode === 1 || found?.digest !== watch?.digest) {
    const said = ended.said
      .replace(/^webhook (.*)/, `The webhook at ${watch?.host} $1.`)
      .replace(/^heartbeat (.*)/, `The heartbeat at ${watch?.heartbeatHost} $1.`);
    return unfinished({ ...ended, said }, found ? 'The server watches as before.' : 'The server does not watch it.');
  }
  setWatchWanted(store, application.id, watch !== null);
  if (!watch) {
    const summary = 'The server no longer watches it. Hallvi does, while it runs.';
    return { status: 'succeeded', summary, result: { watching: false } };
  }
  const heartbeat = watch.heartbeatHost
    ? `It calls ${watch.heartbeatHost} after each round, so that silence tells of a dead server.`
    : 'A dead server cannot speak: for that, add a heartbeat in Settings, Alerts.';
  const summary = `The server checks it every ${watch.seconds} seconds and tells ${watch.host}, which took a test message. ${heartbeat}`;
  return { status: 'succeeded', summary, result: { watching: true } };
}
