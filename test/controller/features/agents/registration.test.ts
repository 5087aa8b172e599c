import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { parse as parseJson } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { findMcpHost, mcpHosts } from '../../../../controller/features/agents/mcp-hosts.ts';
import { register, registrationOf, unregister } from '../../../../controller/features/agents/registration.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const launch = { command: '/opt/My "Apps"/hallvi', args: ['C:\\odd $HOME/é.cjs', 'mcp'], env: { AS_NODE: '1' } };
const server = { name: 'hallvi', launch, testTool: 'hallvi_apps' };

function settings(hostId, content) {
  const account = { home: scratchFolder(), platform: 'linux', env: {} };
  const host = findMcpHost(hostId);
  const file = host.file(account);
  mkdirSync(dirname(file), { recursive: true });
  if (content !== undefined) writeFileSync(file, content);
  const text = () => readFileSync(file, 'utf8');
  return {
    file,
    home: account.home,
    text,
    parsed: () => (hostId === 'codex' ? parseToml : parseJson)(text().replace('\uFEFF', '')),
    status: () => registrationOf(account, host, server),
    register: (options, other = server) => register(account, host, other, options),
    unregister: () => unregister(account, host, server),
  };
}

describe('where each host keeps its servers', () => {
  const files = (platform, env = {}) => mcpHosts.map((host) => host.file({ home: '/h', platform, env }));

  test('on macOS and Linux', () => {
    expect(files('darwin', { XDG_CONFIG_HOME: '/x' })).toEqual([
      '/h/.codex/config.toml',
      '/h/.claude.json',
      '/h/Library/Application Support/Claude/claude_desktop_config.json',
      '/h/.cursor/mcp.json',
      '/h/Library/Application Support/Code/User/mcp.json',
    ]);
    expect(files('linux').slice(2)).toEqual([
      '/h/.config/Claude/claude_desktop_config.json',
      '/h/.cursor/mcp.json',
      '/h/.config/Code/User/mcp.json',
    ]);
  });

  test('when the environment moves it', () => {
    expect(files('linux', { CODEX_HOME: '/c', CLAUDE_CONFIG_DIR: '/d', XDG_CONFIG_HOME: '/x' })).toEqual([
      '/c/config.toml',
      '/d/.claude.json',
      '/x/Claude/claude_desktop_config.json',
      '/h/.cursor/mcp.json',
      '/x/Code/User/mcp.json',
    ]);
  });

  test.each([
    ['codex', { mcp_servers: { hallvi: { ...launch, startup_timeout_sec: 20, tool_timeout_sec: 60 } } }],
    ['claude-code', { mcpServers: { hallvi: { ...launch, type: 'stdio' } } }],
    ['claude-desktop', { mcpServers: { hallvi: launch } }],
    ['cursor', { mcpServers: { hallvi: launch } }],
    ['vscode', { servers: { hallvi: { ...launch, type: 'stdio' } } }],
  ])('%s gets a private new file with the entry that was shown', (hostId, expected) => {
    const host = settings(hostId);
    const { state, entry } = host.status();
    expect([state, host.unregister(), readdirSync(dirname(host.file))]).toEqual(['absent', false, []]);
    host.register();
    expect(host.parsed()).toEqual(expected);
    expect([host.status().state, host.text(), statSync(host.file).mode & 0o777]).toEqual([
      'registered',
      `${entry}\n`,
      0o600,
    ]);
  });
});

const jsonSample = `// My servers
{
    "inputs": [1.0, 12345678901234567890],
    "servers": { // by name
        // Notes
        "notes": { "command": "notes", "args": ["// not a comment", "}"] }, /* keep */
        "web": { "url": "https://example.com/mcp" } // last
    }
}
`;
const tomlSample = `# My settings
model = "o5"  # the default
seed = 7
prompt = """
[mcp_servers.hallvi]
command = "only an example"
"""
pairs = [
  ["a", "b"],
]

# Notes
[mcp_servers.notes]
command = "notes"

[mcp_servers.hallvi-remote]
command = "ssh"
`;

