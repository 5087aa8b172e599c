/** A built-in read-only check. It is how Hallvi learns of the backups and drills that ran while it was off. */

import { z } from 'zod';
import {
  type Backup,
  type BackupRun,
  type DataMount,
  dataMountWords,
  latestBackup,
  type ObservedBackups,
  restoredInFull,
} from '../../contract/backups.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { answerSeconds, askDocker } from '../../runtime/compose/ask.ts';
import { inspectBackupsScript, programFormat } from '../../runtime/compose/backups/scripts.ts';
import { linesAfter, parseJsonLines } from '../../runtime/compose/lines.ts';
import type { Application } from '../../store/applications.ts';
import { now, type Store } from '../../store/store.ts';
import type { Stores } from '../../vault/stores.ts';
import { findDeployment, findStack } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { explainFailure } from './failures.ts';
import { resolvePendingKey } from './keys.ts';
import { readBackups, saveBackups } from './queries.ts';
import { isAhead } from './status.ts';

const moment = z.coerce.date().transform((date) => date.toISOString());
const seconds = z.number().transform((count) => new Date(count * 1_000).toISOString());
const kind = z.enum(['backup', 'drill', 'restore']);
const copies = z.array(
  z.object({
    id: z.string().regex(/^[\da-f]{8}$/),
    at: moment,
    tags: z.array(z.string()),
    bytes: z.number().nullable(),
  }),
);
const run = z.object({ kind, ok: z.boolean(), at: seconds, copy: z.string(), text: z.string() });
const how = z.enum(Object.keys(dataMountWords) as DataMount['how'][]);
const dataMounts = z.array(z.object({ mount: z.string(), how, sqlite: z.number(), unmounted: z.boolean().optional() }));

/** The stack to inspect, if a plan has been sent to the application's present server. */
export function stackWithPlan(store: Store, { id, host }: Application): string | undefined {
  const { plan, sent, stopped } = readBackups(store, id);
  return host && [plan?.server, sent?.server, stopped?.server].includes(serverOf(host))
    ? findStack(store, id)?.name
    : undefined;
}

export async function inspectBackups(
  context: Stores & { hosts: Hosts },
  application: Application,
  quit: AbortSignal,
): Promise<void> {
  const stack = stackWithPlan(context.store, application);
  if (!stack || !application.host) return;
  const askedAt = now();
  const script = inspectBackupsScript(stack, answerSeconds + 5);
  const stdout = await askDocker(context.hosts.open(application.host), script, { signal: quit });
  saveInspection(context, application.id, stdout, askedAt);
}

/** Takes what `inspectBackupsScript` printed. A file that a power cut has left torn counts as missing. */
export function saveInspection(
  { store, vault }: Stores,
  applicationId: string,
  printed: string,
  askedAt: string,
): void {
  const { plan, sent, stopped, seen: before } = readBackups(store, applicationId);
  // An inspection that began later has overtaken this one. A time in the future is a clock that has been put back.
  if (before && before.observedAt > askedAt && before.observedAt <= now()) return;
  const lines = printed.split('\n');
  const texts = (name: string) => linesAfter(lines, name);
  const values = <Value>(name: string, schema: z.ZodType<Value>) => parseJsonLines(texts(name), schema);

  const [current] = texts('current');
  const adopted = sent !== null && sent.id === current;
  if (!plan && !adopted && !stopped) return;
  // Until a new server has the plan, all that is known is what the old one said.
  if (!adopted && !current && sent && sent.server !== plan?.server) return;
  const runs = values('history', run).reverse();
  const describe = (copy: ListedBackup): Backup => ({
    ...backupOf(store, applicationId, copy),
    ...doubtsAbout(copy, runs, askedAt),
  });
  const seen: ObservedBackups = {
    observedAt: askedAt,
    scheduled: Boolean(texts('scheduler')[0]),
    // This includes a server that has lost the plan, and most likely the data with it.
    awaitsRestore: !lines.includes('claimed'),
    running: kind.safeParse(texts('running')[0]).data ?? null,
    nextAt: values('next', seconds)[0] ?? null,
    copies: values('copies', copies)[0]?.map(describe) ?? before?.copies ?? [],
    runs: runs.map((each) => ({ ...each, text: vault.redact(each.ok ? each.text : explainFailure(each.text)) })),
    holdings: values('contents', dataMounts)[0] ?? [],
    ...(lines.includes('unsent') && { unsent: true }),
    ...(current && Number(texts('format')[0] ?? 1) < programFormat && { outdated: true }),
  };
  const erased = stillErased(before?.erased, [...new Set(texts('erased'))], seen);
  store.write(() => {
    if (adopted) resolvePendingKey(vault, applicationId, sent, true);
    saveBackups(store, applicationId, {
      seen: { ...seen, ...(erased && { erased }) },
      ...(adopted && { plan: sent, sent: null, stopped: null }),
    });
  });
}

/** A release that is started again makes new, empty volumes, after which nothing on the server shows the loss. */
function stillErased(
  before: ObservedBackups['erased'],
  services: string[],
  seen: ObservedBackups,
): ObservedBackups['erased'] {
  // The server's own clock, to compare with the times of its later runs.
  if (services.length > 0) return { services, since: seen.runs[0]?.at ?? '' };
  const latest = latestBackup(seen.copies);
  const bringsData = (each: BackupRun) =>
    restoredInFull(each, seen.copies) || (each.kind === 'backup' && each.copy === latest?.id && !latest.lost);
  return before && !seen.runs.some((each) => each.ok && each.at > before.since && bringsData(each))
    ? before
    : undefined;
}

type ListedBackup = z.output<typeof copies>[number];

const tagOf = ({ tags }: ListedBackup, name: string) =>
  tags.find((tag) => tag.startsWith(`${name}=`))?.slice(name.length + 1);

function backupOf(store: Store, applicationId: string, listed: ListedBackup): Backup {
  const { tags, ...copy } = listed;
  const start = tagOf(listed, 'start');
  const release = start ? findDeployment(store, applicationId, start)?.release : undefined;
  return {
    ...copy,
    kind: tags.includes('safety') ? 'safety' : 'backup',
    release: release?.number ?? null,
    commit: release?.commit ?? null,
  };
}

function doubtsAbout(listed: ListedBackup, runs: BackupRun[], observedAt: string): Pick<Backup, 'unusable' | 'lost'> {
  const [what, full] = [tagOf(listed, 'lost'), tagOf(listed, 'full')];
  // A program of format 1 tagged a backup before it had read it back.
  const failed = runs.some(({ copy, text }) => copy === listed.id && text.includes('could not be read back'));
  return {
    ...(what && full && { lost: { what, full } }),
    ...(isAhead(listed.at, observedAt) && { unusable: 'Dated in the future' }),
    ...((failed || listed.tags.includes('unread')) && { unusable: 'Not read back' }),
  };
}
