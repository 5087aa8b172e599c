/** The guard compares a new release with the one before it, on the server, for some minutes after the switch. */
import { z } from 'zod';
import { limits } from './limits.ts';

export const guardInput = z
  .strictObject({
    seconds: z
      .int()
      .min(0)
      .max(limits.longestGuardSeconds)
      .describe(`How long it watches, or 0 for no guard. Default: ${limits.guardSeconds}.`),
    rollback: z.boolean().describe('The server rolls a clear regression back, unless the release migrates data.'),
  })
  .partial();

/** `ended` is for a guard that gave no verdict, as when another deployment took the traffic first. */
const guardStatuses = ['watching', 'passed', 'regressed', 'rolled-back', 'rollback-failed', 'ended'] as const;

/** Its texts are redacted. */
const guardEvidence = z.object({
  /** Of the new release's latest requests. */
  requests: z.int(),
  failed: z.int(),
  /** Of the old release's. */
  before: z.object({ requests: z.int(), failed: z.int() }),
  paths: z.array(z.object({ method: z.string(), path: z.string(), status: z.int(), count: z.int() })),
  restarts: z.object({ service: z.string(), count: z.int() }).nullable(),
  log: z.string(),
});
export type GuardEvidence = z.output<typeof guardEvidence>;

export const guardReport = z.object({
  release: z.int(),
  status: z.enum(guardStatuses),
  summary: z.string(),
  /** While it watches, when it will end. Afterwards, when it did. */
  at: z.string(),
  /** It `passed` on its restarts alone. */
  tooFewRequests: z.literal(true).optional(),
  /** Only for a regression. */
  evidence: guardEvidence.optional(),
});
export type GuardReport = z.output<typeof guardReport>;
