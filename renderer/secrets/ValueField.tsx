import { type KeyboardEvent, type ReactNode, useId } from 'react';

interface ValueFieldProps {
  label: string;
  isSecret?: boolean;
  value: string;
  onChange(value: string): void;
}

/** A text area, because a password field would drop the line breaks of a pasted key. */
export function ValueField({ label, isSecret, value, onChange }: ValueFieldProps): ReactNode {
  const id = useId();
  const whoReads = isSecret ? 'Pi learns its name only.' : 'Pi and coding agents can read it.';
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        className={`file-text secret-text grows ${isSecret ? 'masked' : ''}`}
        rows={1}
        required={isSecret}
        autoComplete="off"
        spellCheck={false}
        aria-describedby={`${id}-hint`}
        value={value}
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={submitOnEnter}
      />
      <p id={`${id}-hint`} className="soft small" aria-live="polite">
        {value === value.trim()
          ? `Kept exactly as written, so add no quotes or escapes. ${whoReads}`
          : 'It starts or ends with a space or a line break, which will be part of the value.'}
      </p>
    </div>
  );
}

/** Shift+Enter adds a line. */
function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
