import './approval.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import type { Approval } from '../../controller/contract/owner.ts';
import { conversationRoutes } from '../../controller/contract/routes/conversations.ts';
import { call } from '../api/call.ts';
import { forgetRequest, useIsRequested } from '../api/requested.ts';
import { ExactText } from '../components/ExactText.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import { useInView } from '../components/useInView.ts';
import { Command, changesOf, Facts, originOf, Risks, Steps } from './ApprovalParts.tsx';
import { useArming } from './useArming.ts';

/**
 * One call: what it changes and what is at stake, then exactly what will run. Key it by its execution, so that each
 * approval starts unarmed. It is not a form, so Enter in the note approves nothing. A caller's command is never clipped
 * or scrolled. Approve comes after its end, and works only once the card's start and the command's have been on screen.
 */
export function ApprovalCard({ approval, inDialog }: { approval: Approval; inDialog?: boolean }): ReactNode {
  const { applicationId, executionId, intent, steps } = approval;
  const [note, setNote] = useState('');
  const [remember, setRemember] = useState(false);
  const { busy, problem, run } = useAction();
  const card = useRef<HTMLElement>(null);
  const buttons = useRef<HTMLDivElement>(null);
  const { armed, disarm } = useArming(buttons);
  const [topSeen, top] = useSeen();
  const [commandSeen, commandStart] = useSeen();
  const startSeen = topSeen && commandSeen;

  const isRequested = useIsRequested()(approval) && !inDialog;
  useEffect(() => {
    if (!isRequested) return;
    forgetRequest(approval);
    card.current?.scrollIntoView({ block: 'start' });
    if (!document.activeElement?.matches('input, textarea')) card.current?.focus({ preventScroll: true });
  }, [isRequested, approval]);

  function decision(approved: boolean) {
    const ready = armed && !busy && (startSeen || !approved);
    return {
      'aria-disabled': !ready,
      // A click leaves no focus behind for a later Enter to find.
      onMouseDown: (event: { preventDefault(): void }) => event.preventDefault(),
      // Someone who keeps clicking has not stopped to read.
      onClick: () =>
        ready
          ? run(() =>
              call(conversationRoutes.decide, {
                applicationId,
                executionId,
                body: { approved, note: approved ? undefined : note, remember: approved && remember },
              }),
            )
          : disarm(),
    };
  }

  return (
    <section
      ref={card}
      id={`card-${executionId}`}
      className="approval panel waiting stack"
      aria-label="Approval"
      tabIndex={-1}
    >
      <div>
        <Status tone="waiting">Needs your approval</Status>
        <div ref={top} />
        <h2>
          <ExactText text={intent} />
        </h2>
      </div>
      <Risks risks={approval.risks} />
      <Facts facts={changesOf(approval)} />
      {steps && <Steps steps={steps} />}
      <div>
        <div ref={commandStart} />
        <Command approval={approval} />
      </div>
      <Facts facts={originOf(approval)} />
      {approval.canRemember && (
        <label className="row small">
          <input type="checkbox" checked={remember} onChange={(event) => setRemember(event.target.checked)} />
          Let this exact command run without asking from now on
        </label>
      )}
      <Problem text={problem} />
      <div ref={buttons} className="decision row">
        <button type="button" className="button primary" {...decision(true)}>
          Approve
        </button>
        <button type="button" className="button" {...decision(false)}>
          Decline
        </button>
        <input
          className="grow"
          aria-label="Note for Pi if you decline"
          placeholder="Note for Pi if you decline"
          maxLength={2_000}
          value={note}
          onChange={(event) => setNote(event.target.value)}
        />
      </div>
      {(topSeen === false || commandSeen === false) && (
        <p className="soft small">To approve, read it from its start.</p>
      )}
    </section>
  );
}

/** Whether the element given the ref has ever been on screen; null until that is known. */
function useSeen(): ReturnType<typeof useInView> {
  const [inView, ref] = useInView();
  const [seen, setSeen] = useState(false);
  if (inView && !seen) setSeen(true);
  return [seen || inView, ref];
}
