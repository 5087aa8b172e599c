/** The command that hands a defect to a coding agent. */
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Handoff, Recipient } from '../../contract/handoffs.ts';
import { limits } from '../../contract/limits.ts';
import type { CallPreview } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  type PreparedCall,
} from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksWithCause } from '../../operator/gate.ts';
import { runningDeployment } from '../releases/running.ts';
import { hubConnection, hubTokenName, readHub } from './connection.ts';
import { type NewHandoff, openHandoff } from './lifecycle.ts';
import { checkRecipient } from './machines.ts';
import { findHandoff, openHandoffs } from './queries.ts';
import { permissionModeOf, sendHandoff } from './send.ts';
import { cleanDefect, handoffText, visible } from './text.ts';

const words = (longest: number) => z.string().trim().min(1).max(longest);

interface Plan {
  handoff: NewHandoff;
  /** Of the Hub connection that it was prepared under. */
  connectedAt: string | undefined;
}

export const defectInput = z.object({
  title: words(160),
  description: words(4_000).describe('What goes wrong, how to reproduce it, and why the code is at fault.'),
  evidence: z
    .array(z.object({ source: words(200), text: z.string().min(1).max(limits.evidenceCharacters) }))
    .min(1)
    .max(limits.evidencePieces)
    .describe('Output that you saw, word for word.'),
  criteria: z.array(words(500)).min(1).max(10).describe('Acceptance criteria that the owner can check.'),
  to: z
    .object({ machineId: words(200), agent: words(40), folder: words(4_096).describe('The code’s checkout there.') })
    .optional(),
  ask,
});

/** What every command that makes a handoff shares. */
export const handingOff = {
  rules: asksWithCause,
  quotesOutput: true,
  run: handOver,
  // The handoff is stored before the Hub hears of it, so without one nothing has happened yet.
  async resume(plan: Plan, context: CallContext): Promise<CallEnd> {
    const stored = findHandoff(context.store, plan.handoff.id);
    return stored ? resultOf(stored) : handOver(plan, context);
  },
} as const;

export const handOff = gatedCommand({
  name: 'hand_off_defect',
  description:
    'Hand a defect in the application’s code to a coding agent. Give "to" from list_coding_machines; without it, the handoff is kept as text for the owner to copy. Only the owner can accept the fix.',
  input: defectInput,
  prepare: prepareHandoff,
  ...handingOff,
});

export async function prepareHandoff(
  { to, ask, ...written }: z.output<typeof defectInput>,
  context: CommandContext,
): Promise<PreparedCall<Plan>> {
  const { store, vault, application } = context;
  const defect = cleanDefect(written, vault.redact);
  const open = openHandoffs(store, application.id);
  refuseRepeat(open, defect.title);

  const connection = to && hubConnection(store);
  const checked = to && connection ? await readHub(context, (hub) => checkRecipient(hub, to)) : null;
  const recipient = checked && { ...checked, machineName: visible(checked.machineName, vault.redact) };
  const id = randomUUID();
  const subject = {
    name: visible(application.name, vault.redact),
    repositoryUrl: application.repositoryUrl && visible(application.repositoryUrl, vault.redact),
    commit: runningDeployment(store, application)?.release.commit ?? null,
  };
  const { title, criteria } = defect;
  const handoff = { id, title, criteria, text: handoffText(id, subject, defect), recipient };
  const inDoubt = recipient && open.find(({ delivery }) => delivery === 'unknown');
  return {
    plan: { handoff, connectedAt: connection?.connectedAt },
    preview: { intent: `Hand off “${title}”`, command: handoff.text, ...describeRecipient(recipient) },
    ask: inDoubt ? `An earlier handoff, “${inDoubt.title}”, may have reached an agent already.` : ask,
  };
}

function refuseRepeat(open: Handoff[], title: string): void {
  const mayHaveArrived = ({ delivery }: Handoff) => delivery !== 'not-sent' && delivery !== 'by-hand';
  if (open.some((each) => each.title === title && mayHaveArrived(each)))
    throw new Refusal(409, 'This defect has an open handoff, which is not sent twice. Read it with list_handoffs.');
  if (open.length >= limits.openHandoffs)
    throw new Refusal(429, `${open.length} handoffs are open. The owner must decide or close some first.`);
}

function describeRecipient(recipient: Recipient | null): Omit<CallPreview, 'intent' | 'command'> {
  if (!recipient) return { target: 'Nowhere: it is kept as text for you to copy', details: [], secrets: [], risks: [] };
  const { agent, machineName, machineId, folder, hubUrl } = recipient;
  const text = `Starts a coding agent on ${machineName}, which can change files and run commands there, and gives this text to its model’s provider.`;
  return {
    target: `${agent} on ${machineName}`,
    details: [
      { label: 'In folder', value: folder },
      { label: 'Permission mode', value: permissionModeOf(recipient) ?? 'The agent’s default' },
      { label: 'Through', value: `${hubUrl}, to machine ${machineId}` },
    ],
    secrets: [hubTokenName],
    risks: [{ kind: 'unconfined', text }],
  };
}

async function handOver({ handoff, connectedAt }: Plan, context: CallContext): Promise<CallEnd> {
  const { store, application, executionId, stop } = context;
  const { recipient } = handoff;
  stop.throwIfAborted();
  if (recipient && hubConnection(store)?.connectedAt !== connectedAt)
    throw new Refusal(
      409,
      'The HAPI connection changed while this call waited, so nothing was sent. Make the call again.',
    );
  openHandoff(context, { ...handoff, applicationId: application.id, executionId });
  if (recipient) await sendHandoff(context, { ...handoff, recipient }, context);
  return resultOf(findHandoff(store, handoff.id) as Handoff);
}

function resultOf({ delivery, problem, recipient }: Handoff): CallEnd {
  const kept = 'It is on the Handoffs screen';
  if (!recipient) return { status: 'succeeded', summary: `Nothing was sent. ${kept}, as text for the owner to copy.` };
  if (delivery === 'not-sent')
    return { status: 'failed', summary: `The handoff was not sent. ${problem} ${kept}, as text to copy.` };
  if (delivery === 'unknown')
    return { status: 'interrupted', summary: `Its delivery is unknown, so do not repeat it. ${problem}` };
  const summary = `The Hub took the handoff for ${recipient.agent} on ${recipient.machineName}. Nothing is fixed yet. ${kept}, where the owner accepts or rejects the work.`;
  return { status: 'succeeded', summary };
}
