import type { Reply } from '../contract/reply.ts';
import { addStep, stepsOfOperation } from '../store/steps.ts';
import type { Run } from './command.ts';

interface FollowedDraft {
  /** Takes the redacted reply so far, and an empty text when the model has stopped writing. */
  onDraft(text: string): void;
  /** Stores a reply that Stop or a failure cut off, so that what the owner was reading stays. */
  keep(): void;
}

export function followDraft({ store, operation }: Run, onDraft: (text: string) => void): FollowedDraft {
  let unsaved = '';
  return {
    onDraft(text) {
      if (text) unsaved = text;
      // A whole reply is stored before its draft is cleared.
      else if (unsaved && stepsOfOperation(store, operation.seq, 1)[0]?.kind === 'reply') unsaved = '';
      onDraft(text);
    },
    keep() {
      if (!unsaved) return;
      const author = { api: 'hallvi', provider: 'hallvi', model: 'built-in' };
      const reply: Reply = { author, parts: [{ type: 'text', text: unsaved }] };
      addStep(store, operation, { kind: 'reply', operationSeq: operation.seq, reply });
    },
  };
}
