/** What is typed in a form and not yet saved. It lasts while the owner looks at other screens, and over a reload. */
import { useState } from 'react';
import { carryOverReload, forgetCarried, readCarried } from './reload.ts';
import { useSession } from './session.ts';

const drafts: Record<string, unknown> = JSON.parse(readCarried('drafts') ?? '{}');
/** These end with the page, since a reload passes through the browser's storage, and a closed tab leaves it there. */
const secretDrafts = new Set<string>();

forgetCarried('drafts');
addEventListener('pagehide', () => {
  const carried = Object.entries(drafts).filter(([name]) => !secretDrafts.has(name));
  if (useSession.getState().state === 'signed-in' && carried.length > 0)
    carryOverReload('drafts', JSON.stringify(Object.fromEntries(carried)));
});

/** State that is kept under `name`, if there is one. */
export function useDraft<Value>(
  name: string | undefined,
  initial: Value,
  mayHoldSecret?: (value: Value) => boolean,
): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (name ? readDraft(name, initial) : initial));
  return [
    value,
    (next) => {
      if (name) saveDraft(name, next, mayHoldSecret?.(next));
      setValue(next);
    },
  ];
}

export function readDraft<Value>(name: string, initial: Value): Value {
  return name in drafts ? (drafts[name] as Value) : initial;
}

export function forgetDraft(name: string): void {
  delete drafts[name];
}

export function saveDraft(name: string, value: unknown, isSecret = false): void {
  drafts[name] = value;
  if (isSecret) secretDrafts.add(name);
  else secretDrafts.delete(name);
}