describe.each([
  ['vscode', jsonSample, 'servers'],
  ['codex', tomlSample, 'mcp_servers'],
])('%s settings as people save them', (hostId, sample, key) => {
  test.each([
    ['with comments', sample],
    ['with a byte order mark', `\uFEFF${sample}`],
    ['with CRLF', sample.replaceAll('\n', '\r\n')],
    ['with tabs', sample.replaceAll('    ', '\t')],
    ['with trailing commas', sample.replace('mcp" }', 'mcp", },')],
  ])('%s get only our entry, and have their own bytes again without it', (_how, content) => {
    const host = settings(hostId, content);
    const before = host.parsed();
    host.register();
    expect(host.parsed()).toEqual({ ...before, [key]: { ...before[key], hallvi: expect.objectContaining(launch) } });
    expect(host.text().split('\n')).toEqual(expect.arrayContaining(content.split('\n')));
    expect(/(?<!\r)\n/.test(host.text())).toBe(!content.includes('\r'));
    expect([host.unregister(), host.text()]).toEqual([true, content]);
  });

  test.each(['', '\n  \n', '\uFEFF', `${sample.split('\n')[0]}`])('holding only %j are taken as empty', (content) => {
    const host = settings(hostId, content);
    host.register();
    expect([host.status().state, host.text().includes(content.trim())]).toEqual(['registered', true]);
  });

  test.each([
    ['that is cut short', sample.slice(0, 75), /line \d+ is not valid/],
    ['in UTF-16', Buffer.from(`\uFEFF${sample}`, 'utf16le'), /not saved as UTF-8/],
    ['in Latin-1', Buffer.from(sample.replace('My', 'Mé'), 'latin1'), /not saved as UTF-8/],
    [
      'that lists its servers',
      hostId === 'codex' ? 'mcp_servers = []' : '{"servers": []}',
      /does not hold servers by name/,
    ],
  ])('a file %s is named and left alone', (_how, content, cause) => {
    const host = settings(hostId, content);
    expect(host.status()).toMatchObject({ state: 'unreadable', problem: expect.stringMatching(cause) });
    for (const change of [host.register, host.unregister]) expect(change).toThrow(`${host.file} was left alone`);
    expect(readFileSync(host.file)).toEqual(Buffer.from(content));
  });

  test('a link stays a link, and its target keeps its mode', () => {
    const host = settings(hostId);
    const target = join(host.home, 'dotfile');
    writeFileSync(target, sample);
    chmodSync(target, 0o664);
    symlinkSync(target, host.file);
    host.register();
    expect([lstatSync(host.file).isSymbolicLink(), statSync(target).mode & 0o777]).toEqual([true, 0o664]);
    expect(readFileSync(target, 'utf8')).toContain('AS_NODE');
    expect(readdirSync(host.home).filter((name) => name.startsWith('dotfile'))).toEqual(['dotfile']);
  });

  test('a link to a file that is not there yet makes that file', () => {
    const host = settings(hostId);
    symlinkSync('dotfiles/settings', host.file);
    host.register();
    expect(readFileSync(join(dirname(host.file), 'dotfiles/settings'), 'utf8')).toContain('AS_NODE');
  });

  test('a read-only file is left alone', () => {
    const host = settings(hostId, sample);
    chmodSync(host.file, 0o444);
    expect(host.register).toThrow('it is read-only');
    expect(host.text()).toBe(sample);
  });
});

