import { hapiLimits } from '../../contract/hapi-limits.ts';
import { tail } from '../../contract/text.ts';
import { HapiFailure } from '../failure.ts';
import type { Hub } from '../hub/client.ts';
import { openTerminalSocket } from '../hub/terminal-socket.ts';

export interface TerminalState {
  terminal_id: string;
  session_id: string;
  status: 'connecting' | 'ready' | 'exited' | 'error' | 'disconnected' | 'close_requested' | 'unknown';
  /** Counts the pieces of output. */
  sequence: number;
  updated_at: string;
  /** Not redacted. */
  output: string;
  truncated: boolean;
  error: string | null;
}

/** A shell in a session's folder, on the session's machine. Once its connection is lost, it stays lost. */
export interface Terminal {
  state: Readonly<TerminalState>;
  isOpen(): boolean;
  write(data: string): void;
  /** Resolves with the next match in the output, or with nothing if the terminal ends or the time runs out. */
  expect(pattern: RegExp, withinMs: number): Promise<RegExpExecArray | undefined>;
  close(): void;
}

export interface TerminalRequest {
  terminalId: string;
  sessionId: string;
  cols: number;
  rows: number;
}

const readyMs = 12_000;
/** More than any pattern that is expected, which may arrive in pieces. */
const overlap = 200;

export async function openTerminal(hub: Hub, request: TerminalRequest): Promise<Terminal> {
  const { terminalId, sessionId } = request;
  const state: TerminalState = {
    terminal_id: terminalId,
    session_id: sessionId,
    status: 'connecting',
    sequence: 0,
    updated_at: new Date().toISOString(),
    output: '',
    truncated: false,
    error: null,
  };
  const watchers = new Set<(data: string) => void>();
  const isOpen = () => state.status === 'connecting' || state.status === 'ready';

  function update(fields: Partial<TerminalState>, data = ''): void {
    Object.assign(state, fields, { updated_at: new Date().toISOString() });
    for (const watcher of [...watchers]) watcher(data);
  }

  function end(status: TerminalState['status'], error: string | null = null): void {
    if (!isOpen()) return;
    socket.emit('terminal:close', { terminalId });
    socket.close();
    update({ status, error });
  }

  function append(data: string): void {
    const output = state.output + data;
    // Cutting copies the text, so it is left until there is much to cut.
    const isOver = output.length > 2 * hapiLimits.terminalCharacters;
    const kept = isOver ? { output: tail(output, hapiLimits.terminalCharacters), truncated: true } : { output };
    update({ ...kept, sequence: state.sequence + 1 }, data);
  }

  function watch<Found>(find: (data: string) => Found | undefined, withinMs: number): Promise<Found | undefined> {
    return new Promise((resolve) => {
      const finish = (found?: Found) => {
        clearTimeout(timer);
        watchers.delete(watcher);
        resolve(found);
      };
      const watcher = (data: string) => {
        const found = find(data);
        if (found || !isOpen()) finish(found);
      };
      const timer = setTimeout(finish, withinMs);
      watchers.add(watcher);
      watcher('');
    });
  }

  const socket = openTerminalSocket(hub, await hub.jwt(), {
    onConnect: () => socket.emit('terminal:create', request),
    onLoss: (reason) => end('disconnected', reason),
    onEvent(event, { terminalId: about, data, message }) {
      if (about !== terminalId) return;
      if (event === 'terminal:output' && typeof data === 'string') append(data);
      else if (event === 'terminal:ready') update({ status: 'ready' });
      else if (event === 'terminal:exit') end('exited');
      // HAPI 0.30 also reports a shell's own exit this way.
      else if (event === 'terminal:error') end('error', String(message));
    },
  });

  if (!(await watch(() => state.status === 'ready', readyMs))) {
    end('unknown', 'It was not ready in 12 seconds.');
    throw new HapiFailure('TERMINAL_OPEN_FAILED', `The terminal did not open. ${state.error ?? 'Its shell exited.'}`, {
      uncertain: true,
    });
  }

  return {
    state,
    isOpen,
    close: () => end('close_requested'),
    write(data) {
      if (!socket.emit('terminal:write', { terminalId, data }))
        throw new HapiFailure('TERMINAL_NOT_READY', 'The terminal has ended, and took no input. Open another.');
    },
    expect(pattern, withinMs) {
      let recent = '';
      return watch((data) => {
        recent = recent.slice(-overlap) + data;
        return pattern.exec(recent) ?? undefined;
      }, withinMs);
    },
  };
}
