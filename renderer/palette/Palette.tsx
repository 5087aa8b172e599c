import './palette.css';
import { Command } from 'cmdk';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { useLocation } from 'wouter';
import { useOverview } from '../api/overview.ts';
import { Dialog } from '../components/Dialog.tsx';
import { CommandDialog } from './CommandDialog.tsx';
import { type CommandEntry, type Entry, entriesOf } from './entries.ts';
import { search } from './search.ts';

const mostShown = 60;

/** Finds any application, screen or command. A command is only written out here: it is sent in a second step. */
export function Palette({ onClose }: { onClose(): void }): ReactNode {
  const overview = useOverview();
  const [location, navigate] = useLocation();
  const [typed, setTyped] = useState('');
  const [command, setCommand] = useState<CommandEntry | null>(null);
  const current = overview.applications.find(({ id }) => `${location}/`.startsWith(`/applications/${id}/`));
  const entries = useMemo(() => entriesOf(overview, current), [overview, current]);
  const input = useRef<HTMLInputElement>(null);
  useEffect(() => input.current?.focus(), []);
  if (command) return <CommandDialog command={command} onClose={onClose} />;

  function choose(entry: Entry): void {
    if ('path' in entry) {
      onClose();
      navigate(entry.path);
    } else setCommand(entry);
  }

  return (
    <Dialog title="Go to" onClose={onClose}>
      <Command className="palette" label="Application, screen or command" shouldFilter={false} vimBindings={false} loop>
        <Command.Input
          ref={input}
          placeholder="Type an application, a screen or a command"
          maxLength={200}
          value={typed}
          onValueChange={setTyped}
        />
        <Command.List label="Matches">
          <Command.Empty className="soft">Nothing has all of those words.</Command.Empty>
          {search(entries, typed)
            .slice(0, mostShown)
            .map((entry) => {
              const key = 'path' in entry ? `${entry.path} ${entry.within}` : `${entry.application.id} ${entry.title}`;
              return (
                <Command.Item key={key} value={key} className="row" onSelect={() => choose(entry)}>
                  {'path' in entry ? <span className="clip">{entry.title}</span> : <code>{entry.title}</code>}
                  <span className="grow clip soft small">{entry.help}</span>
                  <span className="clip soft small">{entry.within}</span>
                </Command.Item>
              );
            })}
        </Command.List>
      </Command>
    </Dialog>
  );
}
