/** Keeping an answer small enough to be given. Redact first: half a secret is no longer recognised. */
import { clipped, tail } from '../contract/text.ts';

export function jsonBytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value) ?? '');
}

/** The last `characters` of a text, or fewer if its JSON would pass `bytes`. */
export function tailWithin(text: string, characters: number, bytes: number): string {
  let kept = tail(text, characters);
  while (jsonBytes(kept) > bytes) kept = tail(kept, Math.floor(kept.length * 0.9));
  return kept;
}

/** Cuts a value's longest texts until it fits, and then sets `truncated`. A stored record can thus always be read. */
export function shortened<Value extends object>(value: Value, bytes: number): Value & { truncated?: true } {
  let result: Value = value;
  const whole = JSON.stringify(value);
  // No id or hash is longer than the least that is kept.
  for (let longest = 12_800; jsonBytes(result) > bytes && longest >= 100; longest /= 2) {
    const cut = (_name: string, each: unknown) => (typeof each === 'string' ? clipped(each, longest) : each);
    result = { ...JSON.parse(whole, cut), truncated: true };
  }
  return result;
}

/** As many of the first items as fit. */
export function firstWithin<Item>(items: Item[], bytes: number): Item[] {
  let left = bytes;
  return items.filter((item) => {
    left -= jsonBytes(item) + 1;
    return left >= 0;
  });
}
