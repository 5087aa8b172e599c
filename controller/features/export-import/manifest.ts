import { z } from 'zod';

/** The first record of an export. The store's file fills the rest. Later releases read this, so only add to it. */
export const manifestSchema = z.object({
  hallvi: z.string(),
  storeFormat: z.number(),
  storeBytes: z.number(),
  exportedAt: z.string(),
  /** Where things were on the old computer, so that paths into them can be changed. */
  stateDir: z.string(),
  home: z.string(),
  /** In base64. */
  secretsKey: z.string(),
  /** The private key with which Hallvi signs in to the servers it rents. */
  sshKey: z.string().nullable(),
});

export type Manifest = z.output<typeof manifestSchema>;
