/** The verbatim call: what the owner is shown, and what runs. It can wait through an upgrade, so it names its format. */

import { Refusal } from '../contract/refusal.ts';
import type { Execution } from '../store/executions.ts';
import { findSealedCall } from '../store/executions.ts';
import type { PreparedCall, Services } from './command.ts';

/**
 * Raise this when the plan of any command changes shape, and keep older ones running. The scripts in a call of format 1
 * know of no edge on the server.
 */
const sealedCallFormat = 2;

export function sealCall({ vault }: Pick<Services, 'vault'>, call: PreparedCall): Buffer {
  return vault.seal(JSON.stringify({ format: sealedCallFormat, ...call }));
}

/** Refuses a call that a newer Hallvi sealed. One that names no format is 1. */
export function unsealCall(
  { store, vault }: Pick<Services, 'store' | 'vault'>,
  execution: Execution,
): (PreparedCall & { format: number }) | undefined {
  const sealed = findSealedCall(store, execution);
  if (!sealed) return undefined;
  const { format = 1, ...call } = JSON.parse(vault.unseal(sealed));
  if (format <= sealedCallFormat) return { format, ...call };
  throw new Refusal(
    409,
    `A newer Hallvi prepared this call (format ${format}; this version reads up to ${sealedCallFormat}), so this one cannot run or follow it. Check the server, then send the request again.`,
  );
}
