import { setTimeout as sleep } from 'node:timers/promises';
import { Refusal } from '../../contract/refusal.ts';
import { logEvent } from '../../ledger/history/log.ts';
import type { Driving, Services } from '../../operator/command.ts';
import type { Operator } from '../../operator/operator.ts';
import { getApplication } from '../../store/applications.ts';
import { listConversations } from '../../store/conversations.ts';
import { openReads } from '../../store/operations.ts';
import { deleteApplication, deleteLooseHistory } from '../../store/removal.ts';
import { readSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import { keepLeftPorts } from '../domains/left-sites.ts';
import { refuseLivePreview, refuseWithPreviews } from '../projects/members.ts';
import { uninstallSample } from '../sample/install.ts';

/** Makes Hallvi forget an application, for the owner. Nothing is sent to its server, and only the sample is stopped. */
export function removeApplication(services: Services, operator: Operator, applicationId: string): void {
  const { store, vault } = services;
  const application = getApplication(store, applicationId);
  refuseWithPreviews(store, application, 'remove it');
  refuseLivePreview(store, application);
  if (hasUnfinishedWork(store, operator, applicationId))
    throw new Refusal(409, 'This application has unfinished work. Stop it, or let it finish, then remove it.');
  forgetApplication(
    services,
    applicationId,
    `The owner removed the application “${vault.redact(application.name)}”.`,
    operator.isAlive,
  );
  if (readSetting(store, 'sampleApplicationId') === applicationId) uninstallSample(services.stateDir);
}

/** An interrupted conversation counts too: its command may still be running, with nothing else to stop it. */
export function hasUnfinishedWork(store: Store, operator: Driving, applicationId: string): boolean {
  return listConversations(store, applicationId).some(
    (chat) => operator.status(chat) !== 'idle' || openReads(store, chat).length > 0,
  );
}

/** The ledger refuses deletes, so its trace stays. `summary` is where that keeps the application's name. */
export function forgetApplication(
  services: Services,
  applicationId: string,
  summary: string,
  isAlive: () => boolean,
): void {
  const { store } = services;
  store.write(() => {
    logEvent(store, applicationId, { kind: 'observe', topic: 'removal', subject: '', summary, causes: [] });
    keepLeftPorts(store, getApplication(store, applicationId));
    deleteApplication(store, applicationId);
  });
  services.vault.showVariables();
  Promise.all([services.sources.removeFetched(applicationId), services.checkouts.remove(applicationId)]).catch(
    (error) => services.log("A removed application's repository checkouts could not be deleted", error),
  );
  void clearRemovedHistory(services, isAlive);
}

/** Works in the pauses between everything else. What a quit leaves is taken up at the next start. Never rejects. */
export async function clearRemovedHistory({ store, log }: Services, isAlive: () => boolean): Promise<void> {
  try {
    while (isAlive() && deleteLooseHistory(store)) await sleep(1);
  } catch (error) {
    log('The history of a removed application could not be deleted', error);
  }
}
