/** Code defects that Pi hands to coding agents, and the HAPI Hub that carries them. */

import { z } from 'zod';
import type { Registration } from './agents.ts';
import { connectionInput } from './connections.ts';
import { labelled } from './field-labels.ts';
import { optional } from './inputs.ts';

/** What coding agents on this computer may do through `hallvi hapi`. With `none`, the token is in the vault alone. */
const agentAccesses = ['none', 'observer', 'owner'] as const;
export type AgentAccess = (typeof agentAccesses)[number];

/** All that is kept of the Hub outside the vault. */
export interface HubConnection {
  url: string;
  /** The owner accepted plain HTTP to another machine. */
  allowHttp: boolean;
  /** What the token opened when it was checked. */
  found: string;
  connectedAt: string;
  agentAccess: AgentAccess;
}

export interface HubStatus {
  hub: HubConnection | null;
  /** Where the token is copied to while coding agents have access. */
  tokenFile: string;
  registrations: Registration[];
}

export const hubInput = labelled(
  { url: 'Hub address' },
  z.object({
    url: z.string().trim().min(1, 'Give the Hub’s address.').max(2_000),
    token: connectionInput.shape.token.refine(
      (token) => token.length >= 8,
      'A Hub’s token has at least 8 characters. Copy it again.',
    ),
    allowHttp: z.boolean().default(false),
  }),
);
export type HubInput = z.output<typeof hubInput>;

export const agentAccessInput = z.object({ agentAccess: z.enum(agentAccesses) });

/** The coding agent that a handoff goes to. */
export interface Recipient {
  hubUrl: string;
  machineId: string;
  machineName: string;
  agent: string;
  folder: string;
}

/**
 * `by-hand` is text for the owner to copy, and `submitted` is only the Hub's word that it took the text.
 * `queued` and `delivered` were seen in the session's own queue.
 */
export type HandoffDelivery = 'by-hand' | 'not-sent' | 'unknown' | 'submitted' | 'queued' | 'delivered';

/** `ended` may be resumed in HAPI. `gone` was deleted there. */
export type AgentActivity = 'working' | 'asking' | 'idle' | 'ended' | 'gone';

/** One inspection of the agent's session. */
export interface Sighting {
  at: string;
  /** Null when the session could not be read. `problem` says why, or why its messages could not. */
  activity: AgentActivity | null;
  problem: string | null;
  /** The last activity that was read. It outlasts a failed inspection, so that a dropped connection repeats no notification. */
  known: { activity: AgentActivity; since: string } | null;
}

export const handoffDecisionInput = z.object({
  /** `closed` judges no work: there was none, or it no longer matters. */
  verdict: z.enum(['accepted', 'rejected', 'closed']),
  note: optional(z.string().trim().max(2_000)),
});
export type HandoffDecision = z.output<typeof handoffDecisionInput>;

/** Every text in it is redacted. */
export interface Handoff {
  id: string;
  applicationId: string;
  executionId: string;
  title: string;
  criteria: string[];
  /** Exactly what the approval showed, and what is sent. */
  text: string;
  recipient: Recipient | null;
  sessionId: string | null;
  delivery: HandoffDelivery;
  /** Why it is `not-sent` or `unknown`. */
  problem: string | null;
  sighting: Sighting | null;
  /** The agent's latest words. Nothing checks them, and nothing follows from them. */
  claim: { text: string; at: string } | null;
  /** Only the owner makes one. Until then the handoff is open. */
  decision: (HandoffDecision & { at: string }) | null;
  createdAt: string;
}

export interface HandoffItem extends Handoff {
  /** Its call is under way, so `delivery` is only what would stand if Hallvi stopped now. */
  sending: boolean;
  need: HandoffNeed | null;
}

/** Why an open handoff goes no further without the owner. None repeats an agent's words. */
export const handoffNeeds = {
  'by-hand': 'Yours to give to a coding agent',
  'not-sent': 'It was not sent',
  unknown: 'It may not have arrived',
  asking: 'Its agent waits for you in HAPI',
  stopped: 'Its agent has stopped',
  unfollowed: 'Its Hub is not connected',
} as const;
export type HandoffNeed = keyof typeof handoffNeeds;

export interface WaitingHandoff extends Pick<Handoff, 'id' | 'title'> {
  need: HandoffNeed;
  since: string;
}
