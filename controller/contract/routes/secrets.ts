import { secretInput } from '../inputs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';
import type { SecretItem, SecretsImport } from '../secrets.ts';
import { secretsImportInput } from '../secrets.ts';

export const secretRoutes = {
  list: {
    method: 'GET',
    path: `${ownerApplication}/secrets`,
    answer: json<{ secrets: SecretItem[] }>(),
    refreshOn: ['application'],
  },
  reveal: { method: 'GET', path: `${ownerApplication}/secrets/:name`, answer: json<{ value: string }>() },
  save: { method: 'PUT', path: `${ownerApplication}/secrets/:name`, body: secretInput },
  remove: { method: 'DELETE', path: `${ownerApplication}/secrets/:name` },
  generate: { method: 'POST', path: `${ownerApplication}/secrets/:name/generate` },
  import: {
    method: 'POST',
    path: `${ownerApplication}/secrets/import`,
    body: secretsImportInput,
    answer: json<SecretsImport>(),
  },
} as const satisfies Routes;
