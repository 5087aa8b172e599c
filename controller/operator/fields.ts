import { z } from 'zod';

/** Inputs that many commands have. */
export const intent = z
  .string()
  .trim()
  .min(1)
  .max(300)
  .describe('What this is for, in one plain sentence that the owner will read.');

export const ask = z
  .string()
  .max(500)
  .optional()
  .describe('Set this to your reason when the owner should approve the call first. Otherwise leave it out.');

/** For a command that shows a card. */
export const reason = z.string().trim().min(1).max(500).describe('Why you need it, and where the owner can find it.');
