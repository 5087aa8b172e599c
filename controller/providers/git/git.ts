import { spawn } from 'node:child_process';
import { Refusal } from '../../contract/refusal.ts';
import { plainText } from '../../contract/text.ts';
import { duration } from '../../contract/time.ts';

export interface GitOptions {
  env: NodeJS.ProcessEnv;
  /** Settings that override every configuration file. */
  config?: [name: string, value: string][];
  signal: AbortSignal;
  timeoutMs?: number;
}

/** git ran and said no. The message is the end of what it printed. */
export class GitFailure extends Error {}

/** No hook or monitor ever runs, and nothing is left running in the background. */
const fixedConfig: [string, string][] = [
  ['core.hooksPath', '/dev/null'],
  ['core.fsmonitor', 'false'],
  ['gc.autoDetach', 'false'],
  ['maintenance.autoDetach', 'false'],
];

/** Runs git to its end and resolves with what it printed. Rejects with the signal's reason when that aborts. */
export function runGit(args: string[], options: GitOptions): Promise<string> {
  const { signal, config = [], timeoutMs = 900_000 } = options;
  const settings = [...fixedConfig, ...config].flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  return new Promise((resolve, reject) => {
    if (signal.aborted) return reject(signal.reason);
    // With the owner's own umask, a container's user might not be able to read the files that git writes.
    // Detached, so that ssh has no terminal to prompt on, and so that git's helpers can be ended with it.
    const child = spawn('/bin/sh', ['-c', 'umask 022; exec git "$@"', 'git', ...settings, ...args], {
      env: { ...options.env, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' },
      cwd: '/',
      detached: true,
      stdio: ['ignore', 'pipe', 'pipe'],
    });
    const stdout: Buffer[] = [];
    let stderr = '';
    const end = (reason: unknown) => {
      if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
      reject(reason);
    };
    const abandon = () => end(signal.reason);
    const timer = setTimeout(() => end(new GitFailure(`It timed out after ${duration(timeoutMs)}.`)), timeoutMs);

    signal.addEventListener('abort', abandon, { once: true });
    child.stdout.on('data', (bytes: Buffer) => stdout.push(bytes));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      stderr = (stderr + text).slice(-4_000);
    });
    child.on('error', reject).on('close', (code) => {
      clearTimeout(timer);
      signal.removeEventListener('abort', abandon);
      if (code === 0) resolve(Buffer.concat(stdout).toString());
      else if (code === 127) reject(new Refusal(409, 'Hallvi needs git on this computer. Install it and try again.'));
      else reject(new GitFailure(plainText(stderr).replace(/\s+/g, ' ').trim().slice(-600)));
    });
  });
}
