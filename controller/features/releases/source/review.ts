/** What the owner and the caller are told of a commit that comes from a checkout. */
import type { CallPreview } from '../../../contract/owner.ts';
import { clipped, counted } from '../../../contract/text.ts';
import type { LocalCommit } from '../../../providers/git/sources.ts';
import type { Application } from '../../../store/applications.ts';
import { getDeploymentSettings } from '../../../store/deployment-settings.ts';
import type { Store } from '../../../store/store.ts';

export interface Review {
  /** For the approval. */
  details: CallPreview['details'];
  /** For the answer. */
  notes: string[];
}

export const notPushedReason = 'This commit has not been pushed, so nobody else may have seen it.';

function listed(items: string[], most: number, separator: string): string {
  const shown = items.slice(0, most).map((item) => clipped(item, 200));
  return [...shown, ...(items.length > most ? [`and ${items.length - most} more`] : [])].join(separator);
}

export function reviewOf(
  { store, application }: { store: Store; application: Application },
  { unpushed, uncommitted }: LocalCommit,
  checkout: string | undefined,
): Review {
  const { mode, paused, branch } = getDeploymentSettings(store, application.id);
  const untilPush =
    mode === 'automatic' && !paused && `It runs until the next commit on ${branch ?? 'the branch'} is deployed.`;
  const changes = uncommitted
    ? uncommitted.length > 0 &&
      `The checkout has changes that are not committed, and so not deployed: ${listed(uncommitted, 5, ', ')}.`
    : 'git could not tell whether the checkout has changes that are not committed.';
  const details: [string, string | false | undefined][] = [
    ['Checkout', checkout],
    ['Not committed', changes],
    ['Not pushed', unpushed && listed(unpushed.commits, 20, '\n')],
    ['Automatic deployment', unpushed && untilPush],
    [`Left out of the diff`, unpushed?.leftOut.length ? listed(unpushed.leftOut, 200, '\n') : false],
    [
      `Diff against ${unpushed?.base.slice(0, 7)}`,
      unpushed && (unpushed.diff || (!unpushed.leftOut.length && 'No file changes')),
    ],
  ];
  const notPushed = unpushed && `It has ${counted(unpushed.commits.length, 'commit')} that the repository lacks.`;
  return {
    details: details.flatMap(([label, value]) => (value ? { label, value: value.trimEnd() } : [])),
    notes: [notPushed, unpushed && untilPush, changes].filter((note) => typeof note === 'string'),
  };
}
