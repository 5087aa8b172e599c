/** How coding agents on this computer are connected to Hallvi, as Settings and `hallvi mcp status` show it. */

export interface ShimStatus {
  file: string;
  /** `outdated` is a shim of ours that starts another copy of Hallvi; `foreign` is a file that Hallvi did not write. */
  state: 'absent' | 'installed' | 'outdated' | 'foreign';
  onPath: boolean;
  /** A `hallvi` that comes earlier on PATH, and so runs instead. */
  shadowedBy: string | null;
}

export interface Registration {
  host: string;
  hostName: string;
  file: string;
  /** `different` is an entry under our name that starts something else. */
  state: 'absent' | 'registered' | 'different' | 'unreadable';
  /** Why the file is unreadable. */
  problem: string | null;
  /** The entry as it is registered, or as registering would write it, in the file's own format. */
  entry: string;
  /** The entry that the file has now, when it is `different`. */
  currentEntry: string | null;
  /** It is `registered`, with settings that registering again would not bring back. */
  edited: boolean;
  /** What makes the host load a changed entry. */
  reloadHint: string;
}

export interface AgentsStatus {
  shim: ShimStatus;
  registrations: Registration[];
}
