import { existsSync, lstatSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import type { ShimStatus } from '../../contract/agents.ts';
import type { Launch } from '../../contract/launch.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { quote } from '../../hosts/quote.ts';
import { replaceFile } from '../../service/files.ts';
import type { Account } from './account.ts';
import { requireLastingPath } from './lasting-path.ts';

/** Every release knows its own shim by these lines, so they never change. */
const heading = '#!/bin/sh\n# Written by Hallvi, which may replace or remove this file.\n';
const largestShimBytes = 20_000;

export function shimStatus(account: Account, cli: Launch): ShimStatus {
  const file = shimFile(account);
  const folders = (account.env.PATH ?? '').split(delimiter).filter(Boolean);
  const position = folders.findIndex((folder) => realFolder(folder) === realFolder(dirname(file)));
  const earlier = folders.slice(0, Math.max(position, 0)).map((folder) => join(folder, 'hallvi'));
  return { file, state: stateOf(file, cli), onPath: position >= 0, shadowedBy: earlier.find(existsSync) ?? null };
}

export function installShim(account: Account, cli: Launch): void {
  requireLastingPath(cli);
  changeShim(account, cli, (file) => replaceFile(file, shimText(cli), 0o755));
}

export function removeShim(account: Account, cli: Launch): void {
  changeShim(account, cli, (file) => rmSync(file, { force: true }));
}

function changeShim(account: Account, cli: Launch, change: (file: string) => void): void {
  const file = shimFile(account);
  if (stateOf(file, cli) === 'foreign')
    throw new Refusal(409, `${file} was not written here, so it is left alone. To replace it, move it away first.`);
  try {
    change(file);
  } catch (error) {
    throw new Refusal(409, `${file} cannot be changed (${messageOf(error)}). Check that its folder is yours to write.`);
  }
}

/** It names only paths that an update keeps. */
function shimText({ command, args, env }: Launch): string {
  const moved = `hallvi: ${command} is gone. Open Hallvi and install the command again, in Settings under Agents.`;
  return [
    `${heading}[ -x ${quote(command)} ] || { printf '%s\\n' ${quote(moved)} >&2; exit 127; }`,
    ...Object.entries(env).map(([name, value]) => `export ${name}=${quote(value)}`),
    `exec ${[command, ...args].map(quote).join(' ')} "$@"\n`,
  ].join('\n');
}

function stateOf(file: string, cli: Launch): ShimStatus['state'] {
  try {
    const stats = lstatSync(file);
    const text = stats.isFile() && stats.size <= largestShimBytes ? readFileSync(file, 'utf8') : '';
    if (!text.startsWith(heading)) return 'foreign';
    return text === shimText(cli) && stats.mode & 0o100 ? 'installed' : 'outdated';
  } catch (error) {
    return ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '') ? 'absent' : 'foreign';
  }
}

function shimFile({ home }: Account): string {
  return join(home, '.local', 'bin', 'hallvi');
}

function realFolder(folder: string): string {
  return existsSync(folder) ? realpathSync(folder) : folder.replace(/\/+$/, '');
}
