import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { Configuration } from '../config/environment.ts';
import { readPolicyFile } from '../config/policy.ts';
import { HapiFailure } from '../failure.ts';
import type { Hub } from '../hub/client.ts';
import { sha256 } from '../sha256.ts';

const grantShape = z.object({
  session_id: z.guid(),
  machine_id: z.string().min(1),
  workspace: z.string().min(1),
  roles: z.array(z.enum(['execute', 'review'])).min(1),
});
const grantsShape = z.object({
  version: z.literal(1),
  write_sessions: z.array(grantShape).max(100),
  max_outstanding: z.int().min(1).max(30).default(6),
  max_per_session: z.int().min(1).max(10).default(1),
});

export type Grant = z.output<typeof grantShape> & { max_outstanding: number; max_per_session: number };

/** What the older task tools work with. */
export interface TaskAccess {
  hub: Hub;
  folder: string;
  /** Reads the policy afresh, so that taking a grant away needs no restart. */
  grantFor(sessionId: string, role: 'execute' | 'review'): Grant;
}

export function createTaskAccess(
  hub: Hub,
  { token, stateDir, policyFile, writesEnabled }: Configuration['tasks'],
): TaskAccess {
  return {
    hub,
    folder: join(stateDir, sha256(`${hub.origin}/\0${token}`).slice(0, 24)),
    grantFor(sessionId, role) {
      if (!writesEnabled)
        throw new HapiFailure('WRITES_DISABLED', 'The task tools change nothing without HAPI_CONSOLE_ENABLE_WRITES=1.');
      if (!policyFile || !isAbsolute(policyFile))
        throw new HapiFailure('INVALID_CONFIG', 'The task tools need an absolute path in HAPI_CONSOLE_POLICY_FILE.');
      const { write_sessions, max_outstanding, max_per_session } = readPolicyFile(policyFile, grantsShape);
      const grant = write_sessions.find(({ session_id, roles }) => session_id === sessionId && roles.includes(role));
      if (grant) return { ...grant, max_outstanding, max_per_session };
      throw new HapiFailure(
        'SESSION_NOT_GRANTED',
        `${policyFile} does not give session ${sessionId} the ${role} role.`,
      );
    },
  };
}
