/** The older tools that send work, each only to a session that their own policy file names. */
import { z } from 'zod';
import { readExcerpts } from '../excerpts.ts';
import { HapiFailure } from '../failure.ts';
import { staleRevision } from '../ledger/plans.ts';
import { prompt, reviewParagraphs, taskParagraphs, untrusted } from '../prompts.ts';
import { dispatch, findTask, reviseTask } from '../tasks/dispatch.ts';
import { editTasks, readTasks } from '../tasks/task-file.ts';
import { count, id, lines, requestId, taskFields, text } from './fields.ts';
import { requireAnother } from './messages.ts';
import { type Tool, tool } from './tool.ts';

const confirm = z.literal(true).describe('Says that the user has asked for this.');
const grantedSession = z.guid().describe('A session that HAPI_CONSOLE_POLICY_FILE names.');
const sending = { request_id: requestId, enqueue_if_busy: z.boolean().default(false), confirm };

export const taskTools: Tool[] = [
  tool({
    name: 'send_task',
    description:
      'Sends a task to a session that the task policy lets execute. For any other session, use dispatch_task.',
    access: 'write',
    older: true,
    input: {
      ...sending,
      ...taskFields,
      session_id: grantedSession,
      artifact_refs: lines(20).optional(),
      max_minutes: count(1, 240).default(45).describe('Told to the agent, and not enforced.'),
      max_iterations: count(1, 5).default(2),
    },
    run({ confirm: _, ...input }, context) {
      const budget = `Stop and report after ${input.max_minutes} minutes or ${input.max_iterations} attempts.`;
      const compose = async () => ({ body: prompt(taskParagraphs(input), budget) });
      return dispatch(context, { kind: 'execution', sessionId: input.session_id, input, compose });
    },
  }),
  tool({
    name: 'request_review',
    description: 'Asks another session, which the task policy lets review, to check a task from send_task.',
    access: 'write',
    older: true,
    input: {
      ...sending,
      source_task_id: id,
      reviewer_session_id: grantedSession,
      focus: text(8_000),
      evidence_refs: lines(20).min(1),
      max_minutes: count(1, 120).default(30),
    },
    run({ confirm: _, ...input }, { taskAccess, redaction }) {
      async function compose() {
        const source = findTask(readTasks(taskAccess.folder), input.source_task_id);
        if (source.kind !== 'execution' || source.delivery === 'rejected')
          throw new HapiFailure('TASK_NOT_REVIEWABLE', 'Only a task from send_task that was not rejected is reviewed.');
        requireAnother(source.session_id, input.reviewer_session_id);
        const query = { limit: 12, characters: 700 };
        const snapshot = await readExcerpts({ hub: taskAccess.hub, redaction }, source.session_id, query);
        const { title, instructions, acceptance_criteria, expected_outputs } = source;
        const task = { title, instructions, acceptance_criteria, expected_outputs, messages: snapshot.messages };
        return {
          body: prompt(
            reviewParagraphs(input.focus, input.evidence_refs),
            untrusted('The task, with the end of its session,', task),
            `Stop and report after ${input.max_minutes} minutes.`,
          ),
          fields: {
            title: `Review: ${title}`,
            review_of: source.task_id,
            source_session_id: source.session_id,
            snapshot,
          },
        };
      }
      return dispatch(
        { taskAccess, redaction },
        { kind: 'review', sessionId: input.reviewer_session_id, input, compose },
      );
    },
  }),
  tool({
    name: 'record_task_decision',
    description: "Records the user's verdict on a task, which frees its session for another. The agent is not told.",
    access: 'write',
    older: true,
    input: {
      task_id: id,
      expected_revision: count(1, Number.MAX_SAFE_INTEGER),
      verdict: z.enum(['accepted', 'changes_requested', 'rejected']),
      rationale: text(4_000),
      evidence_refs: lines(20).min(1),
      confirm,
    },
    run: ({ task_id, expected_revision, verdict, rationale, evidence_refs }, { taskAccess, redaction }) =>
      editTasks(taskAccess.folder, (tasks) => {
        const task = findTask(tasks, task_id);
        taskAccess.grantFor(task.session_id, task.kind === 'review' ? 'review' : 'execute');
        if (task.revision !== expected_revision) throw staleRevision('task', task.revision);
        if (task.delivery === 'rejected')
          throw new HapiFailure('TASK_REJECTED', 'This task never reached its session, so there is nothing to decide.');
        const decision = { verdict, rationale, evidence_refs, at: new Date().toISOString(), basis: 'caller_reported' };
        return { task: reviseTask(task, 'decision_recorded', { decision: redaction.json(decision) }) };
      }),
  }),
];
