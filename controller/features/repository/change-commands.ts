import { relative } from 'node:path';
import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import type { CallPreview } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { type CallEnd, type CommandContext, gatedCommand } from '../../operator/command.ts';
import { ask, intent } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { locate, readText, writeText } from '../../providers/git/checkout/files.ts';
import { openCheckout, repositoryPath, repositoryTarget } from './checkout.ts';

const fileText = z.string().max(limits.commandCharacters);

export const repositoryWrite = gatedCommand({
  name: 'repository_write',
  description:
    'Create or replace a file in your checkout of the repository. The checkout is for trying things: its changes reach neither the repository nor a release.',
  rules: asksWithCause,
  input: z.object({ intent, path: repositoryPath, content: fileText, ask }),

  async prepare({ intent, path: given, content, ask }, context) {
    const { folder, path } = await findFile(context, given);
    return { plan: { folder, path, content }, ask, preview: preview(intent, `Write ${path}\n${content}`) };
  },

  async run({ folder, path, content }) {
    await writeText(folder, path, content);
    return done(`Wrote ${path}.`);
  },
});

export const repositoryEdit = gatedCommand({
  name: 'repository_edit',
  description: 'Replace one passage of a file in your checkout of the repository. It must occur exactly once.',
  rules: asksWithCause,
  input: z.object({ intent, path: repositoryPath, oldText: fileText.min(1), newText: fileText, ask }),

  async prepare({ intent, path: given, oldText, newText, ask }, context) {
    const plan = { ...(await findFile(context, given)), oldText, newText };
    await editedText(plan);
    const change = `Edit ${plan.path}\n${oldText.replace(/^/gm, '- ')}\n${newText.replace(/^/gm, '+ ')}`;
    return { plan, ask, preview: preview(intent, change) };
  },

  async run(plan) {
    await writeText(plan.folder, plan.path, await editedText(plan));
    return done(`Edited ${plan.path}.`);
  },
});

export const repositoryReset = gatedCommand({
  name: 'repository_reset',
  description:
    "Replace your checkout of the repository with a branch, tag or commit, dropping your changes. A checkout without changes follows the application's branch by itself.",
  rules: asksWithCause,
  input: z.object({
    intent,
    ref: z.string().trim().min(1).max(250).optional().describe("Default: the application's branch."),
    ask,
  }),

  async prepare({ intent, ref, ask }, { sources, application, stop, quit }) {
    const { commit } = await sources.resolve(application, ref, AbortSignal.any([stop, quit]));
    const change = `Replace the checkout, and any changes in it, with commit ${commit}`;
    return { plan: { commit }, ask, preview: preview(intent, change) };
  },

  async run({ commit }, { checkouts, application, operation, stop, quit }) {
    return done((await checkouts.reset(application, commit, operation.seq, AbortSignal.any([stop, quit]))).description);
  },
});

/** The path is the one behind any link, so that the owner reads which file really changes. */
async function findFile(context: CommandContext, given: string): Promise<{ folder: string; path: string }> {
  const { folder } = await openCheckout(context);
  return { folder, path: relative(folder, await locate(folder, given)) || '.' };
}

async function editedText(edit: { folder: string; path: string; oldText: string; newText: string }): Promise<string> {
  const text = await readText(edit.folder, edit.path);
  // A model writes plain line feeds, whatever the file has.
  const fit = (passage: string) => (text.includes('\r\n') ? passage.replace(/\r?\n/g, '\r\n') : passage);
  const parts = text.split(text.includes(edit.oldText) ? edit.oldText : fit(edit.oldText));
  if (parts.length === 2) return parts.join(fit(edit.newText));
  throw new Refusal(
    400,
    parts.length === 1
      ? `${edit.path} does not hold that passage. Read the file, and copy the passage exactly.`
      : `${edit.path} holds that passage ${parts.length - 1} times. Give more of the text around it.`,
  );
}

function preview(intent: string, command: string): CallPreview {
  return { intent, target: repositoryTarget, command, details: [], secrets: [], risks: [] };
}

const done = (summary: string): CallEnd => ({ status: 'succeeded', summary });
