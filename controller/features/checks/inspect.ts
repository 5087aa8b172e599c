/** One script that inspects a server for every check of every application on it. */
import { limits } from '../../contract/limits.ts';
import type { HostAddress } from '../../contract/owner.ts';
import { HostFailure, type ScriptOptions } from '../../hosts/host.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { type Contact, isPrivate, wayTo } from './offline.ts';

export interface Printed {
  /** Standard output and standard error together. */
  text: string;
  exitCode: number;
}

export interface ServerInspection extends Contact {
  /** By the part's text. One that did not run to its end is missing. */
  printed: Map<string, Printed>;
  /** Why no shell answered. `refused` is about signing in, and not about the server's health. */
  failure?: { refused: boolean; message: string };
}

export type InspectionOptions = { signal: AbortSignal } & Pick<ScriptOptions, 'unattended'>;

const keptBytes = 2_000_000;

const preamble = 'export LC_ALL=C; frame ready $SSH_CONNECTION';

export async function inspectServer(
  hosts: Hosts,
  host: HostAddress,
  wanted: string[],
  options: InspectionOptions,
): Promise<ServerInspection> {
  const parts = [...new Set(wanted)];
  const script = [preamble, ...parts.map((part, at) => `(\n${part}\n) 2>&1; frame part ${at} $?`)].join('\n');
  const name = host.kind === 'ssh' ? host.address : 'localhost';
  const observed: ServerInspection = { name, peer: name, heard: false, printed: new Map() };
  let connection: string[] = [];
  let chunks: Buffer[] = [];
  let bytes = 0;

  const patience = AbortSignal.timeout(limits.checkServerSeconds * 1_000);
  try {
    await hosts.open(host).run(script, {
      ...options,
      signal: AbortSignal.any([options.signal, patience]),
      onData(chunk) {
        if (bytes < keptBytes) chunks.push(chunk);
        bytes += chunk.length;
      },
      onFrame([word, ...words]) {
        observed.heard = true;
        if (word === 'ready') connection = words;
        const [at, exitCode] = words;
        const part = word === 'part' && parts[Number(at)];
        if (part) observed.printed.set(part, { text: Buffer.concat(chunks).toString(), exitCode: Number(exitCode) });
        [chunks, bytes] = [[], 0];
      },
    });
    // Only if the server saw this computer's own address is there no router or jump host between the two.
    const [from, , to = ''] = connection;
    return host.kind === 'ssh' && isPrivate(to) && from === (await wayTo(to)) ? { ...observed, peer: to } : observed;
  } catch (error) {
    if (!(error instanceof HostFailure || error === patience.reason)) throw error;
    if (observed.heard) return observed;
    const refused = error instanceof HostFailure && error.kind === 'refused';
    const message =
      error instanceof HostFailure ? error.message : `No answer came in ${limits.checkServerSeconds} seconds.`;
    return {
      ...observed,
      // For a name from the owner's SSH configuration, only ssh knows where it leads.
      peer: /connect to host (\S+) port/.exec(message)?.[1] ?? name,
      heard: refused || /Connection refused/.test(message),
      failure: { refused, message },
    };
  }
}
