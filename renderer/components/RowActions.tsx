import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { Menu, MenuItem } from './Menu.tsx';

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

/** The first action as a button, and the others in a menu. */
export function RowMenu({ name, actions }: { name: string; actions: Actions }): ReactNode {
  const offered = Object.entries(actions).flatMap(([label, act]) => (act ? [[label, act] as const] : []));
  const button = (
    <button type="button" className="button quiet small" aria-label={`Actions for ${name}`}>
      <Ellipsis size={16} aria-hidden />
    </button>
  );
  return (
    <>
      <RowActions name={name} actions={Object.fromEntries(offered.slice(0, 1))} />
      {offered.length > 1 && (
        <Menu button={button} align="end">
          {offered.slice(1).map(([label, act]) => (
            <MenuItem key={label} onSelect={act}>
              {label}
            </MenuItem>
          ))}
        </Menu>
      )}
    </>
  );
}
