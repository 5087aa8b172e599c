/** The requests that this window's buttons have sent, until their approval has been brought into view. */
import { create } from 'zustand';
import type { Approval } from '../../controller/contract/owner.ts';

/** After this the owner has gone on to something else, and an approval waits like any other. */
const patienceMs = 120_000;

const useKeys = create<{ keys: string[] }>(() => ({ keys: [] }));

const forget = (gone: string[]) =>
  useKeys.setState(({ keys }) => ({ keys: keys.filter((key) => !gone.includes(key)) }));

export function awaitApproval(requestKey: string): void {
  useKeys.setState(({ keys }) => ({ keys: [...keys, requestKey] }));
  setTimeout(forget, patienceMs, [requestKey]);
}

export function forgetRequest({ askedBy }: Approval): void {
  forget(askedBy.map(({ requestKey }) => requestKey));
}

export function useIsRequested(): (approval: Approval) => boolean {
  const { keys } = useKeys();
  return ({ askedBy }) => askedBy.some(({ requestKey }) => keys.includes(requestKey));
}
