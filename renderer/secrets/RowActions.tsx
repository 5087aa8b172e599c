import type { ReactNode } from 'react';

/** By their labels. One that is false is not offered. */
export type Actions = Record<string, (() => void) | false>;

export function RowActions({ name, actions }: { name: string; actions: Actions }): ReactNode {
  return Object.entries(actions).map(
    ([label, act]) =>
      act && (
        <button key={label} type="button" className="button quiet small" aria-label={`${label} ${name}`} onClick={act}>
          {label}
        </button>
      ),
  );
}
