import './terminal.css';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'wouter';
import { isThroughTunnel } from '../api/session.ts';
import { serverName } from '../application/server-name.ts';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { addToUnsent } from '../conversation/useUnsent.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import type { Emulator } from './emulator.ts';
import { ServiceTerminals } from './ServiceTerminals.tsx';
import { closeShell, type OpenShell, openShell, useShells } from './shells.ts';

export function TerminalScreen({ application }: ApplicationProps): ReactNode {
  const { id, host } = application;
  const shell = useShells((shells) => shells[id]);
  if (isThroughTunnel)
    return <Page title="Terminal" lead="A shell opens only on the computer that runs Hallvi. From here, send /run." />;
  if (shell?.emulator) return <ShellView application={application} shell={shell} emulator={shell.emulator} />;

  const open = (
    <button
      type="button"
      className="button primary"
      disabled={shell?.state === 'opening'}
      onClick={() => openShell(id)}
    >
      Open a shell
    </button>
  );
  const choose = (
    <Link href={`/applications/${id}/settings/server`} className="button">
      Choose a server
    </Link>
  );
  return (
    <Page title="Terminal" wide>
      <Problem text={shell?.problem} />
      {host ? (
        <Empty title={serverName(host)} action={open}>
          What you type here runs at once, whatever the permission mode. Hallvi keeps none of it, and shows none of it
          to Pi or an agent.
        </Empty>
      ) : (
        <Empty title="No server yet" action={choose}>
          Your own shell on the application’s server opens here.
        </Empty>
      )}
      {host && <ServiceTerminals applicationId={id} disabled={shell?.state === 'opening'} />}
    </Page>
  );
}

const statuses = {
  opening: <Status tone="busy">Connecting</Status>,
  open: <Status tone="good">Connected</Status>,
  ended: <Status tone="unknown">The shell has ended</Status>,
};

function ShellView({
  application: { id, host, mainChatId },
  shell: { state, target },
  emulator,
}: ApplicationProps & { shell: OpenShell; emulator: Emulator }): ReactNode {
  const { terminal } = emulator;
  const place = useRef<HTMLDivElement>(null);
  const [selected, setSelected] = useState(terminal.hasSelection());
  const [, navigate] = useLocation();
  const inside = target ? `${target.client ?? 'Shell'} in ${target.service}, on ` : '';

  useLayoutEffect(() => {
    const hide = place.current && emulator.showIn(place.current);
    const listener = terminal.onSelectionChange(() => setSelected(terminal.hasSelection()));
    return () => {
      hide?.();
      listener.dispose();
    };
  }, [emulator, terminal]);

  function addSelection(): void {
    addToUnsent(mainChatId, quoted(terminal.getSelection()));
    navigate(`/applications/${id}`);
  }

  return (
    <section className="terminal-screen" aria-label="Terminal">
      <div className="tool-bar row">
        <span role="status" className="row">
          {statuses[state]}
        </span>
        <span className="grow clip soft small">
          {state !== 'ended' && host && `${inside}${serverName(host)} · Shift+Tab leaves the terminal`}
        </span>
        <button type="button" className="button small" disabled={!selected} onClick={addSelection}>
          Add selection to message
        </button>
        {state === 'ended' && (
          <button type="button" className="button small" onClick={() => openShell(id, target)}>
            {target?.client ? `Open ${target.client} again` : 'Open a new shell'}
          </button>
        )}
        <button type="button" className="button small" onClick={() => closeShell(id)}>
          Close
        </button>
      </div>
      <div className="terminal-place" ref={place} />
    </section>
  );
}

/** Set apart, so that a server's text passes neither for the owner's words nor for a built-in command. */
function quoted(selection: string): string {
  let fence = '```';
  while (selection.includes(fence)) fence += '`';
  return `From the terminal:\n${fence}\n${selection.trimEnd()}\n${fence}\n`;
}
