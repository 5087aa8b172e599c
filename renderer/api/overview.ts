import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { type Need, needsOf } from '../../controller/contract/needs.ts';
import type { Overview, OwnerApplication } from '../../controller/contract/owner.ts';
import { applicationRoutes } from '../../controller/contract/routes/applications.ts';
import { queryClient, queryOf, refresh } from './queries.ts';

const overviewQuery = queryOf(applicationRoutes.overview, {});

/** For screens inside the shell, which is drawn only once the overview has loaded. */
export function useOverview(): Overview {
  return useQuery({ ...overviewQuery, refetchOnMount: false }).data as Overview;
}

/** Resolves once the overview has what was just added, so that its screen can be opened. */
export async function readOverview(): Promise<void> {
  await queryClient.cancelQueries(overviewQuery);
  await queryClient.fetchQuery(overviewQuery);
}

/** Loads the overview while the owner is signed in, and says whether it is there. */
export function useLoadedOverview(signedIn: boolean): boolean {
  const { data } = useQuery({ ...overviewQuery, enabled: signedIn });
  const readAgain = () => refresh(overviewQuery.queryKey);

  // Ages are brought up to date when the owner comes back, and never by a timer.
  useEffect(() => {
    const listening = new AbortController();
    addEventListener('focus', readAgain, listening);
    document.documentElement.addEventListener('pointerenter', readAgain, listening);
    return () => listening.abort();
  });

  return data !== undefined;
}

/** Everything that needs the owner, the gravest first. Its length is the count that Home and the tray show. */
export function useNeeds(): Need[] {
  return needsOf(useOverview());
}

export function needsOwner(application: OwnerApplication): number {
  return needsOf({ applications: [application] }).length;
}
