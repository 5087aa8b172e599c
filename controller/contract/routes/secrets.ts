import { secretInput } from '../inputs.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';
import type { EarlierSecret, SecretItem, SecretsImport, SecretsInUse, SecretsStored } from '../secrets.ts';
import { secretsImportInput } from '../secrets.ts';

export const secretRoutes = {
  list: {
    method: 'GET',
    path: `${ownerApplication}/secrets`,
    answer: json<{ secrets: SecretItem[] }>(),
    refreshOn: ['application'],
  },
  reveal: { method: 'GET', path: `${ownerApplication}/secrets/:name`, answer: json<{ value: string }>() },
  save: { method: 'PUT', path: `${ownerApplication}/secrets/:name`, body: secretInput, answer: json<SecretsStored>() },
  remove: { method: 'DELETE', path: `${ownerApplication}/secrets/:name` },
  generate: { method: 'POST', path: `${ownerApplication}/secrets/:name/generate` },
  import: {
    method: 'POST',
    path: `${ownerApplication}/secrets/import`,
    body: secretsImportInput,
    answer: json<SecretsImport>(),
  },
  inUse: { method: 'GET', path: `${ownerApplication}/secrets-in-use`, answer: json<SecretsInUse>() },
  listEarlier: {
    method: 'GET',
    path: `${ownerApplication}/earlier-secrets`,
    answer: json<{ earlier: EarlierSecret[] }>(),
    refreshOn: ['application'],
  },
  revealEarlier: {
    method: 'GET',
    path: `${ownerApplication}/earlier-secrets/:earlierId`,
    answer: json<{ value: string }>(),
  },
  bringBack: {
    method: 'POST',
    path: `${ownerApplication}/earlier-secrets/:earlierId/restore`,
    answer: json<SecretsStored>(),
  },
  forgetEarlier: { method: 'DELETE', path: `${ownerApplication}/earlier-secrets/:earlierId` },
} as const satisfies Routes;
