import type { Recipe } from '../../contract/recipe.ts';
import type { Confinement } from '../../runtime/compose/stack/confine.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { previewSettingsOf } from './members.ts';

/** Applies to restarts and rollbacks too, so that they cannot undo it. `fills` is set if this deployment brings in another's data. */
export function confinementOf(
  store: Store,
  application: Pick<Application, 'projectId' | 'parentId' | 'filledFrom'>,
  { isolate = false }: Recipe,
  fills: boolean,
): Confinement | undefined {
  const { routeOut, memoryMegabytes } = previewSettingsOf(store, application);
  const sealed = (fills || Boolean(application.filledFrom)) && !routeOut;
  if (application.parentId) return { isolated: true, sealed, unprivileged: true, memoryMegabytes };
  return isolate || sealed ? { isolated: isolate, sealed } : undefined;
}
