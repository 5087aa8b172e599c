import { z } from 'zod';
import { oneLine } from '../../contract/inputs.ts';
import { clipped, counted } from '../../contract/text.ts';
import { ago, duration } from '../../contract/time.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { type CallContext, type CallEnd, gatedCommand, openCommand } from '../../operator/command.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { getApplication } from '../../store/applications.ts';
import { projectView } from '../projects/views.ts';
import { checkout, readCheckout, ref, withCheckout } from '../releases/inputs.ts';
import { hostOf } from '../releases/running.ts';
import { endNow, nothingLeft, removalScript } from './end.ts';
import { findByRef } from './names.ts';
import { preparePreview } from './plan.ts';
import { previewRunner } from './start.ts';

const dataFlag = '--data';
const usage = `Write /preview with one branch, tag or commit, as in: /preview fix-login. Add ${dataFlag} to fill it from the newest backup. /preview off fix-login ends it, and /preview alone lists them.`;

export const preview = gatedCommand({
  name: 'preview',
  description:
    'Start a branch or commit as a short-lived application of its own, beside this one and apart from its data and secrets. Calling it again updates that. Send /status, /logs, /request and /exec to the application that it returns.',
  rules: asksWithCause,
  printsProgress: true,
  usesSettings: ['recipe', 'project'],
  slash: {
    words: '/preview',
    help: 'Start a branch as a short-lived application, or update that',
    parse(text) {
      const { rest, checkout } = readCheckout(text);
      const words = rest.split(/\s+/).filter(Boolean);
      const [ref, more] = words.filter((word) => word !== dataFlag);
      if (more || ref?.startsWith('-') || !(ref || checkout)) return undefined;
      return { ref, checkout, data: words.includes(dataFlag) || undefined };
    },
    usage,
    argument: ({ ref, checkout, data }) => `${withCheckout(ref, checkout) ?? ''} ${data ? dataFlag : ''}`.trim(),
  },
  verb: {
    name: 'preview',
    description: 'Starts or updates a short-lived application for a branch. Use the returned id with the other tools.',
    inputs: { ref: '', checkout: '', data: 'Fill it from the newest backup.' },
    positional: ['ref'],
    harmless: true,
  },
  input: z
    .object({
      ref: ref.describe('A branch, tag or commit.'),
      checkout,
      data: z.boolean().optional().describe('Fill it from the newest backup, in place of any data that it has.'),
    })
    .refine(({ ref, checkout }) => ref || checkout, 'Name the branch, tag or commit to preview, as "ref".'),
  result: z.object({
    applicationId: z.string(),
    /** Its private link. */
    address: z.string().nullable(),
    commit: z.string(),
    expiresAt: z.string(),
    publicUrl: z.string().optional(),
  }),
  prepare: (input, context) => preparePreview(context, input),
  ...previewRunner,
});

interface EndPlan {
  applicationId: string;
  name: string;
}

async function end({ applicationId, name }: EndPlan, context: CallContext): Promise<CallEnd> {
  const said = await endNow(context, applicationId, 'was ended on request');
  return said === nothingLeft
    ? { status: 'succeeded', summary: `Ended the preview ${name}. ${said}` }
    : { status: 'failed', summary: `The preview ${name} has not gone yet. ${said}` };
}

export const endPreview = gatedCommand({
  name: 'end_preview',
  description: 'Remove a preview of this application, with all its data.',
  rules: asksWithCause,
  slash: {
    words: '/preview off',
    help: 'Remove a preview, with its data',
    parse: (ref) => ({ ref: ref || undefined }),
    usage,
    argument: ({ ref }) => ref,
  },
  verb: { name: 'end-preview', description: 'Removes a preview.', inputs: { ref: '' }, positional: ['ref'] },
  input: z.object({ ref: oneLine(250).optional().describe('As it was asked for. Default: the only one.') }),

  prepare({ ref }, { store, application }) {
    const found = findByRef(store, application, ref);
    const own = getApplication(store, found.applicationId);
    return {
      plan: { applicationId: own.id, name: own.name },
      preview: {
        intent: `End the preview of ${clipped(found.ref, 80)}`,
        target: hostLabel(hostOf(own)),
        steps: [
          `Remove the containers, volumes, networks, images, routes and folder of ${own.name}`,
          'Forget it, with its conversation',
        ],
        command: removalScript(store, own.id) ?? '# Nothing of it is on the server.',
        details: [],
        secrets: [],
        risks: [{ kind: 'disrupts', text: 'What the preview has stored goes with it.' }],
      },
    };
  },
  run: end,
  resume: end,
});

export const listPreviewsCommand = openCommand({
  name: 'list_previews',
  description: 'The project’s environments and previews, with the commit that each runs.',
  onlyReads: true,
  slash: { words: '/preview', help: 'List the project’s environments and previews', usage },
  input: z.object({}),
  result: z.object({
    previews: z.array(
      z.object({
        applicationId: z.string(),
        ref: z.string(),
        state: z.string(),
        commit: z.string().nullable(),
        address: z.string().nullable(),
        expiresAt: z.string(),
      }),
    ),
  }),
  intent: () => 'List the previews',

  run(_input, context) {
    const { projectId } = context.application;
    const { environments = [], previews = [] } = projectId ? projectView(context, projectId) : {};
    const running = (release: { commit: string } | null) =>
      release ? `runs ${release.commit.slice(0, 7)}` : 'runs no release';
    const lines = [
      ...environments.map(({ environment, name, release }) => `${environment} (${name}) ${running(release)}.`),
      previews.length > 0
        ? `${counted(previews.length, 'preview')}:`
        : 'There is no preview. /preview BRANCH starts one.',
      ...previews.map(({ ref, name, state, release, address, publicUrl, createdAt, expiresAt, problem }) => {
        const left = duration(Math.max(0, Date.parse(expiresAt) - Date.now()));
        const ready = `${running(release)}${address ? ` at ${publicUrl ?? address}` : ''}. It began ${ago(Date.now() - Date.parse(createdAt))}, and ends in ${left}.`;
        return `${ref} (${name}) ${state === 'ready' ? ready : `is ${state}. ${problem ?? ''}`}`.trim();
      }),
    ];
    const items = previews.map(({ applicationId, ref, state, release, address, expiresAt }) => ({
      applicationId,
      ref,
      state,
      commit: release?.commit ?? null,
      address,
      expiresAt,
    }));
    return {
      status: 'succeeded',
      summary: lines.join('\n'),
      result: { previews: items },
      ownFields: ['applicationId', 'state', 'commit', 'address', 'expiresAt'],
    };
  },
});
