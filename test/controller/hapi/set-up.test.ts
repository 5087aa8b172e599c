import { chmodSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { describe, expect, test } from 'vitest';
import { readConfiguration } from '../../../controller/hapi/config/environment.ts';
import { openLedger } from '../../../controller/hapi/ledger/database.ts';
import { runCli, startCli } from '../../support/hallvi.ts';
import { ownerPolicy, privateFile, startCopilot } from '../../support/hapi/copilot.ts';
import { startFakeHub } from '../../support/hapi/fake-hub.ts';
import { machineNode } from '../../support/mcp.ts';
import { freePort, scratchFolder, until } from '../../support/scratch.ts';

const token = 'a-long-enough-token';
const fileWith = (content, mode = 0o600) => {
  const file = privateFile(scratchFolder(), 'file', content);
  chmodSync(file, mode);
  return file;
};
const linkTo = (target) => {
  const link = join(scratchFolder(), 'link');
  symlinkSync(target, link);
  return link;
};
const configured = (env, warn = () => {}) => readConfiguration({ HAPI_ACCESS_TOKEN: token, ...env }, warn);
const failing = (code, words) => expect.objectContaining({ code, message: expect.stringContaining(words) });

describe('the environment', () => {
  test.each([
    ['http://127.0.0.1:3006/api', 'INVALID_CONFIG'],
    ['https://me:secret@hub.example', 'INVALID_CONFIG'],
    ['https://hub.example/?token=secret', 'INVALID_CONFIG'],
    ['localhost:3006', 'INVALID_CONFIG'],
    ['http://hub.example', 'INSECURE_HUB'],
  ])('%s is no Hub', (HAPI_API_URL, code) => {
    expect(() => configured({ HAPI_API_URL })).toThrow(failing(code, 'HAPI_API_URL'));
    expect(() => configured({ HAPI_API_URL })).not.toThrow('secret');
  });

  test('plain http needs loopback or leave', () => {
    expect(configured({}).url).toBe('http://127.0.0.1:3006');
    expect(configured({ HAPI_API_URL: 'http://[::1]:9/' }).url).toBe('http://[::1]:9');
    expect(configured({ HAPI_API_URL: 'http://hub.example', HAPI_ALLOW_HTTP_NONLOCAL: '1' }).url).toBe(
      'http://hub.example',
    );
  });

  test('a token file comes before the variables, except for the older tools', () => {
    const HAPI_ACCESS_TOKEN_FILE = fileWith('\uFEFFfrom-the-file\r\n');
    expect(configured({ HAPI_ACCESS_TOKEN_FILE })).toMatchObject({ token: 'from-the-file', tasks: { token } });
    expect(configured({ HAPI_ACCESS_TOKEN: '', CLI_API_TOKEN: 'from-the-cli' }).token).toBe('from-the-cli');
    const CREDENTIALS_DIRECTORY = scratchFolder();
    expect(configured({ CREDENTIALS_DIRECTORY }).token).toBe(token);
    privateFile(CREDENTIALS_DIRECTORY, 'hapi-access-token', 'from-systemd');
    expect(configured({ CREDENTIALS_DIRECTORY }).token).toBe('from-systemd');
  });

  test.each([
    ['INSECURE_TOKEN_FILE', 'chmod 600', () => fileWith(token, 0o440)],
    ['INSECURE_TOKEN_FILE', 'symbolic link', () => linkTo(fileWith(token))],
    ['INSECURE_TOKEN_FILE', 'not a regular file', scratchFolder],
    ['INSECURE_TOKEN_FILE', 'over 32 KiB', () => fileWith('x'.repeat(33_000))],
    ['INVALID_CONFIG', '8 or more', () => fileWith('short\n')],
    ['INVALID_CONFIG', 'does not exist', () => join(scratchFolder(), 'none')],
  ])('a token file is refused with %s: %s', (code, words, make) => {
    expect(() => configured({ HAPI_ACCESS_TOKEN_FILE: make() })).toThrow(failing(code, words));
  });
});

describe('the policy file', () => {
  const policyIn = (file, warn) => configured({ HAPI_OPERATOR_POLICY_FILE: file }, warn).policy;
  const saved = JSON.stringify(ownerPolicy, null, 2);

  test.each([
    ['with a byte order mark and CRLF', `\uFEFF${saved.replaceAll('\n', '\r\n')}`],
    ['as UTF-16', Buffer.from(`\uFEFF${saved}`, 'utf16le')],
    ['with comments and a trailing comma', `// Mine\n${saved.replace(/\n}/, ', /* for now */\n}')}`],
  ])('reads the same %s', (_name, content) => {
    expect(policyIn(fileWith(content, 0o644))).toEqual({
      ...ownerPolicy,
      max_operations: 10_000,
      max_concurrent_commands: 3,
    });
  });

  test.each([
    ['INVALID_POLICY', 'private_connection_acknowledged', () => fileWith({ mode: 'owner' })],
    ['INVALID_POLICY', '"terminal" must be true or false', () => fileWith({ ...ownerPolicy, terminal: 'false' })],
    ['INVALID_POLICY', 'on line 3', () => fileWith(saved.replace('"owner",', '"owner"'))],
    ['INVALID_POLICY', '"mode" a second time', () => fileWith(saved.replace('{', '{"mode": "observer",'))],
    ['INVALID_POLICY', 'line 2 has a no-break space', () => fileWith(saved.replace('  "mode"', '\u00a0 "mode"'))],
    ['INVALID_POLICY', 'is empty', () => fileWith('\n')],
    ['INVALID_POLICY', 'The whole file must be', () => fileWith([ownerPolicy])],
    ['INSECURE_POLICY', 'chmod go-w', () => fileWith(saved, 0o664)],
    ['INSECURE_POLICY', 'symbolic link', () => linkTo(fileWith(saved))],
  ])('is refused with %s: %s', (code, words, make) => expect(() => policyIn(make())).toThrow(failing(code, words)));

  test('a misspelt setting is named, and grants nothing', () => {
    const warnings = [];
    expect(policyIn(fileWith({ termnal: true }), (line) => warnings.push(line)).terminal).toBe(false);
    expect(warnings).toEqual([expect.stringContaining('"termnal"')]);
  });

  test('a bad one stops the server with one line, and nothing on stdout', async () => {
    const file = fileWith('{"mode": owner}');
    const env = { HAPI_ACCESS_TOKEN: token, HAPI_OPERATOR_POLICY_FILE: file };
    expect(await runCli(['hapi'], { env, node: machineNode })).toMatchObject({
      code: 1,
      stdout: '',
      stderr: `hallvi: The policy file ${file} is not JSON: invalid symbol on line 1. (INVALID_POLICY)\n`,
    });
  });

  test('without one no change reaches the Hub or the ledger, and terminals need their own leave', async () => {
    const hub = await startFakeHub();
    const policies = [null, { ...ownerPolicy, terminal: false }];
    const [observer, owner] = await Promise.all(policies.map((policy) => startCopilot(hub, { policy })));
    const changes = (await observer.client.listTools()).tools.filter(({ annotations }) => !annotations.readOnlyHint);
    expect(changes).toHaveLength(23);
    for (const { name, inputSchema } of changes)
      expect([name, await observer.readError(name, leastFor(inputSchema))]).toEqual([name, 'OWNER_MODE_REQUIRED']);
    expect(hub.requests).toEqual([]);
    expect(await observer.read('list_operations')).toEqual({ operations: [] });

    const disabled = [];
    for (const { name, inputSchema } of changes)
      if ((await owner.call(name, leastFor(inputSchema))).error?.code === 'TERMINAL_DISABLED') disabled.push(name);
    expect(disabled.sort().join(' ')).toBe(
      'create_project run_command terminal_close terminal_open terminal_write write_session_file',
    );
  });

  /** The least input that a published schema takes. */
  function leastFor(schema) {
    const { type, required = [], properties, items, minItems = 0, minimum = 1 } = schema;
    if (schema.anyOf) return leastFor(schema.anyOf[0]);
    if (schema.enum) return schema.enum[0];
    if (type === 'object') return Object.fromEntries(required.map((name) => [name, leastFor(properties[name])]));
    if (type === 'array') return Array.from({ length: minItems }, () => leastFor(items));
    return { string: crypto.randomUUID(), boolean: true, integer: minimum }[type];
  }
});

describe('the state folder', () => {
  const open = (folder) => openLedger(folder, 'http://127.0.0.1:1', token);

  test('is made private, and refused when it is not', async () => {
    const folder = join(scratchFolder(), 'new', 'state');
    (await open(folder)).db.close();
    expect([folder, join(folder, 'copilot.sqlite')].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
    await expect(open(`${linkTo(folder)}/`)).rejects.toThrow(failing('INSECURE_STATE', 'symbolic link'));
    chmodSync(folder, 0o750);
    await expect(open(folder)).rejects.toThrow(failing('INSECURE_STATE', 'chmod 700'));
  });

  test('a file with no format number keeps its rows, and a newer or damaged one is refused', async () => {
    const folder = join(scratchFolder(), 'state');
    mkdirSync(folder, 0o700);
    const older = new Database(join(folder, 'copilot.sqlite'));
    older.exec("CREATE TABLE quota (scope, id, payload); INSERT INTO quota VALUES ('a', 'b', '{}')").close();
    const { db } = await open(folder);
    expect(db.prepare('SELECT id FROM quota').all()).toEqual([{ id: 'b' }]);
    db.exec('PRAGMA user_version = 99').close();
    await expect(open(folder)).rejects.toThrow(failing('INVALID_STATE', 'a newer Hallvi'));
    privateFile(folder, 'copilot.sqlite', 'Not a database at all');
    await expect(open(folder)).rejects.toThrow(failing('INVALID_STATE', 'copilot.sqlite'));
  });
});

describe('stdio', () => {
  const request = (id, method, params) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const environment = async () => ({ HAPI_ACCESS_TOKEN: token, HAPI_API_URL: `http://127.0.0.1:${await freePort()}` });

  test('answers each bad line, goes on serving, and ends with its input', async () => {
    const hello = { protocolVersion: '2024-10-07', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
    const lines = [
      request(1, 'tools/list'),
      request(2, 'initialize', hello),
      request(3, 'ping'),
      '{"jsonrpc": "2.0", "method": "notifications/initialized"}',
      '',
      '{"jsonrpc": ',
      '{"id": 4}',
      request(5, 'ping', { padding: 'x'.repeat(270_000) }),
      request(6, 'tools/call', { name: 'get_plan', arguments: { plan_id: 'x'.repeat(200_000) } }),
      request(7, 'tools/call', { name: 'no_such_tool' }),
      request(8, 'tools/call', { name: 'list_machines' }),
    ];
    const { code, stdout, stderr } = await runCli(['hapi'], { env: await environment(), stdin: lines.join('\r\n') });
    expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
    const answers = stdout.trim().split('\n').map(JSON.parse);
    const gist = ({ id, error, result }) =>
      `${id} ${error?.code ?? result.protocolVersion ?? result.structuredContent.error.code}`;
    expect(answers.map(gist).sort()).toEqual([
      '1 -32002',
      '2 2025-06-18',
      '3 -32002',
      '4 -32600',
      '6 ARGUMENTS_TOO_LARGE',
      '7 UNKNOWN_TOOL',
      '8 TRANSPORT_ERROR',
      'null -32600',
      'null -32700',
    ]);
  });

  test('ends on SIGTERM', async () => {
    const server = startCli(['hapi'], { env: await environment(), stdin: null, node: machineNode });
    server.child.stdin.write(`${request(1, 'ping')}\n`);
    await until(() => server.output.stdout);
    await server.kill('SIGTERM');
    expect((await server.ended).code).toBe(0);
  });
});
