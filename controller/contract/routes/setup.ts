import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';
import { type Findings, missingValuesInput, type Setup, sourceInput } from '../setup.ts';

const setup = `${ownerApplication}/setup` as const;

export const setupRoutes = {
  read: { method: 'GET', path: setup, answer: json<Setup>(), refreshOn: ['application', 'conversation'] },
  /** Only until it has a release. */
  changeSource: { method: 'PUT', path: `${setup}/source`, body: sourceInput },
  /** It reads the repository, and sends nothing to the server. */
  findings: { method: 'GET', path: `${setup}/findings`, answer: json<Findings>(), refreshOn: ['application'] },
  /** A value that looks like a credential becomes a secret in any case. */
  saveValues: { method: 'POST', path: `${setup}/values`, body: missingValuesInput },
} as const satisfies Routes;
