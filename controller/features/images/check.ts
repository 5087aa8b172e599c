/** Asks the registries whether the running release's tags have moved, and keeps the answer. */

import { randomUUID } from 'node:crypto';
import { Readable } from 'node:stream';
import type { ImageCheck } from '../../contract/images.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import { forgetRecord, rememberRecord } from '../../ledger/history/records.ts';
import type { Services } from '../../operator/command.ts';
import { askDocker } from '../../runtime/compose/ask.ts';
import { imagesScript, type PulledImage, parseImages } from '../../runtime/compose/images.ts';
import type { Release } from '../../runtime/compose/release.ts';
import type { Application } from '../../store/applications.ts';
import { activeRecords } from '../../store/records.ts';
import { now, type Store } from '../../store/store.ts';
import { listLogins, loginsFile } from '../../vault/registry-logins.ts';
import { requireRunning } from '../releases/running.ts';
import { readImageCheck, saveImageCheck } from './queries.ts';

type Checking = Pick<Services, 'store' | 'vault' | 'hosts'> & { application: Application };

/** The server asks, since it is the one that pulls. Nothing is downloaded. */
export async function askRegistries(
  context: Checking,
  signal: AbortSignal,
): Promise<{ running: Release; images: PulledImage[] }> {
  const { store, vault, hosts, application } = context;
  const { host, stack, release: running } = requireRunning(store, application);

  const input = Readable.from([loginsFile(context, running.forkOrigin ? [] : listLogins(context))]);
  const script = imagesScript(stack, running.pins);
  const printed = await askDocker(hosts.open(host), script, { input, signal }).catch((error) => {
    throw error instanceof HostFailure ? new Refusal(503, error.message) : error;
  });
  const { release, images } = parseImages(printed);
  if (release !== running.number)
    throw new Refusal(409, `The server now runs release ${release}, and not ${running.number}. Try again.`);
  return { running, images: images.map((it) => ({ ...it, problem: it.problem && vault.redact(it.problem) })) };
}

/** Stores the check, and keeps a recommendation on record for as long as any image is newer. */
export function recordCheck(
  { store, vault }: Pick<Services, 'store' | 'vault'>,
  applicationId: string,
  release: number,
  found: PulledImage[],
): ImageCheck {
  const check = { release, checkedAt: now(), images: found.map(({ web: _, ...item }) => item) };
  const before = readImageCheck(store, applicationId);
  const recordId = before?.recordId ?? randomUUID();
  const newer = newerIn(check);
  store.write(() => {
    saveImageCheck(store, applicationId, { ...check, recordId });
    if (!newer) return retireNotice(store, applicationId, recordId);
    if (before?.release === release && newerIn(before) === newer) return;
    const notice = {
      title: vault.redact(`A newer image exists for ${newer}`),
      body: `Release ${release} runs an older one than the registry has under that tag.`,
      nextStep: 'Send /update-images, or press Update on the Deployments screen.',
    };
    const rest = { operationSeq: null, url: null, checks: [], establishedAt: check.checkedAt };
    rememberRecord(
      store,
      { id: recordId, applicationId, status: 'info', role: 'recommendation', ...notice, ...rest },
      [],
    );
  });
  return check;
}

function newerIn({ images }: ImageCheck): string {
  return images.flatMap(({ image, status }) => (status === 'newer' ? image : [])).join(', ');
}

export function retireNotice(store: Store, applicationId: string, recordId: string): void {
  const notice = activeRecords(store, applicationId).find(({ id }) => id === recordId);
  if (notice) forgetRecord(store, notice, []);
}
