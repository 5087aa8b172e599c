import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { Refusal } from '../../contract/refusal.ts';
import { type CommandContext, gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { markConnection } from '../../providers/connections.ts';
import { parseRepositoryAddress } from '../../providers/git/address.ts';
import { type FileChange, readChanges } from '../../providers/git/checkout/changes.ts';
import { branchFor, openPullRequest, type Proposal, repositoryAt } from '../../providers/github/pull-requests.ts';
import { apiFor, tokenName } from '../connections/provider-call.ts';
import { openCheckout } from './checkout.ts';

export const pullRequest = gatedCommand({
  name: 'open_pull_request',
  description:
    'Propose files that you changed in your checkout of the repository as a GitHub pull request. Use it only for what makes the application operable, such as a Dockerfile, a Compose file or a health endpoint. The owner merges it; you cannot. Calling it again with the same changes finds the same pull request.',
  rules: asksWithCause,
  input: z.object({
    title: z.string().trim().min(1).max(200).regex(/^.*$/, 'Write it on one line'),
    body: z.string().trim().max(10_000).describe('Why the change is needed, and how you tried it.'),
    paths: z
      .array(z.string().min(1).max(1_000))
      .min(1)
      .max(50)
      .describe('The text files that you added, changed or deleted.'),
    ask,
  }),

  async prepare({ title, body, paths, ask }, context) {
    const { store, sources, application, stop, quit } = context;
    const signal = AbortSignal.any([stop, quit]);
    const connection = markConnection(store, 'github');
    const checkout = await openCheckout(context);
    const repository = repositoryAt(
      apiFor(context, connection),
      parseRepositoryAddress(application.repositoryUrl ?? '', '/').url,
    );
    const { branch: base, commit: parent } = await sources.head(application, signal);
    if (!base)
      throw new Refusal(409, 'This application follows a tag or a commit. A pull request needs a branch to go to.');

    const changesTo = async (commit: string, files: string[]) => {
      const original = await sources.export(application, commit, signal);
      return readChanges(original.folder, checkout.folder, files).finally(original.dispose);
    };
    const changes = await changesTo(checkout.commit, paths);
    // The checkout may be of any commit. Starting there would bring along commits that the diff does not show.
    if (parent !== checkout.commit) {
      const onBase = await changesTo(
        parent,
        changes.map(({ path }) => path),
      );
      const moved = changes.find(({ path, diff }) => !onBase.some((each) => each.path === path && each.diff === diff));
      if (moved)
        throw new Refusal(
          409,
          `${moved.path} is different on ${base} from what your checkout began with. Use repository_reset, and make the change again if it is still needed.`,
        );
    }
    const diff = wholeDiff(context, changes, `${title}\n${body}`);
    const proposal: Proposal = {
      repository,
      base,
      parent,
      title,
      body,
      files: changes.map(({ diff: _, ...file }) => file),
    };
    const preview = {
      intent: `Open the pull request “${title}”`,
      target: `GitHub: ${repository}`,
      command: diff,
      details: [
        { label: 'New branch', value: `${branchFor(proposal)}, from commit ${parent.slice(0, 7)}` },
        { label: 'Proposed for', value: base },
        { label: 'Description', value: body },
      ],
      secrets: [tokenName(connection)],
      risks: [],
    };
    const workflow = changes.find(({ path }) => path.startsWith('.github/'));
    const reason =
      workflow && `GitHub may run ${workflow.path} with the repository’s secrets before anyone has merged it.`;
    return { plan: { connection, proposal }, preview, ask: reason ?? ask };
  },

  async run({ connection, proposal }, context) {
    const { url, state } = await openPullRequest(apiFor(context, connection), proposal);
    if (state === 'was-closed')
      return {
        status: 'failed',
        summary: `This change was proposed in ${url}, which has been closed or merged. It was not proposed again.`,
      };
    const what = state === 'opened' ? 'Opened' : 'This change is already proposed in';
    return {
      status: 'succeeded',
      summary: `${what} ${url}. Nothing reaches ${proposal.base} until the owner merges it.`,
    };
  },
});

/** The whole diff, if it is fit to show the owner and to send with `words`. */
function wholeDiff({ vault }: CommandContext, changes: FileChange[], words: string): string {
  const diff = changes.map((change) => change.diff).join('');
  if (!diff)
    throw new Refusal(409, 'None of those files differs from the repository. Change them in your checkout first.');
  if (diff.length > limits.commandCharacters)
    throw new Refusal(400, 'The diff is too long for the owner to read in an approval. Propose a smaller change.');
  const secret = vault.heldIn([words, ...(diff.match(/(?<=^\+).*/gm) ?? [])].join('\n'));
  if (secret)
    throw new Refusal(400, `The change holds the value of the secret ${secret}. Refer to it by name instead.`);
  return diff;
}
