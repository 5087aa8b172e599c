/** A sign-in that fails again and again would get this computer banned by fail2ban, and the owner with it. */
import { limits } from '../../contract/limits.ts';
import { type Host, HostFailure } from '../host.ts';

const waiting = 'Hallvi waits before it signs in again, unless you choose Try again under Servers.';

/** Returns the way to give a host a memory of its last refusal. `signIn` names all that the sign-in depends on. */
export function rememberRefusals(): (host: Host, signIn: string) => Host {
  const refusals = new Map<string, { failure: HostFailure; until: number }>();
  return (host, signIn) => ({
    async run(script, options = {}) {
      const refusal = refusals.get(signIn);
      if (options.unattended && refusal && refusal.until > Date.now())
        throw new HostFailure('refused', `${refusal.failure.message} ${waiting}`);
      try {
        const result = await host.run(script, options);
        refusals.delete(signIn);
        return result;
      } catch (failure) {
        if (!(failure instanceof HostFailure)) throw failure;
        // As root, it may have been sudo that refused.
        if (failure.kind === 'refused' && !options.asRoot)
          refusals.set(signIn, { failure, until: Date.now() + limits.refusedSignInSeconds * 1_000 });
        else refusals.delete(signIn);
        throw failure;
      }
    },
  });
}
