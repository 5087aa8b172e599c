import { readSetting } from '../../store/settings.ts';
import type { Backend } from '../feature.ts';

/** Any request may have started or stopped the sample, so it is checked once each has ended. Returns the way to stop. */
export function watchSample({ store, operator, checks }: Backend): () => void {
  return store.subscribe((change) => {
    if (change.topic !== 'conversation' || change.applicationId !== readSetting(store, 'sampleApplicationId')) return;
    if (operator.status(change) === 'idle') checks.checkSoon(change.applicationId);
  });
}
