import { z } from 'zod';
import { hapiLimits } from '../../contract/hapi-limits.ts';
import { readExcerpts } from '../excerpts.ts';
import { HapiFailure } from '../failure.ts';
import { agyModes, isAgy, requireAgyMode } from '../hub/agy.ts';
import type { Hub } from '../hub/client.ts';
import { type Outgoing, sendMessage } from '../hub/messages.ts';
import { readSession } from '../hub/sessions.ts';
import { findOperation } from '../ledger/operations.ts';
import { listed, prompt, reviewParagraphs, taskParagraphs, untrusted } from '../prompts.ts';
import { boundedView, sessionView } from '../session-view.ts';
import { shortened } from '../sizes.ts';
import { id, lines, sessionId, taskFields, text } from './fields.ts';
import { targetSessionOf } from './operations.ts';
import { type Tool, tool } from './tool.ts';

const precondition = 'Nothing is sent unless the session is in exactly this permission mode.';
const handoffFields = { instructions: text(8_000), artifact_refs: lines(20).default([]) };

export const messageTools: Tool[] = [
  tool({
    name: 'send_session_message',
    description: 'Sends a prompt to an active session. Follow it with get_message_delivery and read_session_messages.',
    access: 'write',
    input: {
      session_id: sessionId,
      text: text(50_000),
      delivery_mode: z.enum(['queue', 'steer']).default('queue').describe('Only the pi agent can be steered mid-turn.'),
      required_permission_mode: z.enum(agyModes).optional().describe(precondition),
    },
    run: (
      { session_id, text, delivery_mode: deliveryMode, required_permission_mode: requiredMode },
      { hub },
      localId,
    ) => submit(hub, session_id, { text, localId, deliveryMode, requiredMode }),
  }),
  tool({
    name: 'dispatch_task',
    description: 'Queues a task with acceptance criteria for an active session, and asks the agent to report evidence.',
    access: 'write',
    input: {
      ...taskFields,
      required_permission_mode: text(100)
        .optional()
        .describe(`${precondition} AGY must be given request-review or always-proceed.`),
    },
    run: ({ session_id, required_permission_mode: requiredMode, ...task }, { hub }, localId) =>
      submit(hub, session_id, {
        text: prompt(`TASK ${localId}`, taskParagraphs(task)),
        localId,
        requiredMode,
        check(session) {
          const code = requiredMode ? 'AGY_PERMISSION_MODE_INVALID' : 'AGY_DISPATCH_MODE_REQUIRED';
          if (isAgy(session)) requireAgyMode(requiredMode, code, 'required_permission_mode');
        },
      }),
  }),
  tool({
    name: 'prepare_handoff',
    description: "Shows what a handoff would carry, with the session's last 8 messages. It sends nothing.",
    access: 'read',
    input: { session_id: sessionId, ...handoffFields },
    async run({ session_id, instructions, artifact_refs }, context) {
      const source_session = boundedView(sessionView(await readSession(context.hub, session_id)));
      const evidence = await readExcerpts(context, session_id, { limit: 8, characters: 800 });
      const handoff = { source_session, instructions, artifacts: artifact_refs, evidence };
      return shortened(context.redaction.json(handoff), hapiLimits.recordBytes);
    },
  }),
  tool({
    name: 'handoff_session',
    description:
      "Passes work to another session: your instructions, and the source's last 8 messages. No file is copied.",
    access: 'write',
    input: { source_session_id: sessionId, target_session_id: sessionId, ...handoffFields },
    async run({ source_session_id, target_session_id, instructions, artifact_refs }, context, localId) {
      requireAnother(source_session_id, target_session_id);
      const { thinking, metadata } = await readSession(context.hub, source_session_id);
      if (thinking) {
        const message = 'The source session is still working. HAPI says so for 15 seconds after even a quick turn.';
        throw new HapiFailure('SOURCE_BUSY', message);
      }
      const { messages } = await readExcerpts(context, source_session_id, { limit: 8, characters: 700 });
      const source = { session_id: source_session_id, machine_id: metadata?.machineId, workspace: metadata?.path };
      const text = prompt(
        `HANDOFF ${localId}`,
        instructions,
        listed('Artifacts', artifact_refs),
        untrusted('The end of the earlier session', { ...source, messages }),
      );
      return submit(context.hub, target_session_id, { text, localId });
    },
  }),
  tool({
    name: 'review_operation',
    description: 'Asks a session other than the one that did the work to review an operation, changing nothing.',
    access: 'write',
    input: { source_operation_id: id, reviewer_session_id: sessionId, focus: text(8_000), evidence_refs: lines(20) },
    run({ source_operation_id, reviewer_session_id, focus, evidence_refs }, { hub, ledger }, localId) {
      const source = findOperation(ledger, source_operation_id);
      requireAnother(targetSessionOf(source), reviewer_session_id);
      const { action, state, args, result } = source;
      const text = prompt(
        `REVIEW ${localId}`,
        reviewParagraphs(focus, evidence_refs),
        untrusted('The operation', shortened({ action, state, args, result }, hapiLimits.excerptBytes)),
      );
      return submit(hub, reviewer_session_id, { text, localId });
    },
  }),
];

async function submit(hub: Hub, session_id: string, message: Outgoing): Promise<object> {
  await sendMessage(hub, session_id, message);
  return { session_id, local_id: message.localId, delivery: 'submitted', completion: 'unverified' };
}

export function requireAnother(source: string | null, target: string): void {
  if (source === target)
    throw new HapiFailure('SAME_SESSION', 'Choose a session other than the one that did the work.');
}