describe('an entry that is there already', () => {
  const theirs = `[mcp_servers."hallvi"] 
command = "/old/node"
# Slow laptop
startup_timeout_sec = 90

[mcp_servers.hallvi.env]
DEBUG = "1"

# Notes
[mcp_servers.notes]
command = "notes"
`;

  test('is shown, and replaced only when asked, keeping what the owner added', () => {
    const host = settings('codex', theirs);
    expect(host.status()).toMatchObject({ state: 'different', currentEntry: expect.stringContaining('/old/node') });
    expect(host.register).toThrow('already has an entry "hallvi"');
    expect(host.text()).toBe(theirs);

    host.register({ replace: true });
    const hallvi = { ...launch, env: { DEBUG: '1', AS_NODE: '1' }, startup_timeout_sec: 90, tool_timeout_sec: 60 };
    expect(host.parsed().mcp_servers).toEqual({ hallvi, notes: { command: 'notes' } });
    expect(host.text()).toMatch(/# Slow laptop\n\n# Notes\n\[mcp_servers.notes\]\ncommand = "notes"\n$/);
  });

  test('is not written again when it is right', () => {
    const host = settings('cursor', JSON.stringify({ mcpServers: { hallvi: { ...launch, disabled: false } } }));
    const { ino } = statSync(host.file);
    host.register();
    expect([host.status().state, statSync(host.file).ino]).toEqual(['registered', ino]);
  });

  test.each([
    ['registered', 'on another runtime', { command: process.execPath }],
    ['different', 'on a runtime that is gone', { command: '/old/node' }],
    ['different', 'without its variable', { env: {} }],
  ])('is %s when it starts our script %s', (state, _how, change) => {
    const host = settings('cursor', JSON.stringify({ mcpServers: { hallvi: { ...launch, ...change } } }));
    expect(host.status().state).toBe(state);
  });

  test('keeps nothing of a server that was reached by address', () => {
    const host = settings('vscode', '{"servers": {"hallvi": {"type": "http", "url": "http://localhost/mcp"}}}');
    host.register({ replace: true });
    expect(host.parsed()).toEqual({ servers: { hallvi: { ...launch, type: 'stdio' } } });
  });

  test.each([
    '[mcp_servers]\nhallvi = { command = "old" }\nnotes = { command = "notes" }\n',
    'mcp_servers.hallvi.command = "old"\nmcp_servers.notes.command = "notes"',
  ])('may be written inline or with dotted keys: %j', (content) => {
    const host = settings('codex', content);
    host.register({ replace: true });
    expect(host.parsed().mcp_servers).toMatchObject({ hallvi: launch, notes: { command: 'notes' } });
  });

  test.each([
    ['codex', 'mcp_servers = { notes = { command = "notes" }, hallvi = { command = "old" } }\n'],
    ['cursor', '{"mcpServers": {"hallvi": {"command": "a"}, "hallvi": {"command": "b"}}}'],
  ])('is left alone in %s when it cannot be changed by itself', (hostId, content) => {
    const host = settings(hostId, content);
    expect(host.unregister).toThrow('cannot change safely');
    expect(host.text()).toBe(content);
  });

  test('stays when another server of ours is registered beside it', () => {
    const host = settings('codex');
    host.register();
    host.register({}, { name: 'ledger', launch: { command: 'hallvi', args: ['ledger', 'serve'], env: {} } });
    host.unregister();
    expect(Object.keys(host.parsed().mcp_servers)).toEqual(['ledger']);
  });
});

test('wherever our entry stands among comments in JSON, removing it keeps the rest', () => {
  const gap = fc.constantFrom('', ' ', '\n  ', '\r\n', ' // one, }\n', ' /* two, */ ');
  const names = fc.shuffledSubarray(['a', 'b', 'hallvi'], { minLength: 1 });
  const { format } = findMcpHost('cursor');
  const comments = (text) => text.match(/\/\/ one, }\r?\n|\/\* two, \*\//g)?.length;
  fc.assert(
    fc.property(names, fc.array(gap, { minLength: 7, maxLength: 7 }), fc.boolean(), (order, gaps, trailingComma) => {
      const members = order.map((name, at) => `${gaps[at]}"${name}": {"command": "${name}"}${gaps[at + 3]}`);
      const text = `{"s": {${members.join(',')}${trailingComma ? ',' : ''}${gaps[6]}}}`;
      const { hallvi: _, ...others } = format.parse(text).s;
      for (const entry of [undefined, launch]) {
        const edited = format.edit(text, ['s', 'hallvi'], entry);
        expect(format.parse(edited).s).toEqual({ ...others, hallvi: entry });
        expect(comments(edited)).toBe(comments(text));
      }
    }),
    { seed: 4747, numRuns: 1_000 },
  );
});
