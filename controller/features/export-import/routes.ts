import { homedir } from 'node:os';
import { finished, pipeline } from 'node:stream/promises';
import { passphraseHeader } from '../../contract/export-import.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { exportImportRoutes } from '../../contract/routes/export-import.ts';
import { StartFailure } from '../../contract/start-failure.ts';
import { listApplications } from '../../store/applications.ts';
import { listConversations } from '../../store/conversations.ts';
import { readSetting, writeSetting } from '../../store/settings.ts';
import type { Store } from '../../store/store.ts';
import type { Backend } from '../feature.ts';
import { handle } from '../feature.ts';
import { exportState } from './export.ts';
import { checkImport } from './import.ts';
import { agreeToImport, dropImport } from './pending-import.ts';

export const handlers = [
  handle(exportImportRoutes.export, async ({ ctx, body }, backend) => {
    const { passphrase } = await body();
    await exportState(backend, { passphrase, home: backend.env.HOME ?? homedir() }, async (file) => {
      // Asked only now, since work may have begun while the store was being copied.
      refuseUnfinishedWork(backend);
      ctx.respond = false;
      await pipeline(file, ctx.res.writeHead(200, { 'Content-Type': 'application/octet-stream' })).catch((error) =>
        backend.log('An export was not sent whole', error),
      );
    }).catch(explain);
  }),
  handle(exportImportRoutes.upload, async ({ ctx }, { stateDir, store, env, keyring }) => {
    // Whoever imports is the owner here, and goes on signing in as before.
    function chooseOwner(imported: Store): string[] {
      const owner = readSetting(store, 'owner');
      if (owner?.passphrase) writeSetting(imported, 'owner', owner);
      return [];
    }
    const upload = ctx.req.iterator({ destroyOnReturn: false });
    try {
      refuseApplications(store);
      const passphrase = new URLSearchParams(`is=${ctx.get(passphraseHeader)}`).get('is') ?? '';
      return await checkImport(upload, passphrase, {
        stateDir,
        home: env.HOME ?? homedir(),
        keyring,
        chooseOwner,
      }).catch(explain);
    } finally {
      // An answer may close the connection, and a client that was still sending would never see the refusal.
      await upload.return?.();
      await finished(ctx.req.resume()).catch(() => {});
    }
  }),
  handle(exportImportRoutes.cancel, (_, { stateDir }) => dropImport(stateDir)),
  handle(exportImportRoutes.finish, ({ ctx }, { stateDir, store, startAgain }) => {
    refuseApplications(store);
    agreeToImport(stateDir);
    ctx.res.once('close', startAgain);
  }),
];

/** Unfinished work would be in both places, and could be continued in both. */
function refuseUnfinishedWork({ store, operator }: Backend): void {
  const busy = listApplications(store).find(({ id }) =>
    listConversations(store, id).some((chat) => operator.status(chat) !== 'idle'),
  );
  if (busy) throw new Refusal(409, `${busy.name} has unfinished work. Stop it, or let it finish, then export.`);
}

function refuseApplications(store: Store): void {
  if (listApplications(store).length > 0)
    throw new Refusal(
      409,
      'An import takes the place of everything here, and this Hallvi has applications. Remove them first.',
    );
}

function explain(error: unknown): never {
  if (error instanceof StartFailure) throw new Refusal(400, `The state in the file cannot be opened. ${error.message}`);
  if ((error as NodeJS.ErrnoException).code === 'ENOSPC')
    throw new Refusal(
      503,
      `The state folder needs room for a copy of the store (${messageOf(error)}). Free some disk space.`,
    );
  throw error;
}
