import './review.css';
import { type ReactNode, useEffect } from 'react';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { useOverview } from '../api/overview.ts';
import { ApprovalCard } from '../conversation/ApprovalCard.tsx';
import { InterruptionPanel } from '../conversation/InterruptionPanel.tsx';
import { QuestionCard } from '../conversation/QuestionCard.tsx';

/** The page of the desktop app's small window: the one waiting thing that the owner chose, and never the next. */
export function ReviewScreen({ id }: { id: string }): ReactNode {
  const { name, card } =
    useOverview()
      .applications.map((application) => ({ name: application.name, card: cardFor(application, id) }))
      .find((found) => found.card) ?? {};
  const title = name ? `${name} needs you` : 'This no longer waits for you';
  useEffect(() => {
    document.title = title;
    // Once, before Approve is armed. A browser's tab ignores it.
    window.resizeBy(0, Math.ceil(document.body.getBoundingClientRect().height) - innerHeight);
  }, [title]);

  return (
    <main className="review stack">
      <h1>{name ?? title}</h1>
      {card}
    </main>
  );
}

function cardFor({ id: applicationId, approvals, cards, interruptedChatIds }: OwnerApplication, id: string): ReactNode {
  const approval = approvals.find(({ executionId }) => executionId === id);
  if (approval) return <ApprovalCard key={id} approval={approval} />;
  const card = cards.find((each) => each.id === id);
  if (card) return <QuestionCard key={id} card={card} />;
  return interruptedChatIds.includes(id) && <InterruptionPanel chat={{ applicationId, chatId: id }} />;
}
