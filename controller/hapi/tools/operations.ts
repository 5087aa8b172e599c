import { hapiLimits } from '../../contract/hapi-limits.ts';
import { HapiFailure } from '../failure.ts';
import { readActivity, readDelivery } from '../hub/delivery.ts';
import { findOperation, newestOperations, type Operation } from '../ledger/operations.ts';
import { jsonBytes, shortened } from '../sizes.ts';
import type { Jobs } from '../terminals/jobs.ts';
import { count, id } from './fields.ts';
import { type Tool, tool } from './tool.ts';

const operationId = id.describe("An operation's id, or the request_id that made it.");
const sendingActions = ['send_session_message', 'dispatch_task', 'handoff_session', 'review_operation'];

export function targetSessionOf({ args, result }: Operation): string | null {
  const named = [result?.session_id, args.target_session_id, args.reviewer_session_id, args.session_id];
  return named.find((each) => typeof each === 'string') ?? null;
}

/** A stored `running` holds only while this process follows the job. */
export function currentResult(jobs: Jobs, { operation_id, result }: Operation): Operation['result'] {
  const isLost = result?.kind === 'command' && result.status === 'running';
  return jobs.current(operation_id) ?? (isLost ? { ...result, status: 'unknown' } : result);
}

/** If the whole is too large, the arguments are shortened, and never the result. */
export function operationView(jobs: Jobs, operation: Operation): Operation {
  const result = currentResult(jobs, operation);
  const room = hapiLimits.resultBytes - 1_000 - jsonBytes(result);
  return { ...operation, args: shortened(operation.args, room), result };
}

export const operationTools: Tool[] = [
  tool({
    name: 'get_operation',
    description:
      'Reads the record of a change. In the states unknown and prepared it may or may not have happened: look at its effect before you ask again.',
    access: 'read',
    input: { operation_id: operationId },
    run: ({ operation_id }, { ledger, jobs }) => operationView(jobs, findOperation(ledger, operation_id)),
  }),
  tool({
    name: 'list_operations',
    description: 'Lists the changes asked of this Hub, newest first, without their arguments and results.',
    access: 'read',
    input: { limit: count(1, 100).default(30) },
    run({ limit }, { ledger, jobs }) {
      const operations = newestOperations(ledger, limit).map((operation) => {
        const { args: _args, result: _result, ...summary } = operation;
        const { status = null, error = null } = currentResult(jobs, operation) ?? {};
        return { ...summary, target_session: targetSessionOf(operation), result_status: status, error };
      });
      return shortened({ operations }, hapiLimits.recordBytes);
    },
  }),
  tool({
    name: 'get_message_delivery',
    description:
      'Asks the Hub whether a message is queued or has reached the agent, also after a lost answer. Invoked does not mean done, and unknown does not mean unsent.',
    access: 'read',
    input: { operation_id: operationId },
    async run({ operation_id }, { hub, ledger }) {
      const operation = findOperation(ledger, operation_id);
      const [session_id, local_id] = [targetSessionOf(operation), operation.operation_id];
      if (!session_id || !sendingActions.includes(operation.action))
        throw new HapiFailure('NO_MESSAGE_ID', `That operation is a ${operation.action}, which sends no message.`);
      const [{ state, availability, lists }, activity] = await Promise.all([
        readDelivery(hub, session_id, local_id),
        readActivity(hub, session_id),
      ]);
      const invoked = state === 'invoked' ? lists.invokedLocalMessages : [];
      const acknowledgements = { succeeded: 'recorded', unknown: 'unknown', failed: null, prepared: null };
      return {
        operation_id: local_id,
        session_id,
        local_id,
        delivery_state: state,
        hub_operation_state: operation.state,
        hub_acknowledgement: acknowledgements[operation.state] ?? 'not_confirmed',
        ...lists,
        delivery_evidence: {
          state,
          correlation: state === 'unknown' ? 'none' : 'local_id',
          evidence: invoked.map(({ invokedAt }) => ({
            local_id,
            invoked_at: invokedAt,
            source: 'native_queued_state',
          })),
        },
        evidence_availability: { queued_state: availability, session: activity.availability },
        agent_activity: {
          active: activity.active,
          thinking: activity.thinking,
          pending_native_approvals: activity.pendingApprovals,
        },
        session_snapshot: { availability: activity.availability, retrieved_at: new Date().toISOString() },
        response_evidence: { state: 'unattributed' },
        task_outcome: 'unverified',
        completion: 'unverified',
        user_acceptance: 'unverified',
      };
    },
  }),
];
