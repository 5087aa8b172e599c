/** What the History and Overview screens read. */
import type { CallStatus, Evidence, PermissionMode, RecordCheck, RecordItem } from './wire.ts';

export const activityStatuses = [
  'awaiting-approval',
  'running',
  'succeeded',
  'failed',
  'declined',
  'interrupted',
] as const satisfies CallStatus[];

/** `gated` calls reach a server or a provider; `open` ones read, or keep Hallvi's own records. */
export const activityKinds = ['gated', 'open'] as const;

export interface ActivityItem {
  call: Evidence;
  command: string | null;
  chatId: string;
  /** How it got through the gate, or null if it did not have to or has not. */
  passedBy: 'approval' | PermissionMode | null;
}

/** Newest first. */
export interface ActivityPage {
  items: ActivityItem[];
  /** Sent back as `?before=`, it gives the next page. */
  older: number | null;
}

export interface PresentedRecord extends RecordItem {
  body: string;
  checks: RecordCheck[];
}
