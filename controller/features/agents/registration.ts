import { existsSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Registration } from '../../contract/agents.ts';
import type { Launch } from '../../contract/launch.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import type { Account } from './account.ts';
import { requireLastingPath } from './lasting-path.ts';
import type { McpHost } from './mcp-hosts.ts';
import type { McpServer } from './mcp-servers.ts';
import { openSettings, type SettingsFile } from './settings-file.ts';
import { type Entry, isTable } from './settings-format.ts';

export function registrationOf(account: Account, host: McpHost, server: McpServer): Registration {
  const show = (entry: Entry) => host.format.edit('', [host.key, server.name], entry).trimEnd();
  const describe = (state: Registration['state'], current?: Entry, problem?: string): Registration => ({
    host: host.id,
    hostName: host.name,
    file: host.file(account),
    state,
    problem: problem ?? null,
    entry: show(current && state === 'registered' ? current : entryFor(host, server, current)),
    currentEntry: current && state === 'different' ? show(current) : null,
    edited: state === 'registered' && hasAdditions(current ?? {}, entryFor(host, server)),
    reloadHint: host.reloadHint,
  });
  try {
    const { entry } = settingsOf(account, host, server);
    if (!entry) return describe('absent');
    return describe(starts(entry, server.launch) ? 'registered' : 'different', entry);
  } catch (error) {
    return describe('unreadable', undefined, messageOf(error));
  }
}

/** An entry under this name that starts something else may be the owner's own work, so it goes only on `replace`. */
export function register(account: Account, host: McpHost, server: McpServer, { replace = false } = {}): void {
  requireLastingPath(server.launch);
  const { entry, save } = settingsOf(account, host, server);
  if (entry && starts(entry, server.launch)) return;
  if (entry && !replace) {
    throw new Refusal(
      409,
      `${host.file(account)} already has an entry "${server.name}" that starts something else. Replace it (--replace), or keep both under another name (--name).`,
    );
  }
  save(entryFor(host, server, entry));
}

/** Says whether there was an entry to remove. */
export function unregister(account: Account, host: McpHost, server: McpServer): boolean {
  const { entry, save } = settingsOf(account, host, server);
  if (entry) save(undefined);
  return entry !== undefined;
}

/** Starts what the host would start, calls the server's test tool, and returns that tool's result. */
export async function testRegistration(account: Account, host: McpHost, server: McpServer): Promise<Entry> {
  const launch = launchOf(settingsOf(account, host, server).entry ?? {});
  if (!launch) throw new Refusal(409, `${host.name} has no "${server.name}" command to test. Register it first.`);
  const { callOnce } = await import('./call-once.ts');
  return callOnce(launch, server.testTool, account.home);
}

function settingsOf(account: Account, host: McpHost, { name }: McpServer): SettingsFile {
  return openSettings(host.file(account), host.format, [host.key, name]);
}

/** What the owner added to a command's entry, such as a timeout or a variable, is kept. */
function entryFor(host: McpHost, { launch: { command, args, env } }: McpServer, current: Entry = {}): Entry {
  const launch = launchOf(current);
  const variables = { ...launch?.env, ...env };
  const ours = { command, args, ...(Object.keys(variables).length > 0 && { env: variables }) };
  return { ...ours, ...host.defaults, ...(launch && current), ...ours };
}

function hasAdditions({ command: _, env, ...settings }: Entry, fresh: Entry): boolean {
  const { ELECTRON_RUN_AS_NODE: _runtime, ...variables } = isTable(env) ? env : {};
  const isIn = (whole: unknown, part: Entry) =>
    Object.entries(part).every(([name, value]) => isTable(whole) && isDeepStrictEqual(whole[name], value));
  return !isIn(fresh, settings) || !isIn(fresh.env, variables);
}

function starts(entry: Entry, { command, args, env }: Launch): boolean {
  const launch = launchOf(entry);
  if (!launch || !isDeepStrictEqual(launch.args, args)) return false;
  // The CLI may run on the machine's Node and its controller on Hallvi's own. Either can start the same script.
  const { ELECTRON_RUN_AS_NODE: _, ...onAnyRuntime } = env;
  const has = (variables: Launch['env']) => isDeepStrictEqual(launch.env, { ...launch.env, ...variables });
  return launch.command === command ? has(env) : existsSync(launch.command) && has(onAnyRuntime);
}

function launchOf({ command, args, env }: Entry): Launch | undefined {
  if (typeof command !== 'string') return undefined;
  const variables = Object.entries(isTable(env) ? env : {}).map(([name, value]) => [name, String(value)]);
  return { command, args: Array.isArray(args) ? args.map(String) : [], env: Object.fromEntries(variables) };
}
