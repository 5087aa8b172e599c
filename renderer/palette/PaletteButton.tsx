import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { createPortal } from 'react-dom';
import { Palette } from './Palette.tsx';

const isMac = navigator.userAgent.includes('Macintosh');

/** Opens the command palette, as its shortcut does from anywhere but a terminal, where Ctrl+K is the shell's. */
export function PaletteButton({ onOpen }: { onOpen(): void }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const toggle = () => {
    onOpen();
    setOpen(!isOpen);
  };
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const isShortcut = event.key.toLowerCase() === 'k' && (isMac ? event.metaKey : event.ctrlKey) && !event.shiftKey;
    if (!isShortcut || event.defaultPrevented) return;
    event.preventDefault();
    // Leaving the screen would lose what is typed in its dialog.
    if (isOpen || !document.querySelector('dialog[open]')) toggle();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent) => onKey(event);
    addEventListener('keydown', listener);
    return () => removeEventListener('keydown', listener);
  }, []);
  return (
    <>
      <button type="button" className="row" aria-keyshortcuts={isMac ? 'Meta+K' : 'Control+K'} onClick={toggle}>
        <Search size={14} aria-hidden />
        Go to…
        <span className="grow" />
        <span className="soft small" aria-hidden>
          {isMac ? '⌘K' : 'Ctrl K'}
        </span>
      </button>
      {isOpen && createPortal(<Palette onClose={() => setOpen(false)} />, document.body)}
    </>
  );
}
