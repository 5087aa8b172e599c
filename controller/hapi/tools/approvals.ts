import { z } from 'zod';
import { hapiLimits } from '../../contract/hapi-limits.ts';
import { HapiFailure } from '../failure.ts';
import { checkedId, sessionRoute } from '../hub/address.ts';
import { activeSession, readSession } from '../hub/sessions.ts';
import { boundedView, sessionView } from '../session-view.ts';
import { shortened } from '../sizes.ts';
import { id, lines, sessionId, text } from './fields.ts';
import { type Tool, tool } from './tool.ts';

export const approvalTools: Tool[] = [
  tool({
    name: 'list_permission_requests',
    description: "Lists what a session's agent is waiting to be allowed to do, and what was answered before.",
    access: 'read',
    input: { session_id: sessionId },
    async run({ session_id }, { hub, redaction }) {
      const view = boundedView(sessionView(await readSession(hub, session_id)));
      const found = { session_id, requests: view.pending_requests, completed: view.completed_requests };
      return shortened(redaction.json(found), hapiLimits.recordBytes);
    },
  }),
  tool({
    name: 'respond_permission',
    description:
      "Answers a coding agent's waiting request. Read it first, and approve only what the user's own request covers. It cannot answer Hallvi's approvals.",
    access: 'write',
    input: {
      session_id: sessionId,
      permission_request_id: id.describe('A key of requests in list_permission_requests.'),
      decision: z.enum(['approved', 'approved_for_session', 'denied', 'abort']),
      mode: text(100).optional().describe('A permission mode to change to, on approving.'),
      allow_tools: lines(20).optional(),
      answers: z.record(z.string(), z.unknown()).optional().describe('For a request that asks the user questions.'),
    },
    async run({ session_id, permission_request_id, decision, mode, allow_tools, answers }, { hub }) {
      const route = sessionRoute(session_id, `/permissions/${checkedId(permission_request_id)}`);
      const stale = new HapiFailure('STALE_PERMISSION_REQUEST', 'That request is not waiting. List them again.');
      const { agentState } = await activeSession(hub, session_id);
      if (!Object.hasOwn(agentState?.requests ?? {}, permission_request_id)) throw stale;
      const answered = decision.startsWith('approved')
        ? hub.change('POST', `${route}/approve`, { decision, mode, allowTools: allow_tools, answers })
        : hub.change('POST', `${route}/deny`, { decision });
      await answered.catch((error) => {
        throw error.httpStatus === 404 ? stale : error;
      });
      return { session_id, permission_request_id, decision, submitted: true, resolved: 'unverified' };
    },
  }),
];
