import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';
import { type SecretsStored, secretsImportInput } from '../secrets.ts';
import type { EnvironmentImport, ImportEntry, VariableItem } from '../variables.ts';
import { environmentImportInput, variableInput } from '../variables.ts';

export const variableRoutes = {
  list: {
    method: 'GET',
    path: `${ownerApplication}/variables`,
    answer: json<{ variables: VariableItem[] }>(),
    refreshOn: ['application'],
  },
  read: { method: 'GET', path: `${ownerApplication}/variables/:name`, answer: json<{ value: string }>() },
  save: {
    method: 'PUT',
    path: `${ownerApplication}/variables/:name`,
    body: variableInput,
    answer: json<SecretsStored>(),
  },
  remove: { method: 'DELETE', path: `${ownerApplication}/variables/:name` },
  makeSecret: {
    method: 'POST',
    path: `${ownerApplication}/variables/:name/make-secret`,
    answer: json<SecretsStored>(),
  },
  makeVariable: {
    method: 'POST',
    path: `${ownerApplication}/secrets/:name/make-variable`,
    answer: json<SecretsStored>(),
  },
  previewImport: {
    method: 'POST',
    path: `${ownerApplication}/environment/preview`,
    body: secretsImportInput,
    answer: json<{ entries: ImportEntry[] }>(),
  },
  import: {
    method: 'POST',
    path: `${ownerApplication}/environment/import`,
    body: environmentImportInput,
    answer: json<EnvironmentImport>(),
  },
} as const satisfies Routes;
