/** Ends the previews whose time, disk space or branch has gone, as their approval said. It asks nobody and waits in no conversation. */
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { Services } from '../../operator/command.ts';
import type { Operator } from '../../operator/operator.ts';
import { askDocker } from '../../runtime/compose/ask.ts';
import { parseSize, sizeScript } from '../../runtime/compose/backups/scratch-scripts.ts';
import { findApplication } from '../../store/applications.ts';
import { listConversations } from '../../store/conversations.ts';
import { getDeploymentSettings } from '../../store/deployment-settings.ts';
import { hasUnfinishedWork } from '../applications/removal.ts';
import { previewSettingsOf } from '../projects/members.ts';
import { callOf, findStack } from '../releases/queries.ts';
import { forgetPreview, takeOffServer } from './end.ts';
import { changePreview, findPreview, listPreviews, type Preview } from './queries.ts';

/** Measuring reads every file's size, so it is done in one round of this many. */
const roundsPerMeasuring = 5;

/** Returns the way to stop. */
export function sweepPreviews(services: Services, operator: Operator): () => void {
  const { store, hosts, sources } = services;
  const quit = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  let [rounds, isSweeping] = [0, false];

  function isInUse(preview: Preview): boolean {
    const call = callOf(store, preview);
    return !call.finishedAt && operator.drives(call);
  }

  async function whyToEnd(
    preview: Preview,
    branchesOf: (parentId: string) => Promise<string[] | undefined>,
  ): Promise<string | undefined> {
    const { state, expiresAt, branch, parentId } = preview;
    if (state === 'ending') return preview.reason ?? 'ended';
    if (Date.parse(expiresAt) <= Date.now()) return 'expired';
    if (state === 'starting') return callOf(store, preview).finishedAt ? 'did not start' : undefined;
    if (branch && (await branchesOf(parentId))?.includes(branch) === false) return 'lost its branch';
    const megabytes = Math.ceil(((await measure(preview)) ?? 0) / 2 ** 20);
    const { diskMegabytes } = previewSettingsOf(store, preview);
    return megabytes > diskMegabytes
      ? `used ${megabytes} MB of disk, past its limit of ${diskMegabytes} MB`
      : undefined;
  }

  async function measure({ applicationId, diskBytes }: Preview): Promise<number | undefined> {
    const [host, stack] = [findApplication(store, applicationId)?.host, findStack(store, applicationId)?.name];
    if (!host || !stack || (diskBytes !== null && rounds % roundsPerMeasuring > 0)) return undefined;
    const options = { signal: quit.signal, seconds: 120, unattended: true };
    const measured = await askDocker(hosts.open(host), sizeScript(stack), options).then(parseSize, ignoreIfAway);
    if (measured !== undefined) changePreview(store, applicationId, { diskBytes: measured });
    return measured;
  }

  async function end(applicationId: string, reason: string): Promise<void> {
    changePreview(store, applicationId, { state: 'ending', reason });
    if (hasUnfinishedWork(store, operator, applicationId))
      for (const chat of listConversations(store, applicationId)) await operator.stop(chat);
    if (!(await takeOffServer(services, applicationId, quit.signal)))
      forgetPreview(services, operator, applicationId, quit.signal);
  }

  async function sweep(): Promise<void> {
    const asked = new Map<string, Promise<string[] | undefined>>();
    function branchesOf(parentId: string): Promise<string[] | undefined> {
      const parent = findApplication(store, parentId);
      if (parent && !asked.has(parentId))
        asked.set(
          parentId,
          sources.branches(parent, quit.signal).then(({ branches }) => branches, ignoreIfAway),
        );
      return asked.get(parentId) ?? Promise.resolve(undefined);
    }
    // The previews are listed before the branches, so a branch that was just pushed is never taken for a deleted one.
    for (const preview of listPreviews(store).filter((each) => !isInUse(each))) {
      const reason = await whyToEnd(preview, branchesOf);
      quit.signal.throwIfAborted();
      if (reason && findPreview(store, preview.applicationId)?.executionId === preview.executionId)
        await end(preview.applicationId, reason);
    }
  }

  async function round(): Promise<void> {
    timer = undefined;
    isSweeping = true;
    await sweep().catch((error) => quit.signal.aborted || services.log('Previews could not be swept', error));
    rounds++;
    isSweeping = false;
    schedule();
  }

  /** At the interval of the parents' branch watchers, and not at all while there is no preview. */
  function schedule(): void {
    if (timer || isSweeping || quit.signal.aborted) return;
    const intervals = listPreviews(store).map(({ parentId }) => getDeploymentSettings(store, parentId).intervalSeconds);
    if (intervals.length > 0) timer = setTimeout(round, Math.min(limits.watchSeconds, ...intervals) * 1_000);
  }

  const unsubscribe = store.subscribe(({ topic }) => topic === 'application' && schedule());
  if (listPreviews(store).length > 0) timer = setTimeout(round, 0);
  return () => {
    quit.abort();
    unsubscribe();
    clearTimeout(timer);
  };
}

/** A server or repository that does not answer is asked again in the next round. */
function ignoreIfAway(error: unknown): undefined {
  if (error instanceof Refusal || error instanceof HostFailure) return undefined;
  throw error;
}
