import { join } from 'node:path';
import { Refusal } from '../../contract/refusal.ts';
import type { Account } from './account.ts';
import { json } from './json-settings.ts';
import type { Entry, SettingsFormat } from './settings-format.ts';
import { toml } from './toml-settings.ts';

/** A program that starts MCP servers, and where it lists them for the whole account. */
export interface McpHost {
  id: string;
  name: string;
  file(account: Account): string;
  format: SettingsFormat;
  /** The top-level key that holds the servers. */
  key: string;
  /** What a new entry has besides its command. */
  defaults?: Entry;
  reloadHint: string;
}

export const mcpHosts: readonly McpHost[] = [
  {
    id: 'codex',
    name: 'Codex',
    file: ({ home, env }) => join(env.CODEX_HOME || join(home, '.codex'), 'config.toml'),
    format: toml,
    key: 'mcp_servers',
    defaults: { startup_timeout_sec: 20, tool_timeout_sec: 60 },
    reloadHint: 'Start a new Codex chat to load the tools.',
  },
  {
    id: 'claude-code',
    name: 'Claude Code',
    file: ({ home, env }) => join(env.CLAUDE_CONFIG_DIR || home, '.claude.json'),
    format: json,
    key: 'mcpServers',
    defaults: { type: 'stdio' },
    reloadHint: 'Start Claude Code again to load the tools.',
  },
  {
    id: 'claude-desktop',
    name: 'Claude Desktop',
    file: (account) => join(appSettings(account), 'Claude', 'claude_desktop_config.json'),
    format: json,
    key: 'mcpServers',
    reloadHint: 'Quit Claude and open it again to load the tools.',
  },
  {
    id: 'cursor',
    name: 'Cursor',
    file: ({ home }) => join(home, '.cursor', 'mcp.json'),
    format: json,
    key: 'mcpServers',
    reloadHint: 'Reload Cursor’s window to load the tools.',
  },
  {
    id: 'vscode',
    name: 'VS Code',
    file: (account) => join(appSettings(account), 'Code', 'User', 'mcp.json'),
    format: json,
    key: 'servers',
    defaults: { type: 'stdio' },
    reloadHint: 'In VS Code’s default profile, run “MCP: List Servers” and start it.',
  },
];

export function findMcpHost(id: string): McpHost {
  const host = mcpHosts.find((candidate) => candidate.id === id.toLowerCase());
  if (host) return host;
  throw new Refusal(
    404,
    `Hallvi knows no MCP host "${id}". Choose from ${mcpHosts.map((each) => each.id).join(', ')}.`,
  );
}

function appSettings({ home, platform, env }: Account): string {
  if (platform === 'darwin') return join(home, 'Library', 'Application Support');
  return env.XDG_CONFIG_HOME || join(home, '.config');
}
