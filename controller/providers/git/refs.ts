import { Refusal } from '../../contract/refusal.ts';
import type { RemoteRefs } from './remote.ts';

export function branchesOf({ commits }: RemoteRefs): string[] {
  return [...commits.keys()].filter((name) => name.startsWith('refs/heads/')).map((name) => name.slice(11));
}

/**
 * What `ref` names on the remote; without one, its default branch. Names match whole, so `master` is never
 * `release/master`. For a commit the id is returned as it was given, and may be short.
 */
export function matchRef(refs: RemoteRefs, ref: string | undefined): { id: string; branch: string | null } {
  const { commits } = refs;
  if (commits.size === 0) throw new Refusal(409, 'The repository has no commits yet. Commit and push, then try again.');
  if (ref === undefined || ref === 'HEAD') return head(refs);
  if (/^[0-9a-f]{40}$/i.test(ref)) return { id: ref.toLowerCase(), branch: null };

  const names = ref.startsWith('refs/') ? [ref] : [`refs/heads/${ref}`, `refs/tags/${ref}`];
  const [first, second] = names.flatMap((name) => {
    const id = commits.get(name);
    return id ? [{ id, branch: name.startsWith('refs/heads/') ? name.slice(11) : null }] : [];
  });
  if (first && second && first.id !== second.id)
    throw new Refusal(400, `"${ref}" is both a branch and a tag. Write ${names.join(' or ')}.`);
  if (first) return first;
  if (/^[0-9a-f]{4,39}$/i.test(ref)) return { id: ref.toLowerCase(), branch: null };
  throw noSuchRef(refs, ref);
}

export function defaultBranchOf(refs: RemoteRefs): string | null {
  // A bare repository's HEAD often names a branch that nobody ever pushed.
  const [only = null, another] = branchesOf(refs);
  return refs.commits.has('HEAD') ? refs.defaultBranch : another ? null : only;
}

function head(refs: RemoteRefs): { id: string; branch: string | null } {
  const branch = defaultBranchOf(refs);
  const id = refs.commits.get(branch ? `refs/heads/${branch}` : 'HEAD');
  if (!id) throw new Refusal(409, `The repository has no default branch, so name one. ${listBranches(refs)}`);
  return { id, branch };
}

export function noSuchRef(refs: RemoteRefs, ref: string): Refusal {
  const what = ref.startsWith('refs/heads/') ? `branch "${ref.slice(11)}"` : `branch, tag or commit "${ref}"`;
  return new Refusal(404, `The repository has no ${what}. ${listBranches(refs)}`);
}

function listBranches(refs: RemoteRefs): string {
  const branches = branchesOf(refs);
  const more = branches.length > 10 ? ` and ${branches.length - 10} more` : '';
  return branches.length > 0 ? `Its branches: ${branches.slice(0, 10).join(', ')}${more}.` : 'It has no branches.';
}
