/** The inputs that several commands share, and how they are written after a slash command. */

import { z } from 'zod';
import { acceptFlag } from './data-loss.ts';

export const ref = z
  .string()
  .trim()
  .min(1)
  .max(250)
  .optional()
  .describe('A branch, tag or commit. Default: the application’s branch.');

export const checkout = z
  .string()
  .min(1)
  .max(1_000)
  .optional()
  .describe('A folder on this computer, for a commit that is not pushed.');

/** Takes `--checkout PATH` off the text after a command's name. A path with spaces is in quotes. */
export function readCheckout(text: string): { rest: string; checkout: string | undefined } {
  const [whole = '', ...paths] = /(?:^|\s)--checkout[=\s]\s*(?:"([^"]+)"|'([^']+)'|([^\s-]\S*))/.exec(text) ?? [];
  return { rest: text.replace(whole, '').trim(), checkout: paths.find(Boolean) };
}

export const withCheckout = (ref: string | undefined, checkout: string | undefined): string | undefined =>
  checkout ? `--checkout ${/\s/.test(checkout) ? `"${checkout}"` : checkout} ${ref ?? ''}`.trim() : ref;

export const acceptDataLoss = z
  .boolean()
  .optional()
  .describe('Only if this call stopped with data at risk, and the owner said to lose or share that data.');

/** Takes the flag off the text after a command's name. */
export function readFlag(text: string): { rest: string | undefined; acceptDataLoss: true | undefined } {
  const words = text.split(/\s+/);
  const rest = words.filter((word) => word !== acceptFlag).join(' ');
  return { rest: rest || undefined, acceptDataLoss: words.includes(acceptFlag) || undefined };
}

export const withFlag = (argument: string | number | undefined, accepts: boolean | undefined) =>
  `${argument ?? ''} ${accepts ? acceptFlag : ''}`.trim();
