import { type ComponentProps, type ReactNode, useEffect, useRef, useState } from 'react';
import { Dialog } from './Dialog.tsx';
import { Problem } from './Problem.tsx';
import { useAction } from './useAction.ts';

interface Question {
  title: string;
  /** The button that goes ahead. */
  submit: string;
  /** False if going ahead destroys nothing. */
  danger?: boolean;
  /** The question closes once this resolves. If it rejects, the question stays and shows why. */
  onConfirm(): Promise<unknown>;
  /** What will be lost, and what stays. */
  children: ReactNode;
}

/** Asks before something that one click cannot undo. Cancel has the focus, so a stray Enter destroys nothing. */
export function Confirm({
  title,
  submit,
  danger = true,
  onConfirm,
  onClose,
  children,
}: Question & { onClose(): void }): ReactNode {
  const { busy, problem, run } = useAction();
  const cancel = useRef<HTMLButtonElement>(null);
  useEffect(() => cancel.current?.focus(), []);
  // It has no form of its own, so that it can be asked from inside one.
  return (
    <Dialog title={title} onClose={onClose}>
      {children}
      <Problem text={problem} />
      <div className="row wraps">
        <button
          type="button"
          className={danger ? 'button danger' : 'button primary'}
          disabled={busy}
          onClick={() => run(() => onConfirm().then(onClose))}
        >
          {submit}
        </button>
        <button ref={cancel} type="button" className="button quiet" onClick={onClose}>
          Cancel
        </button>
      </div>
    </Dialog>
  );
}

interface ConfirmButtonProps
  extends Omit<Question, 'submit'>,
    Partial<Pick<Question, 'submit'>>,
    Pick<ComponentProps<'button'>, 'className' | 'disabled' | 'aria-label'> {
  /** On this button, and by default on the one that goes ahead. */
  label: string;
}

export function ConfirmButton(props: ConfirmButtonProps): ReactNode {
  const { label, className = 'button quiet', disabled, 'aria-label': name, ...question } = props;
  const [asking, setAsking] = useState(false);
  return (
    <>
      <button type="button" className={className} disabled={disabled} aria-label={name} onClick={() => setAsking(true)}>
        {label}
      </button>
      {asking && <Confirm submit={label} {...question} onClose={() => setAsking(false)} />}
    </>
  );
}
