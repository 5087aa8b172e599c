import { rmSync } from 'node:fs';
import { chmod, mkdir, mkdtemp, realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import type { Branches } from '../../contract/automatic-deployment.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { RepositoryAccess } from '../../contract/secrets.ts';
import { head, plainText } from '../../contract/text.ts';
import type { Application } from '../../store/applications.ts';
import { getDeploymentSettings } from '../../store/deployment-settings.ts';
import { listSecrets } from '../../store/secrets.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { inTurn } from '../turns.ts';
import { originOf, parseRepositoryAddress } from './address.ts';
import { isAncestor, reviewAgain, takeCommit, type Unpushed } from './local/unpushed.ts';
import { readWorkingFolder } from './local/working-folder.ts';
import { type Mirror, openMirror } from './mirror.ts';
import { branchesOf, defaultBranchOf, matchRef, noSuchRef } from './refs.ts';
import { type Access, listRefs } from './remote.ts';
import { removeFolder } from './remove-folder.ts';
import { writeOut } from './write-out.ts';

export interface ResolvedCommit {
  commit: string;
  /** Null for a tag or a commit. */
  branch: string | null;
  subject: string;
}

/** A commit from a checkout on this computer. */
export interface LocalCommit extends ResolvedCommit {
  /** Absent if the repository has the commit. */
  unpushed?: Unpushed;
  /** The head of the application's branch, if the commit is built on it. */
  builtOn?: string;
  /** The checkout's changes that are not in the commit. Null if git could not tell. */
  uncommitted: string[] | null;
}

export interface ExportedCommit {
  folder: string;
  dispose(): Promise<void>;
}

/** Applications' repositories, read on this computer. Each method throws a Refusal, or the signal's reason. */
export interface Sources {
  /** Refuses what is no address, and a folder that is no repository. A remote one is not asked: it may need a token first. */
  checkAddress(repositoryUrl: string, signal: AbortSignal): Promise<void>;
  /** The commit that a branch, tag or commit id names now. Without `ref`, the head of the application's branch. */
  resolve(application: Application, ref: string | undefined, signal: AbortSignal): Promise<ResolvedCommit>;
  /** The commit that `ref` names in a checkout. Hallvi keeps a copy, so the checkout is not needed again. */
  resolveLocal(application: Application, checkout: string, ref: string, signal: AbortSignal): Promise<LocalCommit>;
  /** A commit that `resolveLocal` once gave, unless it has been pushed since. */
  resolveUnpushed(
    application: Application,
    commit: ResolvedCommit,
    signal: AbortSignal,
  ): Promise<LocalCommit | undefined>;
  /** That commit's files in a new folder, with its submodules and no `.git`. */
  export(application: Application, commit: string, signal: AbortSignal, isUnpushed?: boolean): Promise<ExportedCommit>;
  /** A new folder as `export` makes it, with nothing in it. */
  emptyFolder(): Promise<ExportedCommit>;
  /** The head of a branch, without fetching anything. By default the application's, and for null the repository's own. */
  head(application: Application, signal: AbortSignal, branch?: string | null): Promise<Omit<ResolvedCommit, 'subject'>>;
  branches(application: Application, signal: AbortSignal): Promise<Branches>;
  /** Whether a branch or tag leads to a commit that `resolve` gave. GitHub also serves the commits of every fork. */
  isInHistory(application: Application, commit: string, signal: AbortSignal): Promise<boolean>;
  /** Whether such a commit has a .gitmodules that the head of the application's branch does not. It fetches no submodule. */
  hasOtherSubmodules(application: Application, commit: string, signal: AbortSignal): Promise<boolean>;
  access(application: Application): RepositoryAccess;
  /** Keeps a token once it has opened the repository. It is only ever sent to that scheme, host and port. */
  saveToken(application: Application, token: string, signal: AbortSignal): Promise<void>;
  copyToken(fromApplicationId: string, toApplicationId: string): void;
  removeToken(applicationId: string): void;
  removeFetched(applicationId: string): Promise<void>;
}

/** Apart from the application's own secrets, which Pi can name. Ending in its id, it is removed with the application. */
const tokenScope = (id: string) => `repository ${id}`;
const tokenName = (origin: string) => `token for ${origin}`;

/** A preview reads its parent's mirror, with its parent's token. */
const ownerOf = ({ id, parentId }: Application) => parentId ?? id;

export function createSources(stateDir: string, store: Store, vault: Vault, env: NodeJS.ProcessEnv): Sources {
  const mirrorsOf = (id: string) => resolve(stateDir, 'repositories', id);
  const exports = resolve(stateDir, 'exports');
  rmSync(exports, { recursive: true, force: true });

  const parse = (typed: string) => parseRepositoryAddress(typed, env.HOME ?? homedir());

  function locate(application: Application) {
    if (!application.repositoryUrl)
      throw new Refusal(409, 'This application has no repository. The owner adds one under its Settings, General.');
    const address = parse(application.repositoryUrl);
    const origin = originOf(address);
    const value = origin && vault.get(tokenScope(ownerOf(application)), tokenName(origin));
    const { branch } = getDeploymentSettings(store, application.id);
    const ownRef = branch ? `refs/heads/${branch}` : address.ref;
    return { address, origin, ownRef, token: origin && value ? { origin, value } : undefined };
  }

  async function list(application: Application, signal: AbortSignal) {
    const { address, token, ownRef } = locate(application);
    const access: Access = { env, token, signal };
    return { address, access, ownRef, refs: await listRefs(address, access) };
  }

  async function emptyFolder(): Promise<ExportedCommit> {
    await mkdir(exports, { recursive: true });
    const holder = await realpath(await mkdtemp(join(exports, 'commit-')));
    const folder = join(holder, 'files');
    await mkdir(folder);
    await chmod(folder, 0o755);
    return { folder, dispose: () => removeFolder(holder) };
  }

  const subjectOf = async (mirror: Mirror, commit: string) =>
    head(vault.redact(plainText(await mirror.subject(commit))), 200);

  async function openUnpushed(application: Application, signal: AbortSignal) {
    const { address, access, ownRef, refs } = await list(application, signal);
    const mirror = openMirror(mirrorsOf(ownerOf(application)), address, access, true);
    async function builtOn(commit: string): Promise<string | undefined> {
      const watched = ownRef && refs.commits.get(ownRef);
      const tip = watched || refs.commits.get(`refs/heads/${defaultBranchOf(refs)}`);
      return tip && (await isAncestor(mirror, tip, commit)) ? tip : undefined;
    }
    return { mirror, access, builtOn };
  }

  function removeToken(applicationId: string): void {
    const scope = tokenScope(applicationId);
    for (const { name } of listSecrets(store, scope)) vault.remove(scope, name);
    store.announce({ topic: 'application', applicationId });
  }

  return {
    async checkAddress(repositoryUrl, signal) {
      const address = parse(repositoryUrl);
      if (address.kind === 'folder') await listRefs(address, { env, signal });
    },

    async resolve(application, ref, signal) {
      const { address, access, ownRef, refs } = await list(application, signal);
      const { id, branch } = matchRef(refs, ref ?? ownRef);
      const mirror = openMirror(mirrorsOf(ownerOf(application)), address, access);
      const commit = await mirror.fetchCommit(id);
      if (!commit) throw noSuchRef(refs, ref ?? id);
      // The watcher names the head of its branch by commit.
      const watched = ref === commit && ownRef && refs.commits.get(ownRef) === commit ? matchRef(refs, ownRef) : null;
      return { commit, branch: watched?.branch ?? branch, subject: await subjectOf(mirror, commit) };
    },

    async resolveLocal(application, folder, ref, signal) {
      const { mirror, access, builtOn } = await openUnpushed(application, signal);
      return readWorkingFolder({ folder, ref, scratch: exports }, access, async (found) => ({
        commit: found.commit,
        branch: found.branch,
        unpushed: await takeCommit(mirror, found),
        subject: await subjectOf(mirror, found.commit),
        builtOn: await builtOn(found.commit),
        uncommitted: await found.uncommitted(),
      }));
    },

    async resolveUnpushed(application, { commit, branch, subject }, signal) {
      const { mirror, builtOn } = await openUnpushed(application, signal);
      const unpushed = await reviewAgain(mirror, commit);
      return unpushed && { commit, branch, subject, unpushed, builtOn: await builtOn(commit), uncommitted: [] };
    },

    async export(application, commit, signal, isUnpushed) {
      const { address, token } = locate(application);
      const exported = await emptyFolder();
      try {
        await writeOut(
          { parent: mirrorsOf(ownerOf(application)), access: { env, token, signal }, isUnpushed },
          address,
          commit,
          exported.folder,
        );
        return exported;
      } catch (error) {
        await exported.dispose();
        throw error;
      }
    },

    async head(application, signal, named) {
      const { address, ownRef, refs } = await list(application, signal);
      const unnamed = named === null ? address.ref : ownRef;
      const { id, branch } = matchRef(refs, named ? `refs/heads/${named}` : unnamed);
      return { commit: id, branch };
    },

    async branches(application, signal) {
      const { ownRef, refs } = await list(application, signal);
      const branches = branchesOf(refs);
      const own = branches.find((name) => name === ownRef || `refs/heads/${name}` === ownRef);
      return { branches, current: own ?? defaultBranchOf(refs) };
    },

    async isInHistory(application, commit, signal) {
      const { address, access, refs } = await list(application, signal);
      if ([...refs.commits.values()].includes(commit)) return true;
      const mirror = openMirror(mirrorsOf(ownerOf(application)), address, access);
      return inTurn(mirror.gitDir, async () => {
        await mirror.fetchEverything();
        return (await mirror.git(['rev-list', '-1', commit, '--not', '--glob=refs/remote/*'])) === '';
      });
    },

    async hasOtherSubmodules(application, commit, signal) {
      const { address, access, ownRef, refs } = await list(application, signal);
      const mirror = openMirror(mirrorsOf(ownerOf(application)), address, access);
      const entryIn = async (id: string) =>
        (await mirror.git(['ls-tree', (await mirror.fetchCommit(id)) ?? id])).match(/^.*\t\.gitmodules$/gim)?.join();
      const entry = await entryIn(commit);
      return entry !== undefined && entry !== (await entryIn(matchRef(refs, ownRef).id));
    },

    access(application) {
      const { origin = null, token } = application.repositoryUrl ? locate(application) : {};
      return { origin, hasToken: token !== undefined };
    },

    async saveToken(application, value, signal) {
      const { address, origin } = locate(application);
      if (!origin) throw new Refusal(409, "A token works with a repository's https:// address. Change to that first.");
      await listRefs(address, { env, token: { origin, value }, signal });
      store.write(() => {
        removeToken(application.id);
        vault.put(tokenScope(application.id), tokenName(origin), value);
      });
    },

    copyToken(from, to) {
      for (const { name } of listSecrets(store, tokenScope(from)))
        vault.put(tokenScope(to), name, vault.get(tokenScope(from), name) ?? '');
    },

    emptyFolder,
    removeToken,

    removeFetched: (applicationId) => removeFolder(mirrorsOf(applicationId)),
  };
}
