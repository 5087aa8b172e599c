import './approval-screen.css';
import type { ReactNode } from 'react';
import { Link, useParams } from 'wouter';
import { pagePath } from '../../controller/contract/addresses.ts';
import type { ApprovalOutcome } from '../../controller/contract/owner.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { useNeeds } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { clockTime } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { ApprovalCard } from '../conversation/ApprovalCard.tsx';
import { CallView } from '../conversation/CallView.tsx';
import { InterruptionPanel } from '../conversation/InterruptionPanel.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

/** Where a notification's link leads: one approval, and then what became of it. The next never takes its place. */
export function ApprovalScreen({ application }: ApplicationProps): ReactNode {
  const { id: applicationId, name, approvals, interruptedChatIds } = application;
  const { executionId } = useParams<{ executionId: string }>();
  const { answer: outcome, problem } = useRead(conversationRoutes.approval, { applicationId, executionId });
  const approval = approvals.find((each) => each.executionId === executionId);
  const chatId = approval?.chatId ?? outcome?.chatId ?? application.mainChatId;
  const interrupted = outcome?.call.finishedAt === null && interruptedChatIds.includes(chatId);
  const others = useNeeds().length - (approval || interrupted ? 1 : 0);

  return (
    <Page title={name} wide>
      <div className="approval-screen stack">
        {approval ? (
          <ApprovalCard key={executionId} approval={approval} />
        ) : (
          <Problem text={problem && `This approval cannot be shown. ${problem}`} />
        )}
        {!approval && outcome && outcome.call.status !== 'awaiting-approval' && (
          <>
            <h2 role="status">{headline(outcome)}</h2>
            <div className="calls">
              <CallView call={outcome.call} command={outcome.command} applicationId={applicationId} startsOpen />
            </div>
            {interrupted && <InterruptionPanel chat={{ applicationId, chatId }} />}
          </>
        )}
        <div className="row wraps">
          <Link href={pagePath(applicationId, chatId)} className="button">
            Open the conversation
          </Link>
          {others > 0 && (
            <Link href="/" className="button">
              {others === 1 ? '1 other thing needs you' : `${others} other things need you`}
            </Link>
          )}
        </div>
      </div>
    </Page>
  );
}

function headline({ call, decidedAt }: ApprovalOutcome): string {
  if (decidedAt) return `You ${call.status === 'declined' ? 'declined' : 'approved'} this at ${clockTime(decidedAt)}`;
  return call.finishedAt ? 'This no longer waits for you, and it did not run' : 'This asks again after Continue';
}
