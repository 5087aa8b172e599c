import { z } from 'zod';

/** Inputs that many commands have. Pi's prompt explains these two, once. */
export const intent = z.string().trim().min(1).max(300);

export const ask = z.string().max(500).trim().optional();

/** For a command that shows a card. */
export const reason = z.string().trim().min(1).max(500).describe('Why you need it, and where the owner can find it.');
