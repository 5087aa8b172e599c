import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import type { Readable } from 'node:stream';
import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { TerminalSize } from '../../contract/terminal.ts';
import { plainText } from '../../contract/text.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { asOneLine } from '../../hosts/one-line.ts';
import { quote } from '../../hosts/quote.ts';
import login from '../../remote/terminal/login.sh';
import tether from '../../remote/terminal/tether.sh';

/** The owner's login shell on a host. Nothing that passes through it is kept. */
export interface Shell {
  /** Ends when the shell does. While it is not read, a command that prints has to wait. */
  output: Readable;
  /** Resolves once the bytes are on their way. */
  type(bytes: Buffer): Promise<void>;
  resize(size: TerminalSize): Promise<void>;
}

const startSeconds = 30;

/** The shell lasts until `closed` is aborted. A `program` is a script that runs in place of the login shell. */
export async function openShell(
  hosts: Hosts,
  address: HostAddress,
  { size, program: script = '' }: { size: TerminalSize; program?: string },
  closed: AbortSignal,
): Promise<Shell> {
  const host = hosts.open(address);
  // If the server cannot be reached or refuses us, this says why.
  await host.run('true', { signal: closed });
  const marker = `hallvi-${randomBytes(12).toString('hex')}`;
  const line = asOneLine(login, {
    rows: size.rows,
    columns: size.columns,
    marker,
    program_bytes: Buffer.byteLength(script),
  });
  const { program, args, env } = await hosts.pty(address, line);
  closed.throwIfAborted();

  const child = spawn('sh', ['-c', tether, 'sh', program, ...args], {
    env: { ...env, TERM: 'xterm-256color' },
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  const { stdin, stdout } = child;
  child.on('error', (error) => stdout.destroy(error));
  for (const stream of child.stdio) stream?.on('error', () => {});
  const hangUp = () => {
    for (const stream of child.stdio) stream?.destroy();
  };
  closed.addEventListener('abort', hangUp);

  const device = await deviceOf(stdout, marker);
  // A shell also ends when its server is lost. This finds out, so that the checks hear of it.
  stdout.once('end', () => host.run('true', { unattended: true }).catch(() => {}));
  stdin.write(script);
  return {
    output: stdout,
    type: (bytes) => new Promise((resolve) => stdin.write(bytes, () => resolve())),
    async resize({ rows, columns }) {
      // The system tells the program in the foreground, as it would if a window had been dragged.
      const { exitCode, stderr } = await host.run(`stty rows ${rows} cols ${columns} <${quote(device)}`, {
        signal: closed,
      });
      if (exitCode !== 0) throw new Refusal(409, `The terminal could not be resized: ${stderr.trim()}`);
    },
  };
}

/** Reads up to the line that names the pseudo-terminal, and leaves the rest unread. */
function deviceOf(output: Readable, marker: string): Promise<string> {
  return new Promise((resolve, reject) => {
    let received = '';
    const fail = (cause: string) => {
      clearTimeout(timer);
      const said = plainText(Buffer.from(received, 'latin1').toString()).replace(marker, '').trim().slice(-400);
      reject(new Refusal(409, `${cause} ${said}`.trim()));
    };
    const timer = setTimeout(fail, startSeconds * 1_000, `No shell started within ${startSeconds} seconds.`);
    const ended = () => fail('The shell did not start.');
    output.once('close', ended).on('data', function scan(bytes: Buffer) {
      received = received.slice(-4_000) + bytes.toString('latin1');
      const [, device, rest = ''] = new RegExp(`${marker} (.*?)\r*\n(.*)`, 's').exec(received) ?? [];
      if (device === undefined) return;
      if (!device.startsWith('/dev/')) return fail('The server allows this user no terminal. Check PermitTTY.');
      clearTimeout(timer);
      output.off('close', ended).off('data', scan).pause().unshift(Buffer.from(rest, 'latin1'));
      resolve(device);
    });
  });
}
