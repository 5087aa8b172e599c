import type { Backups } from '../../contract/backups.ts';
import { Refusal } from '../../contract/refusal.ts';
import { backupRoutes } from '../../contract/routes/backups.ts';
import type { Application } from '../../store/applications.ts';
import { executionsOfOperation } from '../../store/executions.ts';
import { latestRequests } from '../../store/requests.ts';
import type { Store } from '../../store/store.ts';
import { applicationOf, handle } from '../feature.ts';
import { commands } from './commands.ts';
import { resticPassword, saveBucketKey } from './keys.ts';
import { backupsView } from './view.ts';

/** These only read, or keep a key. The screen's buttons send requests, as any agent would. */
export const handlers = [
  handle(backupRoutes.read, async (request, backend) => {
    const application = applicationOf(request, backend);
    const view = await backupsView(backend, application, request.signal);
    return { ...view, lastFailure: lastFailure(backend.store, application, view) };
  }),
  handle(backupRoutes.saveBucketKey, async (request, backend) => {
    const key = await request.body();
    backend.store.write(() => saveBucketKey(backend.vault, applicationOf(request, backend).id, key));
  }),
  handle(backupRoutes.password, (request, backend) => {
    const value = resticPassword(backend.vault, applicationOf(request, backend).id);
    if (!value) throw new Refusal(404, 'This application has had no backup plan, so it has no restic password.');
    return { value };
  }),
];

function lastFailure(store: Store, { id, mainChatId }: Application, { seen }: Backups): string | null {
  const [request] = latestRequests(store, { applicationId: id, chatId: mainChatId }, 1);
  const [call] = request?.operationSeq ? executionsOfOperation(store, request.operationSeq, 1) : [];
  const isOurs = call?.toolCallId === null && commands.some(({ name }) => name === call.tool);
  if (!isOurs || call.status !== 'failed') return null;
  // The status already reports a backup or a drill that ran on the server.
  return seen?.runs.some(({ kind, at }) => kind !== 'restore' && at > call.createdAt) ? null : call.summary;
}
