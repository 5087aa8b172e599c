import { type ReactNode, useEffect, useState } from 'react';
import { Link } from 'wouter';
import { pagePath } from '../../controller/contract/addresses.ts';
import type { Approval } from '../../controller/contract/owner.ts';
import { useOverview } from '../api/overview.ts';
import { forgetRequest, useIsRequested } from '../api/requested.ts';
import { Dialog } from '../components/Dialog.tsx';
import { ApprovalCard } from './ApprovalCard.tsx';

/** Key it by the approval's execution. */
export function ApprovalDialog({ approval, onClose }: { approval: Approval; onClose(): void }): ReactNode {
  const { applicationId, chatId } = approval;
  const name = useOverview().applications.find(({ id }) => id === applicationId)?.name ?? 'Approval';
  return (
    <Dialog title={name} wide onClose={onClose}>
      {/* The dialog focuses its first control, which must not be Approve. */}
      <div className="dialog-actions row">
        <Link href={pagePath(applicationId, chatId)} className="button quiet" onClick={onClose}>
          Open the conversation
        </Link>
        <button type="button" className="button quiet" onClick={onClose}>
          Close
        </button>
      </div>
      <ApprovalCard approval={approval} inDialog />
    </Dialog>
  );
}

/** Time for the screen to load, and to show the approval in a place of its own. */
const screenMs = 1_000;

/** Shows the approval that a button has caused, on a screen that does not. */
export function RequestedApproval(): ReactNode {
  const approval = useOverview()
    .applications.flatMap(({ approvals }) => approvals)
    .find(useIsRequested());
  const id = approval?.executionId;
  const [dueId, setDueId] = useState<string>();
  useEffect(() => {
    const timer = setTimeout(setDueId, screenMs, id);
    return () => clearTimeout(timer);
  }, [id]);

  if (!approval || id !== dueId) return null;
  return <ApprovalDialog key={id} approval={approval} onClose={() => forgetRequest(approval)} />;
}
