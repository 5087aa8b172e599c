import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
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

  // A timed Bypass lapses without any commit, so the feed says nothing of it.
  useEffect(() => {
    const lapsesAt = data?.applications.flatMap(({ bypassUntil }) => bypassUntil ?? []).sort()[0];
    if (!lapsesAt) return;
    const timer = setInterval(readAgain, Math.min(Math.max(Date.parse(lapsesAt) - Date.now(), 0) + 250, 86_400_000));
    return () => clearInterval(timer);
  });

  return data !== undefined;
}

export function needsOwner({ approvals, cards, interruptedChatIds, handoffs }: OwnerApplication): number {
  return approvals.length + cards.length + interruptedChatIds.length + handoffs.length;
}
