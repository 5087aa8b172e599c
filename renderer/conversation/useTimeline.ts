import { type QueryKey, useQuery } from '@tanstack/react-query';
import { useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { limits } from '../../controller/contract/limits.ts';
import type { Step, Timeline } from '../../controller/contract/owner.ts';
import { messageOf } from '../../controller/contract/refusal.ts';
import type { ParamsOf } from '../../controller/contract/route.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { call } from '../api/call.ts';
import { onFeed } from '../api/feed.ts';
import { queryClient, queryOf, refresh } from '../api/queries.ts';

export type ChatParams = ParamsOf<typeof conversationRoutes.timeline>;

/** Steps are held in pages, so that what a change costs does not grow with how much has been read. */
export interface PagedTimeline extends Omit<Timeline, 'steps'> {
  pages: Step[][];
}

interface TimelineReading {
  timeline: PagedTimeline | null;
  problem: string | null;
  loadEarlier(): Promise<void>;
}

/** A conversation, kept current by the feed. Only its newest steps can change, so only they are read again. */
export function useTimeline(applicationId: string, chatId: string): TimelineReading {
  const { queryKey: key, meta } = useMemo(
    () => queryOf(conversationRoutes.timeline, { applicationId, chatId }),
    [applicationId, chatId],
  );
  const queryKey: QueryKey = key;
  const change = useCallback(
    (how: (shown: PagedTimeline) => PagedTimeline) =>
      queryClient.setQueryData<PagedTimeline>(queryKey, (shown) => shown && how(shown)),
    [queryKey],
  );
  // A draft that the feed brings while a read is under way is newer than the one that the read will answer.
  const newestDraft = useRef('');

  const { data: timeline = null, error } = useQuery({
    queryKey,
    meta,
    async queryFn() {
      newestDraft.current = '';
      const newest = await call(conversationRoutes.timeline, { applicationId, chatId });
      const shown = queryClient.getQueryData<PagedTimeline>(queryKey) ?? null;
      return withNewest(shown, { ...newest, draft: newestDraft.current || newest.draft });
    },
  });

  useEffect(
    () =>
      onFeed((event) => {
        if (event.topic !== 'draft' || event.chatId !== chatId) return;
        newestDraft.current = event.text;
        if (event.text) change((shown) => ({ ...shown, draft: event.text }));
        else refresh(queryKey);
      }),
    [chatId, change, queryKey],
  );

  const [earlierProblem, setEarlierProblem] = useState<string | null>(null);
  const before = timeline?.pages[0]?.[0]?.seq;
  const loadEarlier = useCallback(async () => {
    try {
      const { steps, hasEarlier } = await call(conversationRoutes.timeline, {
        applicationId,
        chatId,
        query: { before },
      });
      setEarlierProblem(null);
      change((shown) =>
        shown.pages[0]?.[0]?.seq === before ? { ...shown, hasEarlier, pages: [steps, ...shown.pages] } : shown,
      );
    } catch (error) {
      setEarlierProblem(messageOf(error));
    }
  }, [applicationId, chatId, before, change]);

  return { timeline, problem: error?.message ?? earlierProblem, loadEarlier };
}

function withNewest(shown: PagedTimeline | null, { steps, ...now }: Timeline): PagedTimeline {
  const from = steps[0]?.seq ?? 0;
  const lastOf = (page: Step[] | undefined) => page?.at(-1)?.seq ?? -1;
  const through = lastOf(shown?.pages.at(-1));
  if (!shown || through < from) return { ...now, pages: steps.length > 0 ? [steps] : [] };

  const fresh = new Map(steps.map((step) => [step.seq, step]));
  const pages = shown.pages.map((page) =>
    lastOf(page) < from ? page : page.map((step) => fresh.get(step.seq) ?? step),
  );
  for (const step of steps.filter(({ seq }) => seq > through)) {
    const last = pages.at(-1) as Step[];
    if (last.length >= limits.timelineSteps && step.kind === 'request') pages.push([step]);
    else last.push(step);
  }
  return { ...now, hasEarlier: shown.hasEarlier, pages };
}
