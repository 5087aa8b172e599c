/** The ledger's events and report, in HALO's names, and Hallvi's own history as the owner's screen reads it. */
import type { ActivityItem } from './activity.ts';

export const eventKinds = ['observe', 'outcome', 'remember', 'recall', 'act', 'revise'] as const;
export type EventKind = (typeof eventKinds)[number];

/** In the order of their columns. */
export const extraFields = ['trigger', 'form', 'about', 'target', 'made_by', 'governance'] as const;
export type ExtraField = (typeof extraFields)[number];

export const fieldChoices = {
  trigger: ['request', 'self'],
  form: ['silence', 'communication', 'preparation', 'execution'],
  made_by: ['agent', 'user'],
  governance: ['approved', 'bounded', 'none'],
} as const;
type Choice<Field extends keyof typeof fieldChoices> = (typeof fieldChoices)[Field][number];

/** A kind, with the fields that it has. */
export type KindFields =
  | { kind: 'observe' | 'remember' | 'recall' }
  | { kind: 'act'; trigger: Choice<'trigger'>; form: Choice<'form'> }
  | { kind: 'outcome'; about: string }
  | { kind: 'revise'; target: string; made_by: Choice<'made_by'>; governance: Choice<'governance'> };

export interface LedgerEvent extends Partial<Record<ExtraField, string>> {
  id: string;
  ts: string;
  agent: string;
  session: string;
  kind: EventKind;
  summary: string;
  uses: string[];
}

export interface ReportRow {
  name: string;
  observed: boolean;
  /** At most three. */
  evidence: string[];
  /** What to say in place of evidence. */
  note: string;
}

export interface Report {
  events: number;
  sessions: number;
  from: string;
  to: string;
  /** The highest level that the trace supports, as an index of `levels`. */
  level: number;
  channels: ReportRow[];
  steps: ReportRow[];
  /** An act, its outcome, a revision that followed and a later act. */
  chain: string[] | null;
  levels: ReportRow[];
  /** What the next level needs. */
  next: string | null;
}

/** What Hallvi's own events are about, with the History screen's word for each. */
export const topicLabels = {
  request: 'Request',
  approval: 'Approval asked',
  decision: 'Decision',
  execution: 'Call',
  result: 'Result',
  ending: 'Ending',
  record: 'Record',
  recall: 'Records read',
  release: 'Release',
  guard: 'Guard',
  schedule: 'Scheduled job',
  incident: 'Incident',
  mode: 'Mode',
  exception: 'Exception to the mode',
  recipe: 'Recipe',
  variables: 'Variables',
  project: 'Project',
  preview: 'Preview',
  handoff: 'Handoff',
  verdict: 'Verdict',
  removal: 'Removal',
} as const;
export type Topic = keyof typeof topicLabels;

export interface HistoryEvent extends LedgerEvent {
  /** Null for an event that Hallvi did not write. */
  topic: Topic | null;
}

export interface HistoryPage {
  /** Newest first. */
  events: HistoryEvent[];
  /** The `before` that reads on. A search may stop short of a full page and still have one. */
  older: number | null;
  /** By the id of each event that is the latest about a call. */
  calls: Record<string, ActivityItem>;
}

export interface Why {
  /** The event, what led to it and what came of it, oldest first. */
  events: HistoryEvent[];
  moreBefore: boolean;
  moreAfter: boolean;
}
