import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import type { Outcome } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { queryOf } from '../api/queries.ts';
import { Form } from '../components/Form.tsx';
import { CallView } from '../conversation/CallView.tsx';
import { InterruptionPanel } from '../conversation/InterruptionPanel.tsx';
import { Progress } from '../conversation/Progress.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

/** The feed does not say when an outcome's output grows, so one that is working is read every second. */
export function useOutcome({ id, mainChatId }: OwnerApplication, requestKey: string | null): Outcome | undefined {
  return useQuery({
    ...queryOf(conversationRoutes.outcome, { applicationId: id, chatId: mainChatId, requestKey: requestKey ?? '' }),
    enabled: requestKey !== null,
    refetchInterval: ({ state }) => state.data?.status === 'working' && 1_000,
  }).data;
}

export const isUnderWay = (outcome: Outcome | undefined): boolean =>
  outcome !== undefined && !['completed', 'failed', 'cancelled'].includes(outcome.status);

/** A request's approval, live output, interruption or failure. */
export function RequestProgress({ application, outcome }: ApplicationProps & { outcome: Outcome }): ReactNode {
  const { applicationId, chatId, requestKey, status, evidence } = outcome;
  const latest = evidence.at(-1);
  if (status === 'interrupted') return <InterruptionPanel chat={{ applicationId, chatId }} />;
  if (status !== 'working' || latest?.status !== 'running')
    return <Progress application={application} requestKey={requestKey} />;
  return (
    <Form submit="Stop" danger onSubmit={() => call(conversationRoutes.stop, { applicationId, chatId })}>
      <div className="calls">
        <CallView startsOpen call={latest} command={null} applicationId={applicationId} />
      </div>
    </Form>
  );
}
