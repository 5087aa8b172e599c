import { useQueries } from '@tanstack/react-query';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link } from 'wouter';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { plainText } from '../../controller/contract/text.ts';
import type { Outcome } from '../../controller/contract/wire.ts';
import { needsOwner } from '../api/overview.ts';
import { queryOf } from '../api/queries.ts';
import { Status } from '../components/Status.tsx';
import { Progress } from '../conversation/Progress.tsx';
import { NeedsYou } from '../home/NeedsYou.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { type FollowedRequest, stopFollowing, useFollowed } from './followed.ts';

/** What the project's buttons have set off, and whatever else waits for the owner in its applications. */
export function Requests({ members }: { members: OwnerApplication[] }): ReactNode {
  const followed = useFollowed(({ requests }) => requests).flatMap((request) =>
    members.filter(({ id }) => id === request.applicationId).map((application) => ({ request, application })),
  );
  const outcomes = useQueries({ queries: followed.map(({ request }) => queryOf(conversationRoutes.outcome, request)) });
  const shown = outcomes.flatMap(({ data }) => data?.evidence.map(({ executionId }) => executionId) ?? []);
  const others = members.map((member) => ({
    ...member,
    approvals: member.approvals.filter(({ executionId }) => !shown.includes(executionId)),
  }));
  return (
    <>
      {followed.map((each, index) => (
        <Request key={each.request.requestKey} {...each} outcome={outcomes[index]?.data} isNewest={index === 0} />
      ))}
      {others.some(needsOwner) && <NeedsYou applications={others} />}
    </>
  );
}

interface RequestProps extends ApplicationProps {
  request: FollowedRequest;
  outcome: Outcome | undefined;
  isNewest: boolean;
}

function Request({ application, request, outcome, isNewest }: RequestProps): ReactNode {
  const { status, answer, evidence = [] } = outcome ?? {};
  const last = evidence.at(-1);
  const hasEnded = status === 'completed' || status === 'failed' || status === 'cancelled';
  const section = useRef<HTMLElement>(null);
  // Its button, or Approve, may be far down the page. A later approval or a success leaves the page where it is.
  useEffect(() => {
    if (isNewest && (!status || status === 'working' || status === 'failed'))
      section.current?.closest('.page')?.scrollTo({ top: 0 });
  }, [isNewest, status]);
  // The owner has just said no, and needs no word of it.
  useEffect(() => {
    if (last?.status === 'declined') stopFollowing(request);
  }, [last?.status, request]);

  return (
    <section ref={section} className="stack">
      <div className="row wraps">
        <h2 className="grow">{hasEnded && last ? plainText(last.intent) : `Your request to ${application.name}`}</h2>
        {status === 'completed' && <Status tone="good">Done</Status>}
        {status === 'cancelled' && <Status tone="unknown">Stopped</Status>}
        <Link href={`/applications/${application.id}`} className="button quiet small">
          {hasEnded ? 'Open the conversation' : 'Follow in the conversation'}
        </Link>
        {hasEnded && (
          <button type="button" className="button quiet small" onClick={() => stopFollowing(request)}>
            Dismiss
          </button>
        )}
      </div>
      <Progress application={application} requestKey={request.requestKey} />
      {status === 'completed' && answer && (
        <p className="panel request-answer" role="status">
          {plainText(answer)}
        </p>
      )}
    </section>
  );
}
