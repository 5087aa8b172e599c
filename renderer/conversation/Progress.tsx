import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { plainText } from '../../controller/contract/text.ts';
import { useRead } from '../api/useRead.ts';
import { Output } from '../components/Output.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { ApprovalCard } from './ApprovalCard.tsx';

/** A request’s approval, its current step or its failure. It shows nothing once the request has succeeded. */
export function Progress({ application, requestKey }: ApplicationProps & { requestKey: string }): ReactNode {
  const { id, mainChatId, approvals } = application;
  const { answer, problem } = useRead(conversationRoutes.outcome, {
    applicationId: id,
    chatId: mainChatId,
    requestKey,
  });
  const { status, attention, evidence = [], failure } = answer ?? {};
  const approval =
    status === 'waiting-for-approval' &&
    approvals.find(({ executionId }) => evidence.some((it) => it.executionId === executionId));
  if (approval) return <ApprovalCard key={approval.executionId} approval={approval} />;
  if (status === 'working') {
    const call = evidence.at(-1);
    // A running call has a summary only while something holds it up.
    if (call?.status === 'running' && call.summary) return <p className="panel waiting">{call.summary}</p>;
    return <Status tone="busy">{call?.intent ?? 'Working'}</Status>;
  }
  if (status === 'queued' || status === 'interrupted') {
    // The outcome's own reason for an approval is written for an agent.
    const first = approvals.find(({ executionId }) => executionId === attention?.executionId);
    const reason = first ? `It is queued behind “${first.intent}”, which waits for you.` : attention?.reason;
    return (
      <p className="panel waiting">
        {plainText(reason ?? 'It is queued behind other work.')}{' '}
        <Link href={`/applications/${id}`}>Open the conversation</Link>
      </p>
    );
  }
  const said = problem ?? (evidence.at(-1)?.status === 'declined' ? null : failure);
  // The lines after the first are often a build's output.
  const [cause, ...more] = said?.split('\n') ?? [];
  if (!cause) return null;
  return (
    <div ref={bringIntoView} className="stack">
      <Problem text={cause} />
      {more.length > 0 && <Output text={plainText(more.join('\n'))} />}
    </div>
  );
}

const bringIntoView = (element: Element | null) => void element?.scrollIntoView({ block: 'nearest' });
