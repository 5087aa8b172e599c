import { Refusal } from '../contract/refusal.ts';
import { inTurn } from '../providers/turns.ts';

/** Resolves with what `isRight` says, or refuses without asking it while wrong guesses are being waited out. */
export type GuessLimit = (isRight: () => Promise<boolean>) => Promise<boolean>;

const freeFailures = 5;
const longestLockMs = 900_000;

export function createGuessLimit(): GuessLimit {
  let failures = 0;
  let lockedUntil = 0;

  async function guess(isRight: () => Promise<boolean>): Promise<boolean> {
    const waitSeconds = Math.ceil((lockedUntil - Date.now()) / 1_000);
    if (waitSeconds > 0) throw new Refusal(429, `Too many wrong passphrases. Try again in ${waitSeconds} seconds.`);
    const right = await isRight();
    failures = right ? 0 : failures + 1;
    if (failures >= freeFailures)
      lockedUntil = Date.now() + Math.min(15_000 * 2 ** (failures - freeFailures), longestLockMs);
    return right;
  }

  // One at a time, so that guesses sent together cannot all get in before the limit does.
  return (isRight) => inTurn(guess, () => guess(isRight));
}
