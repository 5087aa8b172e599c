/** What is typed in a form and not yet saved. It lasts while the owner looks at other screens, and over a reload. */
import { useState } from 'react';
import { carryOverReload, forgetCarried, readCarried } from './reload.ts';
import { useSession } from './session.ts';

const drafts: Record<string, unknown> = JSON.parse(readCarried('drafts') ?? '{}');
forgetCarried('drafts');
addEventListener('pagehide', () => {
  if (useSession.getState().state === 'signed-in' && Object.keys(drafts).length > 0)
    carryOverReload('drafts', JSON.stringify(drafts));
});

/** State that is kept under `name`, if there is one. It is for no password, since a reload passes through the browser's storage. */
export function useDraft<Value>(name: string | undefined, initial: Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (name && name in drafts ? (drafts[name] as Value) : initial));
  return [
    value,
    (next) => {
      if (name) saveDraft(name, next);
      setValue(next);
    },
  ];
}

export function forgetDraft(name: string): void {
  delete drafts[name];
}

export function saveDraft(name: string, value: unknown): void {
  drafts[name] = value;
}
