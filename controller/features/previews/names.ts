import { createHash } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';
import { clipped } from '../../contract/text.ts';
import { plainWords } from '../../runtime/compose/names.ts';
import type { Release } from '../../runtime/compose/release.ts';
import { type Application, getApplication } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import { type Preview, previewsOf } from './queries.ts';

/** What a preview is known by, so that asking again finds it: its branch, or else the tag or commit. */
export function refOf(
  { commit, branch, source }: Pick<Release, 'commit' | 'branch' | 'source'>,
  typed: string | undefined,
): string {
  if (branch) return branch;
  // With no repository there is no branch, and HEAD stands for the files as they are saved.
  if (source && typed === 'HEAD') return typed;
  const namesCommit = !typed || typed === 'HEAD' || commit.startsWith(typed.toLowerCase()) || source;
  return namesCommit ? commit.slice(0, 12) : typed.replace(/^refs\/tags\//, '');
}

/** A word for a name or a domain. A branch may be named in any script, and at any length. */
export function slugOf(ref: string, longest: number): string {
  const plain = ref.replace(/^refs\/pull\/(\d+)\/head$/, 'pr-$1');
  const slug = plainWords(plain).join('-');
  if (slug && slug.length <= longest) return slug;
  return `${slug.slice(0, longest - 7).replace(/-$/, '') || 'preview'}-${createHash('sha256').update(ref).digest('hex').slice(0, 6)}`;
}

/** Without `wanted`, the only one. */
export function findByRef(store: Store, parent: Application, wanted: string | undefined): Preview {
  const previews = previewsOf(store, parent.id);
  const ref = wanted?.replace(/^refs\/(heads|tags)\//, '');
  const isCommit = (other: string) =>
    /^[\da-f]{7,40}$/i.test(ref ?? '') && other.slice(0, ref?.length) === ref?.slice(0, 12).toLowerCase();
  const isNamed = ({ applicationId }: Preview) =>
    [applicationId, getApplication(store, applicationId).name].includes(wanted ?? '');
  const found = wanted
    ? (previews.findLast((each) => each.ref === ref) ??
      previews.findLast((each) => isNamed(each) || isCommit(each.ref)))
    : previews.length === 1 && previews[0];
  if (found) return found;
  const refs = previews.map((each) => clipped(each.ref, 80)).join(', ');
  if (!refs) throw new Refusal(404, `${parent.name} has no preview.`);
  throw new Refusal(
    wanted ? 404 : 400,
    `${wanted ? `${parent.name} has no preview of "${clipped(wanted, 80)}".` : 'Name the preview to end.'} It has: ${refs}.`,
  );
}
