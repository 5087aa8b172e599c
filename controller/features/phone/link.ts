import { approvalPath } from '../../contract/phone.ts';
import { readSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';

/**
 * Where a phone shows a waiting call. Opening it does not sign in. It is null while phone access is off, and also while
 * another program has its port, since the tunnel then leads to that program.
 */
export function linkToApproval(store: Store, call: { id: string; applicationId: string }): string | null {
  const access = readSetting(store, 'phone');
  return access && !access.problem ? `https://${access.host}${approvalPath(call.applicationId, call.id)}` : null;
}
