import { modeLabels, type PermissionMode } from '../../contract/wire.ts';
import { getApplication, setPermissionMode } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { logEvent } from './log.ts';

/** A timed Bypass lapses with no write, so its one event says when. */
export function reviseMode(store: Store, applicationId: string, mode: PermissionMode, lapsesAt: string | null): void {
  store.write(() => {
    const before = getApplication(store, applicationId);
    setPermissionMode(store, applicationId, mode, lapsesAt);
    if (before.permissionMode === mode && before.bypassUntil === lapsesAt) return;
    const until = lapsesAt ? `, until ${lapsesAt}` : '';
    logEvent(store, applicationId, {
      kind: 'revise',
      target: 'permission mode',
      made_by: 'user',
      governance: 'approved',
      topic: 'mode',
      subject: '',
      summary: `The owner changed the mode from ${modeLabels[before.permissionMode]} to ${modeLabels[mode]}${until}.`,
      causes: [],
      mayRepeat: true,
    });
  });
}
