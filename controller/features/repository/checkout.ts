/** What the commands on Pi’s checkout share. */
import { z } from 'zod';
import type { CommandContext } from '../../operator/command.ts';
import type { Checkout } from '../../providers/git/checkout/checkouts.ts';

export const repositoryTarget = 'Repository workspace';

export const textWithoutNul = z.string().refine((text) => !text.includes('\0'), 'It holds a NUL character');
export const repositoryPath = textWithoutNul.max(1_000).describe("From the repository's root.");

export function openCheckout({ checkouts, application, operation, stop, quit }: CommandContext): Promise<Checkout> {
  return checkouts.open(application, operation.seq, AbortSignal.any([stop, quit]));
}
