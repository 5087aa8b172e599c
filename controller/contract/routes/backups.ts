import type { Backups } from '../backups.ts';
import { bucketKeyInput } from '../backups.ts';
import type { Routes } from '../route.ts';
import { json, ownerApplication } from '../route.ts';

export const backupRoutes = {
  read: {
    method: 'GET',
    path: `${ownerApplication}/backups`,
    answer: json<Backups>(),
    refreshOn: ['application', 'conversation'],
  },
  saveBucketKey: { method: 'PUT', path: `${ownerApplication}/backups/bucket-key`, body: bucketKeyInput },
  password: { method: 'GET', path: `${ownerApplication}/backups/password`, answer: json<{ value: string }>() },
} as const satisfies Routes;
