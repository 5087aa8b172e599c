/** Wraps a call so that a burst of reasons for it costs one more, and two are never under way at once. */
export function coalesced(send: () => Promise<void>): () => void {
  let sending = false;
  let due = false;
  return async () => {
    due = true;
    if (sending) return;
    sending = true;
    while (due) {
      due = false;
      // A failure means that the shell has ended, which its output stream reports.
      await send().catch(() => {});
    }
    sending = false;
  };
}
