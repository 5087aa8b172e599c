/** Notices a server going and coming back, from the scripts that anything runs there. */
import type { SshAddress } from '../../contract/owner.ts';
import { type Host, HostFailure } from '../host.ts';

export type ContactListener = (server: SshAddress, inReach: boolean) => void;

interface Contact {
  watched(host: Host, server: SshAddress): Host;
  listen(listener: ContactListener): () => void;
}

export function watchContact(): Contact {
  const listeners = new Set<ContactListener>();
  const lost = new Set<string>();

  function note(server: SshAddress, inReach: boolean): void {
    const key = JSON.stringify(server);
    if (!inReach) lost.add(key);
    else if (!lost.delete(key)) return;
    for (const listener of listeners) listener(server, inReach);
  }

  return {
    watched: (host, server) => ({
      async run(script, options = {}) {
        const result = await host
          .run(script, {
            ...options,
            // A script that follows a job or a log may not end for hours.
            onFrame(words) {
              note(server, true);
              options.onFrame?.(words);
            },
          })
          .catch((error) => {
            // As root, it may have been sudo that refused.
            if (error instanceof HostFailure && !(error.kind === 'refused' && options.asRoot)) note(server, false);
            throw error;
          });
        note(server, true);
        return result;
      },
    }),
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}
