/** What the owner routes answer. */

import type { DnsRecord } from './domains.ts';
import type { Downtime } from './downtime.ts';
import type { WaitingHandoff } from './handoffs.ts';
import type { ChatGptSignIn, ModelChoice } from './model.ts';
import type { Incident, Trouble } from './watching.ts';
import type {
  AppItem,
  ConversationStatus,
  Delivery,
  Evidence,
  OperationStatus,
  Origin,
  PermissionMode,
  Usage,
} from './wire.ts';

export interface SshAddress {
  kind: 'ssh';
  address: string;
  port: number;
  user: string;
  identityFile?: string;
  hostKeyFingerprint: string;
  /** For a server that Hallvi rented. */
  provider?: 'hetzner';
  serverId?: string;
}
export type HostAddress = { kind: 'local' } | SshAddress;

export interface Risk {
  kind: 'destroys-data' | 'costs-money' | 'opens-port' | 'disrupts' | 'unconfined' | 'root';
  text: string;
}

/** What a gated call shows the owner. It is sealed with the call, so it is what runs. */
export interface CallPreview {
  intent: string;
  target: string;
  /** For a command that is one of Hallvi's own long scripts: what it does, in order. */
  steps?: string[];
  /** Everything that will be run or sent, in full. */
  command: string;
  /** The rest of the call's input, such as its time limit. */
  details: { label: string; value: string }[];
  secrets: string[];
  risks: Risk[];
}

export interface Approval extends CallPreview {
  executionId: string;
  applicationId: string;
  chatId: string;
  tool: string;
  /** Why this call waits. */
  reason: string;
  askedBy: { origin: Origin; text: string; requestKey: string }[];
  requestedAt: string;
  /** The owner may let this exact command run unasked from now on. */
  canRemember: boolean;
}

/** What has become of a call that asked. */
export interface ApprovalOutcome {
  chatId: string;
  call: Evidence;
  command: string | null;
  /** When the owner approved or declined it. */
  decidedAt: string | null;
}

export interface AllowedCommand extends Omit<CallPreview, 'intent' | 'steps'> {
  id: string;
  createdAt: string;
}

/** What a card asks the owner for. */
export type CardQuestion =
  | { kind: 'host' }
  | { kind: 'deployment' }
  | { kind: 'secret'; name: string }
  | { kind: 'dns-access'; domain: string }
  | { kind: 'dns-record'; record: DnsRecord; zone: string | null };

export interface Card {
  id: string;
  applicationId: string;
  chatId: string;
  question: CardQuestion;
  reason: string;
  requestedAt: string;
}

export interface ConversationItem {
  id: string;
  title: string;
  kind: 'main' | 'side';
  archivedAt: string | null;
  status: ConversationStatus;
}

export interface OwnerApplication extends AppItem {
  repositoryUrl: string | null;
  host: HostAddress | null;
  bypassUntil: string | null;
  /** The mode that holds when no timed Bypass does. */
  lastingMode: PermissionMode;
  releasesAsk: boolean;
  status: ConversationStatus;
  approvals: Approval[];
  cards: Card[];
  /** Those that are open, then the last few that ended. */
  incidents: Incident[];
  troubles: Trouble[];
  /** Its server has a release of it, running or stopped. */
  isReleased: boolean;
  release: { number: number; commit: string } | null;
  /** The one that says most about it is first. */
  downtimes: Downtime[];
  /** The conversations that wait for Continue or Stop. */
  interruptedChatIds: string[];
  /** The open handoffs that wait for the owner. */
  handoffs: WaitingHandoff[];
  conversations: ConversationItem[];
  /** For the sample application, the shell words that run it. */
  sampleCommand: string | null;
}

export interface Overview {
  version: string;
  applications: OwnerApplication[];
  model: ModelChoice | null;
  chatGpt: ChatGptSignIn;
  /** A request that starts with one of these words never goes to the model. */
  builtIns: string[];
  /** The commands that a request can name, as text or as `{command, input}`. */
  commands: { name: string; slash: string; help: string; inPreviews: boolean }[];
  hasPassphrase: boolean;
  /** Why alerts are not arriving. Without an application, it is about the webhook in Settings. */
  alertProblems: { applicationId: string | null; text: string }[];
}

export interface SignIn {
  token: string;
  /** Gets a page a new token after a reload. It works only in the moments after the page has said that it is leaving. */
  ticket: string;
}

export interface RequestItem {
  requestKey: string;
  text: string;
  origin: Origin;
  delivery: Delivery;
  createdAt: string;
}

export type Step = { seq: number; at: string } & (
  | { kind: 'request'; request: RequestItem; dropped: boolean }
  | { kind: 'reply'; text: string }
  | { kind: 'call'; call: Evidence; command: string | null }
  | { kind: 'end'; status: OperationStatus; note: string | null; usage: Usage; afterword?: string }
);

/** One page of a conversation, oldest step first, with what is happening now. */
export interface Timeline {
  steps: Step[];
  hasEarlier: boolean;
  status: ConversationStatus;
  /** `canGoAhead` marks one that the owner may run now, ahead of the call that waits. */
  queue: (RequestItem & { canGoAhead: boolean })[];
  /** The reply that Pi is writing. */
  draft: string;
  /** What the owner has typed and not sent. */
  unsent: string;
}

/** One line of the change feed. It says what to read again; only a draft, which is never stored, carries its content. */
export type Change =
  | { topic: 'settings' }
  | { topic: 'traffic'; applicationId: string }
  /** A round of checks was stored, for any number of applications. */
  | { topic: 'checks' }
  | { topic: 'application'; applicationId: string }
  | { topic: 'conversation' | 'output'; applicationId: string; chatId: string }
  | { topic: 'draft'; applicationId: string; chatId: string; text: string };
