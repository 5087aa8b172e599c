import { useState } from 'react';
import { messageForOwner } from '../../controller/contract/refusal.ts';

export interface Action {
  busy: boolean;
  problem: string | null;
  run(work: () => Promise<unknown>): Promise<void>;
  forgetProblem(): void;
}

/** Tracks something the owner set off: whether it is under way, and why it failed. */
export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [problem, setProblem] = useState<string | null>(null);
  return {
    busy,
    problem,
    forgetProblem: () => setProblem(null),
    async run(work) {
      setBusy(true);
      setProblem(null);
      await work().catch((error) => setProblem(messageForOwner(error)));
      setBusy(false);
    },
  };
}
