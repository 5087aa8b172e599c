import { useQueries } from '@tanstack/react-query';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { setupRoutes } from '../../controller/contract/routes/setup.ts';
import { readDraft } from '../api/drafts.ts';
import { queryOf } from '../api/queries.ts';
import { isPreview } from '../projects/members.ts';
import { adoptsDraft } from './steps.ts';

/** Those that wait for their first release. One that only runs commands or watches an address never has one. */
export function useUnfinished(applications: OwnerApplication[]): OwnerApplication[] {
  const unreleased = applications.filter(
    (each) => !each.isReleased && !each.address && !isPreview(each) && each.downtimes.length === 0,
  );
  const setups = useQueries({ queries: unreleased.map(({ id }) => queryOf(setupRoutes.read, { applicationId: id })) });
  return unreleased.filter(({ id }, at) => {
    const setup = setups[at]?.data;
    return setup && (setup.source.kind !== 'none' || setup.adopts || readDraft(adoptsDraft(id), false));
  });
}
