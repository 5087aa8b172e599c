/** What the agent routes answer. Released fields stay as they are: only add. Times are ISO strings. */
import type { GuardReport } from './guard.ts';
import { splitProgramText } from './program-text.ts';

export const permissionModes = ['always-ask', 'pi-decides', 'bypass'] as const;
export type PermissionMode = (typeof permissionModes)[number];

/** They are listed from the strictest. */
export const stricterMode = (a: PermissionMode, b: PermissionMode): PermissionMode =>
  permissionModes.indexOf(a) < permissionModes.indexOf(b) ? a : b;

export const modeLabels: Record<PermissionMode, string> = {
  'always-ask': 'Always ask',
  'pi-decides': 'Hallvi decides',
  bypass: 'Bypass',
};

/** Where a request was written. A label only: it grants nothing. */
export type Origin = 'cli' | 'mcp' | 'owner' | 'hallvi';
export type Delivery = 'next' | 'steer';

export type RequestStatus =
  | 'queued'
  | 'working'
  | 'waiting-for-approval'
  | 'waiting-for-input'
  | 'completed'
  | 'failed'
  | 'cancelled'
  | 'interrupted';
export type OperationStatus = 'open' | 'completed' | 'failed' | 'aborted';
export type CallStatus = 'awaiting-approval' | 'running' | 'succeeded' | 'failed' | 'declined' | 'interrupted';
export type ConversationStatus = 'idle' | 'working' | 'interrupted';

export interface Condition {
  tone: 'muted' | 'live' | 'warn' | 'bad';
  text: string;
  nextStep?: string;
  /** When the evidence behind this condition was observed. */
  observedAt?: string;
}

/** For the owner's eyes. On the wire it stays "Checks held", which scripts match on. */
export function conditionText({ tone, text }: Pick<Condition, 'tone' | 'text'>): string {
  return tone === 'live' ? text.replace('Checks held', 'Checks passed') : splitProgramText(text).sentences;
}

export interface AppItem {
  id: string;
  name: string;
  source: string;
  condition: Condition;
  stack: string;
  address: string | null;
  permissionMode: PermissionMode;
  mainChatId: string;
  /** Only in a project. A preview has a `parentId` and no environment. */
  project?: { id: string; name: string; environment: string | null; parentId: string | null };
}

export interface Evidence {
  toolCallId: string | null;
  executionId: string;
  tool: string;
  target: string | null;
  input: string;
  inputTruncated: boolean;
  status: CallStatus;
  exitCode: number | null;
  startedAt: string;
  finishedAt: string | null;
  output: string;
  outputTruncated: boolean;
  /** What the call is for, in its caller's words. */
  intent: string;
  /** How the call ended, in Hallvi's words. */
  summary: string | null;
}

export interface Attention {
  kind: 'approval' | 'input' | 'interrupted';
  reason: string;
  page: string;
  executionId?: string;
  requestedAt?: string;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  /** Null when the model has no list price, as with a local model or a subscription. */
  costUsd: number | null;
}

export interface Outcome {
  applicationId: string;
  chatId: string;
  requestKey: string;
  status: RequestStatus;
  operation: {
    id: string;
    status: OperationStatus;
    startedAt: string;
    endedAt: string | null;
    requestKeys: string[];
    usage: Usage;
  } | null;
  answer: string | null;
  answerTruncated: boolean;
  /** Only for a command that declares one, once it has succeeded. */
  result?: unknown;
  failure: string | null;
  /** While it is queued, this is what the work before it needs. */
  attention: Attention | null;
  /** Only while it is queued: the request under way, and how many others come first. */
  behind?: { requestKey: string; text: string; status: RequestStatus; queuedBefore: number };
  /** Only if the owner closed any of its cards without an answer: what each asked for. */
  dismissed?: string[];
  /** Only for a release that the server guards. It goes on changing for some minutes after the request has ended. */
  guard?: GuardReport;
  /** The release that went live although its call was interrupted. Hallvi may learn of it after the request has ended. */
  wentLive?: number;
  evidence: Evidence[];
  evidenceOmitted: number;
  /** The key of the request that carries the work on, once the owner has answered this operation's card. */
  followUpRequestKey: string | null;
}

export type RecordStatus = 'info' | 'verified' | 'failed' | 'warning';
export type RecordRole = 'recommendation' | 'status' | 'outcome';

export interface RecordItem {
  id: string;
  title: string;
  status: RecordStatus;
  role: RecordRole | null;
  views: string[];
  nextStep: string | null;
  url: string | null;
  establishedAt: string | null;
  updatedAt: string;
}

export interface Deployment {
  mode: 'automatic' | 'manual' | null;
  branch: string | null;
  paused: boolean;
  watching: boolean;
  deployed: string | null;
  latest: string | null;
  blocked: string | null;
}

export interface Inspection {
  application: {
    id: string;
    name: string;
    repositoryUrl: string | null;
    permissionMode: PermissionMode;
    host: {
      kind: 'local' | 'ssh';
      address: string;
      user: string;
      /** 0 for this computer. */
      port: number;
      provider: string | null;
      serverId: string | null;
    } | null;
    createdAt: string;
    updatedAt: string;
  };
  condition: Condition;
  conversations: { id: string; title: string; kind: 'main' | 'side'; archivedAt: string | null }[];
  main: {
    chatId: string;
    status: ConversationStatus | null;
    waitingFor: 'approval' | 'input' | null;
    worker: { alive: boolean };
  };
  attention: Attention[];
  deployment: Deployment;
  records: RecordItem[];
  recordsOmitted: number;
  executions: Evidence[];
  executionsOmitted: number;
}

export interface ExecutionDetail extends Omit<Evidence, 'executionId' | 'inputTruncated'> {
  id: string;
  applicationId: string;
  chatId: string;
  mode: PermissionMode;
  approvalId: string | null;
  outputAt: string | null;
}

export interface ChatMessage {
  id: string;
  chatId: string;
  role: 'user' | 'assistant';
  source: 'user' | 'pi';
  body: string;
  status: RequestStatus;
  createdAt: string;
  startedAt?: string;
  finishedAt?: string | null;
  error?: string | null;
  requestKey?: string;
  delivery?: Delivery;
  origin?: Origin;
  responseTo?: string;
  blocks?: { type: 'execution' | 'saved-information'; id: string }[];
  /** On a reply: its steps that are older than those in `piActivity`. */
  stepsOmitted?: number;
}

export interface PiActivity {
  id: string;
  runId: string;
  kind: 'tool' | 'message';
  tool: string | null;
  args: unknown;
  result: string | null;
  preview: string;
  text: string;
  status: CallStatus;
  executionId?: string;
  startedAt: string;
  finishedAt: string | null;
}

export interface ChatSnapshot {
  worker: { alive: boolean };
  status: ConversationStatus | null;
  waitingFor: 'approval' | 'input' | null;
  messages: ChatMessage[];
  piActivity: PiActivity[];
  /** `command` is the end of the call's shell command, or of its input if it has none. */
  executions: (Evidence & { id: string; runId: string; createdAt: string; outputAt: string | null; command: string })[];
  information: {
    id: string;
    title: string;
    establishedAt: string | null;
    retiredAt: string | null;
    createdAt: string;
    presentation: Pick<RecordItem, 'status' | 'role' | 'nextStep' | 'url' | 'views'> & { checks: RecordCheck[] };
  }[];
  /** Requests older than those in `messages`. */
  requestsOmitted: number;
}

export interface RecordCheck {
  name: string;
  passed: boolean;
}
