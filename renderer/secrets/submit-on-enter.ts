import type { KeyboardEvent } from 'react';

/** For a text area that usually holds one line. Shift+Enter adds another. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== 'Enter' || event.shiftKey) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
