/** Opens a pull request through the API alone. It creates one new branch, and has no way to move or merge any. */
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { type Api, LostReply, ProviderRefusal, readAnswer } from '../api.ts';
import { callGitHub } from './client.ts';
import { repositoryHost } from './token.ts';

export interface Proposal {
  /** As owner/name. */
  repository: string;
  base: string;
  /** The commit that the changes are made to. */
  parent: string;
  title: string;
  body: string;
  files: { path: string; content: string | null; executable: boolean }[];
}

export interface PullRequest {
  url: string;
  state: 'opened' | 'was-open' | 'was-closed';
}

/** The owner/name in a repository's address, which must be on the connection's host. `otherwise` ends the refusal. */
export function repositoryAt(
  { baseUrl }: Api,
  address: string,
  otherwise = 'Hallvi cannot open a pull request there. Show the owner the change instead.',
): string {
  const [, host, repository] =
    /^(?:\w+:\/\/)?(?:[^/@]+@)?([^/:]+)(?::\d+\/|[:/])\/?([\w.-]+\/[\w.-]+?)(?:\.git)?$/.exec(address) ?? [];
  const wanted = repositoryHost(baseUrl);
  if (repository && host?.toLowerCase().replace(/^(?:www|ssh)\./, '') === wanted) return repository;
  throw new Refusal(409, `${address} is not a repository on ${wanted}, so ${otherwise}`);
}

/** The same change always gets the same branch, whatever its title or parent. That is how a retry finds the first try. */
export function branchFor({ files }: Proposal): string {
  const digest = createHash('sha256').update(JSON.stringify(files)).digest('hex');
  const subject =
    files[0]?.path
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-')
      .slice(-40) ?? 'change';
  return `hallvi/${subject}-${digest.slice(0, 10)}`;
}

const sha = z.object({ sha: z.string() });
const commit = z.object({ tree: sha, parents: z.array(sha) });
const pull = z.object({ html_url: z.string(), state: z.string() });

export async function openPullRequest(api: Api, proposal: Proposal): Promise<PullRequest> {
  const { base, parent, title, body, files } = proposal;
  const branch = branchFor(proposal);
  // A renamed repository redirects reads only.
  const named = await callGitHub(api, 'GET', `/repos/${proposal.repository}`);
  const repository = readAnswer(api, z.object({ full_name: z.string() }), named.body).full_name;
  const call = async <Schema extends z.ZodType>(schema: Schema, path: string, sent?: object) =>
    readAnswer(api, schema, (await callGitHub(api, sent ? 'POST' : 'GET', `/repos/${repository}${path}`, sent)).body);
  const search = new URLSearchParams({ head: `${repository.split('/')[0]}:${branch}`, base, state: 'all' });
  const findPull = async () => (await call(z.array(pull), `/pulls?${search}`))[0];

  const earlier = await findPull();
  if (earlier) return { url: earlier.html_url, state: earlier.state === 'open' ? 'was-open' : 'was-closed' };

  const treeOn = async (start: string) =>
    call(sha, '/git/trees', {
      base_tree: (await call(commit, `/git/commits/${start}`)).tree.sha,
      tree: files.map(({ path, content, executable }) => ({
        path,
        type: 'blob',
        mode: executable ? '100755' : '100644',
        ...(content === null ? { sha: null } : { content }),
      })),
    });
  const made = await call(sha, '/git/commits', {
    message: `${title}\n\n${body}`.trim(),
    tree: (await treeOn(parent)).sha,
    parents: [parent],
  });
  await call(z.unknown(), '/git/refs', { ref: `refs/heads/${branch}`, sha: made.sha }).catch(async (error) => {
    const head =
      mayExist(error) && (await call(z.object({ object: sha }), `/git/ref/heads/${branch}`).catch(() => null));
    if (!head) throw error;
    // An earlier try may have started from an older commit.
    const { tree, parents } = await call(commit, `/git/commits/${head.object.sha}`);
    if (tree.sha !== (await treeOn(parents[0]?.sha ?? parent)).sha)
      throw new Refusal(
        409,
        `The branch ${branch} exists, with other changes than these. Delete it on GitHub, then try again.`,
      );
  });

  const opened = await call(pull, '/pulls', { title, body, head: branch, base }).catch(async (error) => {
    const found = mayExist(error) && (await findPull().catch(() => null));
    if (!found) throw error;
    return found;
  });
  return { url: opened.html_url, state: 'opened' };
}

/** GitHub answers a duplicate with 422. */
function mayExist(error: unknown): boolean {
  return error instanceof LostReply || (error instanceof ProviderRefusal && error.httpStatus === 422);
}
