import type { ImageCheck } from '../../contract/images.ts';
import type { Store } from '../../store/store.ts';

export interface StoredImageCheck extends ImageCheck {
  /** Of the record that says that an image is newer. */
  recordId: string;
}

/** Ending in the application's id, it is removed with the application. */
const settingName = (applicationId: string) => `images ${applicationId}`;

export function readImageCheck(store: Store, applicationId: string): StoredImageCheck | undefined {
  const row = store.get<{ value: string }>('SELECT value FROM settings WHERE name = ?', settingName(applicationId));
  return row && JSON.parse(row.value);
}

export function saveImageCheck(store: Store, applicationId: string, check: StoredImageCheck): void {
  store.run('REPLACE INTO settings (name, value) VALUES (?, ?)', settingName(applicationId), JSON.stringify(check));
  store.announce({ topic: 'application', applicationId });
}

export function deleteImageCheck(store: Store, applicationId: string): void {
  store.run('DELETE FROM settings WHERE name = ?', settingName(applicationId));
}
