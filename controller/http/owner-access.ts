import type { z } from 'zod';
import { newPassphrase, parseInput, type sessionInput } from '../contract/inputs.ts';
import type { SignIn } from '../contract/owner.ts';
import { Refusal } from '../contract/refusal.ts';
import { isOfferedFirstLink } from '../service/first-link.ts';
import { readSetting, writeSetting } from '../store/settings.ts';
import type { Store } from '../store/store.ts';
import { hashPassphrase, matchesPassphrase } from '../vault/passphrase.ts';
import { createGuessLimit } from './guess-limit.ts';
import { createSessions, digest, type Entrance, randomCode, type Sessions } from './sessions.ts';

/** Who the owner is. Tokens and links live in memory only, so a restart ends them all and makes nobody the owner. */
export interface OwnerAccess {
  sessions: Pick<Sessions, 'use' | 'leave' | 'end' | 'endAllAt'>;
  hasHadOwner(): boolean;
  hasPassphrase(): boolean;
  /** For the desktop app's own window. The folder has an owner from then on. */
  claim(): string;
  /** The code of a single-use link. On a folder with no owner yet, using it means setting the passphrase. */
  createLink(): string;
  signIn(proof: z.output<typeof sessionInput>, entrance: Entrance): Promise<SignIn>;
  /** Signs everyone out, except the desktop app's window and whoever holds `token`. */
  setPassphrase(passphrase: string, token?: string): Promise<void>;
}

const linkLifeMs = 120_000;
const firstLink = { first: true, expiresAt: Number.POSITIVE_INFINITY };

export function createOwnerAccess(store: Store, stateDir: string): OwnerAccess {
  const sessions = createSessions();
  const links = new Map<string, { expiresAt: number; first: boolean }>();
  // Apart, so that guesses through the tunnel cannot lock the owner out of this computer.
  const guessLimits = { local: createGuessLimit(), tunnel: createGuessLimit() };
  const windowTokens: string[] = [];

  const hasHadOwner = () => readSetting(store, 'owner') !== null;
  const storedPassphrase = () => readSetting(store, 'owner')?.passphrase;

  async function setPassphrase(passphrase: string, token = ''): Promise<void> {
    writeSetting(store, 'owner', { passphrase: await hashPassphrase(parseInput(newPassphrase, passphrase)) });
    sessions.endAllBut([...windowTokens, token]);
    links.clear();
    guessLimits.tunnel = createGuessLimit();
  }

  function spentLink(): Refusal {
    if (!hasHadOwner())
      return new Refusal(401, 'This link no longer works. Open the newest link that Hallvi printed when it started.');
    const way = storedPassphrase() ? 'Sign in with your passphrase.' : 'Choose Open in browser in the tray.';
    return new Refusal(401, `This link has been used, or has expired. ${way}`);
  }

  async function useLink(code: string, passphrase: string | undefined): Promise<void> {
    const link = isOfferedFirstLink(stateDir, code) ? firstLink : links.get(digest(code));
    if (!link || link.expiresAt < Date.now() || (link.first && hasHadOwner())) throw spentLink();
    if (link.first) {
      const hash = await hashPassphrase(parseInput(newPassphrase, passphrase ?? ''));
      // Of two that were sent together, only one makes its sender the owner.
      if (hasHadOwner()) throw spentLink();
      writeSetting(store, 'owner', { passphrase: hash });
    }
    links.delete(digest(code));
  }

  async function checkPassphrase(passphrase: string, entrance: Entrance): Promise<void> {
    const stored = storedPassphrase();
    if (!stored) {
      const way = hasHadOwner()
        ? 'Choose Open in browser in the tray.'
        : 'Open the link that Hallvi printed when it started.';
      throw new Refusal(401, `No passphrase has been set. ${way}`);
    }
    const right = await guessLimits[entrance](() => matchesPassphrase(passphrase, stored));
    // It may have been changed while this guess was being checked.
    if (!right || storedPassphrase()?.hash !== stored.hash) throw new Refusal(401, 'That is not the passphrase.');
  }

  return {
    sessions,
    hasHadOwner,
    setPassphrase,
    hasPassphrase: () => Boolean(storedPassphrase()),
    claim() {
      if (!hasHadOwner()) writeSetting(store, 'owner', { passphrase: null });
      const { token } = sessions.start('local');
      windowTokens.push(token);
      return token;
    },
    createLink() {
      const code = randomCode();
      links.set(digest(code), hasHadOwner() ? { first: false, expiresAt: Date.now() + linkLifeMs } : firstLink);
      return code;
    },
    async signIn({ link, passphrase, ticket }, entrance) {
      if (ticket !== undefined) {
        const resumed = await sessions.resume(ticket, entrance);
        if (!resumed) throw new Refusal(401, 'That sign-in has ended. Sign in again.');
        return resumed;
      }
      if (link === undefined) await checkPassphrase(passphrase ?? '', entrance);
      else if (entrance === 'local') await useLink(link, passphrase);
      else throw new Refusal(401, 'A sign-in link works only on the computer that runs Hallvi. Enter the passphrase.');
      return sessions.start(entrance);
    },
  };
}
