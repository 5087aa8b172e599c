import { z } from 'zod';
import { sessionRoute } from '../hub/address.ts';
import { isAgy, requireAgyMode, verifyMode } from '../hub/agy.ts';
import type { Hub } from '../hub/client.ts';
import { readSession, type Session, untilActive } from '../hub/sessions.ts';
import { spawnSession, startedSessionId } from '../hub/spawn.ts';
import { sessionView } from '../session-view.ts';
import { absolute, agent, machineId, sessionId, text } from './fields.ts';
import { type Tool, tool } from './tool.ts';

const permissionMode = text(100)
  .optional()
  .describe("In the agent's own terms. AGY must be given request-review or always-proceed.");

export const startingTools: Tool[] = [
  tool({
    name: 'spawn_session',
    description:
      'Starts a coding agent in a folder on a machine, and waits until the session is active. If the result has a session_id the session exists, whatever else is unverified: do not start another.',
    access: 'write',
    input: {
      machine_id: machineId,
      directory: absolute,
      agent,
      model: text(300).optional(),
      effort: text(100).optional(),
      model_reasoning_effort: text(100).optional(),
      permission_mode: permissionMode,
      yolo: z.boolean().optional().describe('Never asks for approval. AGY refuses it.'),
      session_type: z.enum(['simple', 'worktree']).optional(),
      worktree_name: text(200).optional(),
      service_tier: z.enum(['fast', 'standard']).optional(),
      collaboration_mode: z.enum(['default', 'plan']).optional(),
      copilot_agent_mode: text(100).optional(),
      starting_mode: z.enum(['remote', 'pty']).optional(),
    },
    async run(input, { hub }) {
      const { agent, directory, model, effort, yolo, permission_mode } = input;
      const id = await spawnSession(hub, input.machine_id, {
        agent,
        directory,
        model,
        effort,
        yolo,
        permissionMode: permission_mode,
        modelReasoningEffort: input.model_reasoning_effort,
        sessionType: input.session_type,
        worktreeName: input.worktree_name,
        serviceTier: input.service_tier,
        collaborationMode: input.collaboration_mode,
        copilotAgentMode: input.copilot_agent_mode,
        startingMode: input.starting_mode,
      });
      const session = await untilActive(hub, id);
      const check = agent === 'agy' && permission_mode ? await verifyMode(hub, id, permission_mode) : undefined;
      const view = session && sessionView(session);
      if (view) view.permission_mode = check?.observed_permission_mode ?? view.permission_mode;
      return { session_id: id, session: view, warning: warningFor(session), model_quota: 'unknown', ...check };
    },
  }),
  tool({
    name: 'resume_session',
    description: 'Starts an inactive session again, and waits until it is active. Go on with the session_id returned.',
    access: 'write',
    input: { session_id: sessionId, permission_mode: permissionMode },
    async run({ session_id, permission_mode }, { hub }) {
      const agyMode =
        isAgy(await readSession(hub, session_id)) &&
        requireAgyMode(permission_mode, 'AGY_PERMISSION_MODE_REQUIRED', 'permission_mode');
      const { result } = await restart(hub, session_id, '/resume', { permissionMode: permission_mode });
      return { ...result, ...(agyMode && (await verifyMode(hub, result.session_id, agyMode))) };
    },
  }),
  tool({
    name: 'reopen_session',
    description:
      'Brings an archived session back in the permission mode that it had. Go on with the session_id returned.',
    access: 'write',
    input: { session_id: sessionId },
    async run({ session_id }, { hub }) {
      const before = await readSession(hub, session_id);
      const { result, session } = await restart(hub, session_id, '/reopen', {});
      if (!isAgy(before)) return result;
      return {
        ...result,
        permission_mode: session?.permissionMode ?? null,
        permission_changed: false,
        permission_verification: session?.permissionMode ? 'observed_current_mode' : 'unavailable',
      };
    },
  }),
];

async function restart(hub: Hub, previous: string, route: string, body: object) {
  const reply = await hub.change('POST', sessionRoute(previous, route), body);
  const id = startedSessionId(reply);
  const session = await untilActive(hub, id);
  const result = {
    previous_session_id: previous,
    session_id: id,
    changed: id !== previous,
    resumed: reply.resumed ?? true,
    warning: warningFor(session),
  };
  return { result, session };
}

function warningFor(session: Session | null): string | null {
  return session?.active ? null : 'The session was started, but has not been seen active. Check it with get_session.';
}
