import { ago, duration } from '../../contract/time.ts';
import { modeLabels, type PermissionMode } from '../../contract/wire.ts';
import { getApplication, listTimedBypasses, setPermissionMode, setReleasesAsk } from '../../store/applications.ts';
import { now, type Store } from '../../store/store.ts';
import { findEvent, logEvent } from './log.ts';

const modeRevision = {
  kind: 'revise',
  target: 'permission mode',
  made_by: 'user',
  governance: 'approved',
  topic: 'mode',
  subject: '',
  mayRepeat: true,
} as const;

export function reviseMode(store: Store, applicationId: string, mode: PermissionMode, lapsesAt: string | null): void {
  store.write(() => {
    endLapsedBypasses(store);
    const before = getApplication(store, applicationId);
    setPermissionMode(store, applicationId, mode, lapsesAt);
    if (before.permissionMode === mode && before.bypassUntil === lapsesAt) return;
    const next = modeLabels[getApplication(store, applicationId).lastingMode];
    const until = lapsesAt ? ` for ${duration(Date.parse(lapsesAt) - Date.now())}, and then to ${next}` : '';
    const summary = `The owner changed the mode from ${modeLabels[before.permissionMode]} to ${modeLabels[mode]}${until}.`;
    logEvent(store, applicationId, { ...modeRevision, summary, causes: [] });
  });
}

/** A timed Bypass ends by the clock, whether or not Hallvi runs. This puts each that has ended in the ledger, once. */
export function endLapsedBypasses(store: Store): void {
  for (const { id, bypassUntil, lastingMode } of listTimedBypasses(store)) {
    if (bypassUntil > now()) continue;
    const lateMs = Date.now() - Date.parse(bypassUntil);
    const when = lateMs < 60_000 ? '' : ` ${ago(lateMs).replace(/ago$/, 'earlier')}`;
    store.write(() => {
      setPermissionMode(store, id, lastingMode, null);
      const summary = `The timed Bypass lapsed${when}, and the mode went back to ${modeLabels[lastingMode]}.`;
      logEvent(store, id, { ...modeRevision, summary, causes: [findEvent(store, id, 'mode', '')] });
    });
  }
}

export function reviseReleasesAsk(store: Store, applicationId: string, releasesAsk: boolean): void {
  if (getApplication(store, applicationId).releasesAsk === releasesAsk) return;
  store.write(() => {
    setReleasesAsk(store, applicationId, releasesAsk);
    logPermission(
      store,
      applicationId,
      `The owner made releases ${releasesAsk ? 'always ask' : 'follow the mode again'}.`,
    );
  });
}

/** For an exception to the mode. */
export function logPermission(store: Store, applicationId: string, summary: string): void {
  logEvent(store, applicationId, {
    kind: 'revise',
    target: 'exceptions to the permission mode',
    made_by: 'user',
    governance: 'approved',
    topic: 'exception',
    subject: '',
    summary,
    causes: [],
    mayRepeat: true,
  });
}
