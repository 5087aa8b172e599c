import { type KeyboardEvent, type ReactNode, type RefObject, useId, useLayoutEffect, useState } from 'react';
import type { Overview } from '../../controller/contract/owner.ts';

interface MessageBoxProps {
  ref: RefObject<HTMLTextAreaElement | null>;
  value: string;
  placeholder: string;
  /** The commands to complete. */
  commands: Overview['commands'];
  onChange(value: string): void;
  onEnter(): void;
}

/** Grows with its text, and completes built-in commands. */
export function MessageBox({ ref, value, placeholder, commands, onChange, onEnter }: MessageBoxProps): ReactNode {
  const id = useId();
  // Null once Escape has closed the list.
  const [at, setAt] = useState<number | null>(0);
  const offered = value && at !== null ? commands.filter(({ slash }) => slash.startsWith(value)) : [];
  const active = offered[at ?? 0]?.slash;

  // Not every browser has `field-sizing`.
  useLayoutEffect(() => {
    const box = ref.current as HTMLTextAreaElement;
    box.style.height = '0';
    box.style.height = `${box.scrollHeight}px`;
  }, [value, ref]);

  function change(text: string): void {
    setAt(0);
    onChange(text);
  }

  function actionFor({ key, shiftKey }: KeyboardEvent): (() => void) | undefined {
    if (shiftKey) return undefined;
    if (key === 'Enter' && (!active || active === value)) return onEnter;
    if (!active) return undefined;
    const move = (by: number) => () => setAt(((at ?? 0) + by + offered.length) % offered.length);
    const complete = () => change(`${active} `);
    return { Enter: complete, Tab: complete, ArrowDown: move(1), ArrowUp: move(-1), Escape: () => setAt(null) }[key];
  }

  return (
    <>
      {active && (
        <div id={id} className="menu completions" role="listbox" aria-label="Built-in commands">
          {offered.map(({ slash: name, help }) => (
            // biome-ignore lint/a11y/useFocusableInteractive: focus stays in the text, which names the active option
            <div
              key={name}
              id={id + name}
              className="menu-item row"
              role="option"
              aria-selected={name === active}
              onMouseDown={(event) => {
                event.preventDefault();
                change(`${name} `);
              }}
            >
              <code>{name}</code>
              <span className="soft clip">{help}</span>
            </div>
          ))}
        </div>
      )}
      <textarea
        ref={ref}
        aria-label="Message"
        aria-autocomplete="list"
        aria-controls={active && id}
        aria-activedescendant={active && id + active}
        placeholder={placeholder}
        value={value}
        onChange={(event) => change(event.target.value)}
        onKeyDown={(event) => {
          const action = event.nativeEvent.isComposing ? undefined : actionFor(event);
          if (action) event.preventDefault();
          action?.();
        }}
      />
    </>
  );
}
