/** The parts of the HAPI tools' results that the dashboard shows. */

export interface Session {
  id: string;
  title: string | null;
  flavor: string | null;
  model: string | { modelId?: string } | null;
  workspace: string | null;
  machine_id: string | null;
  active: boolean;
  thinking: boolean;
  permission_mode: string | null;
  pending_request_count: number | null;
}

export interface Message {
  id: string;
  speaker?: 'user' | 'agent';
  content_excerpt: string;
  content_truncated: boolean;
}

export interface Machine {
  id: string;
  name: string;
  workspace_roots?: string[] | null;
}

export interface QuotaObservation {
  provider: string;
  account_label: string;
  pool: string;
  model?: string | null;
  effective_status: string;
  remaining_percent?: number | null;
  stale: boolean;
  observed_at: string | number;
}

export interface Plan {
  id: string;
  title: string;
  steps: { id: string; title: string; state: string }[];
}

export interface Board {
  sessions: Session[];
  machines: Machine[];
  quota: QuotaObservation[];
  plans: Plan[];
  mode: 'observer' | 'owner';
}

export interface Operation {
  operation_id: string;
  state: 'prepared' | 'succeeded' | 'failed' | 'unknown';
  result: { session_id?: string; error?: { message: string } } | null;
}

export const agyModes = ['request-review', 'always-proceed'];
