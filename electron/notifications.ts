import type { Notification } from 'electron';
import type { NotificationChoices } from '../controller/contract/desktop.ts';
import type { Notifier } from './notifier.ts';
import type { Notice, TrayState } from './tray-state.ts';
import type { Windows } from './windows.ts';

/**
 * Returns the way to keep notifications in step: one when something starts to need the owner, withdrawn when it stops.
 * An incident has one for its start and one for its end.
 * They have no buttons, because nothing may be approved without its whole command on show.
 */
export function createNotifications(
  notifier: Notifier,
  windows: Windows,
  choices: () => NotificationChoices,
): (state: Omit<TrayState, 'working'>) => void {
  // Holding a notification also keeps its click handler from being collected.
  let known = new Map<string, Notification | null>();
  let isFirstState = true;

  function notify({ text, place }: Notice, title: string, open: () => void): Notification | null {
    return windows.isInFront(place) ? null : notifier.show(title, text, open);
  }

  return ({ waiting, handoffs, conditions, incidents }) => {
    const before = known;
    known = new Map();
    const keep = (kind: keyof NotificationChoices, notice: Notice, title: string, open: () => void) => {
      const isNew = !before.has(notice.id);
      known.set(notice.id, isNew && choices()[kind] ? notify(notice, title, open) : (before.get(notice.id) ?? null));
    };
    // What the store held when Hallvi started was told by the run before.
    const keepStored: typeof keep = (kind, notice, title, open) => {
      if (isFirstState) before.set(notice.id, null);
      keep(kind, notice, title, open);
    };
    for (const notice of handoffs)
      keepStored('waiting', notice, `A handoff of ${notice.application} needs you`, () => windows.show(notice.place));
    for (const notice of waiting)
      keep('waiting', notice, `${notice.application} needs you`, () => windows.review(notice.id));
    for (const notice of conditions.filter(({ isTrouble }) => isTrouble)) {
      if (incidents.some(({ applicationId, isOpen }) => isOpen && applicationId === notice.id)) {
        // An incident has its own notification, so trouble that led to it is not announced again.
        if (before.has(notice.id)) known.set(notice.id, before.get(notice.id) ?? null);
      } else keep('trouble', notice, `${notice.application} is in trouble`, () => windows.show(notice.place));
    }
    for (const incident of incidents) {
      const id = `${incident.id} ${incident.isOpen ? 'start' : 'end'}`;
      keepStored('trouble', { ...incident, id }, incident.title, () => windows.show(incident.place));
    }
    isFirstState = false;
    for (const [id, notification] of before) if (!known.has(id)) notification?.close();
  };
}
