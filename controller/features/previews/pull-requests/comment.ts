/** The comment may be public. It holds only Hallvi's own words, commit ids and the public address: no title, branch name or log. */
import { createHash } from 'node:crypto';
import { previewRequest } from './refs.ts';
import type { Status } from './status.ts';

/** Two projects may preview one repository. */
export const markerOf = (applicationId: string): string =>
  `<!-- hallvi preview ${createHash('sha256').update(applicationId).digest('hex').slice(0, 16)} -->`;

export function commentOf(status: Status): string {
  const { stage, running } = status;
  const runs = running && stage !== 'ready' && `The preview runs ${running.commit.slice(0, 7)}.`;
  const address =
    running &&
    (running.publicUrl
      ? `It is at ${running.publicUrl}, behind the project’s password.`
      : 'It has no public address. The owner opens it from Hallvi.');
  return [headline(status), [runs, address].filter(Boolean).join(' ')].filter(Boolean).join('\n\n');
}

function headline({ pull, stage, commit }: Status): string {
  const short = commit.slice(0, 7);
  const again = pull.fork ? 'The owner can ask for it again.' : 'A new commit gets a new preview.';
  return {
    queued: `**Preview waiting.** Hallvi builds ${short} once its other work is done.`,
    'no-room': `**Preview waiting.** The project has as many previews as it may. Hallvi builds ${short} when there is room.`,
    fork: `**Preview waiting.** This comes from a fork, so each commit needs the owner’s approval. To ask for it, the owner or their agent sends this to Hallvi:\n\n\`\`\`\n${previewRequest(pull)}\n\`\`\``,
    'awaiting-approval': `**Preview waiting.** The owner has yet to approve ${short} in Hallvi.`,
    building: `**Preview building.** Hallvi is starting ${short}.`,
    ready: `**Preview ready.** It runs ${short}.`,
    failed: `**Preview failed.** ${short} did not start. The owner can read why in Hallvi. ${again}`,
    declined: `**Preview declined.** The owner did not approve ${short}. ${again}`,
    'by-hand': '**Preview started by hand.** Hallvi does not update it with new commits.',
    ended: `**Preview ended.** The preview of ${short} expired or was removed. ${again}`,
    'turned-off': '**Previews turned off.** Hallvi builds no new commits of pull requests.',
    closed: '**Preview ended.** The pull request was closed.',
    merged: '**Preview ended.** The pull request was merged.',
  }[stage];
}
