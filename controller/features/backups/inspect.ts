/** A built-in read-only check. It is how Hallvi learns of the backups and drills that ran while it was off. */

import { z } from 'zod';
import { type Backup, type DataMount, dataMountWords, type ObservedBackups } from '../../contract/backups.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { answerSeconds, askDocker } from '../../runtime/compose/ask.ts';
import { inspectBackupsScript } from '../../runtime/compose/backup-scripts.ts';
import type { Application } from '../../store/applications.ts';
import { now, type Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { findDeployment, findStack } from '../releases/queries.ts';
import { serverOf } from '../releases/running.ts';
import { readBackups, saveBackups } from './queries.ts';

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
const dataMounts = z.array(z.object({ mount: z.string(), how, sqlite: z.number() }));

interface Keeper {
  store: Store;
  vault: Vault;
}

/** The stack to inspect, if a plan has been sent to the application's present server. */
export function stackWithPlan(store: Store, { id, host }: Application): string | undefined {
  const { plan, sent } = readBackups(store, id);
  return host && [plan?.server, sent?.server].includes(serverOf(host)) ? findStack(store, id)?.name : undefined;
}

export async function inspectBackups(
  context: Keeper & { hosts: Hosts },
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
  { store, vault }: Keeper,
  applicationId: string,
  printed: string,
  askedAt: string,
): void {
  const { plan, sent, seen: before } = readBackups(store, applicationId);
  // An inspection that began later has overtaken this one. A time in the future is a clock that has been put back.
  if (before && before.observedAt > askedAt && before.observedAt <= now()) return;
  const lines = printed.split('\n');
  const texts = (name: string) =>
    lines.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const values = <Value>(name: string, schema: z.ZodType<Value>) =>
    texts(name).flatMap((text) => {
      try {
        return [schema.parse(JSON.parse(text))];
      } catch {
        return [];
      }
    });

  const [current] = texts('current');
  const adopted = sent !== null && sent.id === current;
  if (!plan && !adopted) return;
  // Until a new server has the plan, all that is known is what the old one said.
  if (!adopted && !current && sent && sent.server !== plan?.server) return;
  const describe = (copy: z.output<typeof copies>[number]) => backupOf(store, applicationId, copy);
  const seen: ObservedBackups = {
    observedAt: askedAt,
    scheduled: Boolean(texts('scheduler')[0]),
    // This includes a server that has lost the plan, and most likely the data with it.
    awaitsRestore: !lines.includes('claimed'),
    running: kind.safeParse(texts('running')[0]).data ?? null,
    nextAt: values('next', seconds)[0] ?? null,
    copies: values('copies', copies)[0]?.map(describe) ?? before?.copies ?? [],
    runs: values('history', run)
      .map((each) => ({ ...each, text: vault.redact(each.text) }))
      .reverse(),
    holdings: values('contents', dataMounts)[0] ?? [],
  };
  saveBackups(store, applicationId, { seen, ...(adopted && { plan: sent, sent: null }) });
}

function backupOf(store: Store, applicationId: string, { tags, ...copy }: z.output<typeof copies>[number]): Backup {
  const start = tags.find((tag) => tag.startsWith('start='))?.slice('start='.length);
  const release = start ? findDeployment(store, applicationId, start)?.release : undefined;
  return {
    ...copy,
    kind: tags.includes('safety') ? 'safety' : 'backup',
    release: release?.number ?? null,
    commit: release?.commit ?? null,
  };
}
