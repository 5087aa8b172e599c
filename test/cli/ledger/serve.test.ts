import { spawn } from 'node:child_process';
import { closeSync, fstatSync, openSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { text as readText } from 'node:stream/consumers';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { describe, expect, test } from 'vitest';
import { listeningOf } from '../../../cli/ledger/listening.ts';
import { lastEvents, openToRead, verifyChain } from '../../../controller/ledger/entry.ts';
import { example } from '../../controller/ledger/traces.ts';
import { cleanUp, shared } from '../../support/clean-up.ts';
import { cliFile, runCli, startCli } from '../../support/hallvi.ts';
import { connectAgent, machineNode } from '../../support/mcp.ts';
import { clearedEnvironment, scratchFolder, until } from '../../support/scratch.ts';

async function connect(transport) {
  const { client } = await connectAgent(transport);
  const call = (name, input) => client.callTool({ name: `halo_${name}`, arguments: input });
  return { client, call, text: async (name, input) => (await call(name, input)).content[0].text };
}

async function serveHttp(args = [], options = {}) {
  const started = startCli(['ledger', 'serve', '--http', '--port', '0', ...args], options);
  const origin = await until(() => {
    if (!started.isRunning()) throw new Error(started.output.stderr);
    return /listening on (http:\/\/[^/]+)/.exec(started.output.stdout)?.[1];
  });
  // fetch lets nobody choose the Host.
  const send = (path, { body, ...headers } = {}) =>
    new Promise((resolve, reject) => {
      const options = {
        method: body === undefined ? 'GET' : 'POST',
        headers: { 'content-type': 'application/json', ...headers },
      };
      request(origin + path, options, async (response) => {
        const [text, type] = [await readText(response), response.headers['content-type']];
        resolve({ status: response.statusCode, type, body: type.includes('json') ? JSON.parse(text) : text });
      })
        .on('error', reject)
        .end(typeof body === 'object' ? JSON.stringify(body) : body);
    });
  return { ...started, origin, send };
}

function reading(file) {
  const ledger = openToRead(file);
  cleanUp(ledger.close);
  return ledger;
}

test('on stdio and the machine’s own Node, the nine tools log and report the worked example', async () => {
  const home = scratchFolder();
  const { client, call, text } = await connect(
    new StdioClientTransport({
      command: machineNode,
      args: [cliFile, 'ledger', 'serve'],
      env: clearedEnvironment(home),
    }),
  );
  const { tools } = await client.listTools();
  expect(Object.fromEntries(tools.map(({ name, annotations }) => [name.slice(5), annotations.readOnlyHint]))).toEqual({
    ...{ observe: false, outcome: false, remember: false, recall: false, act: false, revise: false },
    ...{ trace: true, report: true, guide: true },
  });
  expect(client.getServerVersion().name).toBe('HALO');
  expect(await text('guide')).toBe(client.getInstructions());
  expect(await text('trace', {})).toBe('No events logged for test yet.');

  const replies = [];
  for (const { kind, ...input } of example) replies.push((await call(kind, input)).structuredContent);
  expect(replies[4]).toEqual({
    id: 'e5',
    agent: 'test',
    session: 'tue',
    note: 'Logged e5 (Action, act). Channels: M→A, S→A.',
  });
  expect(replies[7].note).toBe('Logged e8 (mechanism, revise).');

  for (const [kind, input, error] of [
    [
      'observe',
      { uses: ['e99', 'e1', 'e01', 'E1', '1'] },
      /^unknown event id\(s\) e99, e01, E1, 1 for agent 'test'.*halo_trace/,
    ],
    ['outcome', { about: 'e1' }, /^about must be/],
    ['observe', { agent: 'other', uses: ['e1'] }, /^unknown event id\(s\) e1 for agent 'other'/],
    ['observe', { summary: ' \n ' }, /^summary is empty/],
    ['observe', { summary: 'x'.repeat(10_001) }, /^summary is too long: 10001 characters, and the limit is 10000/],
  ]) {
    const { isError, structuredContent } = await call(kind, { summary: 'Something', ...input });
    expect([Boolean(isError), structuredContent]).toEqual([false, { error: expect.stringMatching(error) }]);
  }
  expect((await call('act', { summary: 'No trigger' })).isError).toBe(true);

  expect(await text('trace', { limit: 2 })).toBe(
    'e9 [wed] observe: Step 9\ne10 [wed] act: Step 10 (uses e9, e8) {trigger=request, form=communication}',
  );
  expect(await text('report', {})).toContain('10 events in 3 session(s)');
  expect(await text('report', { session: 'tue' })).toContain('**The trace supports L0');
  expect(reading(join(home, '.halo/ledger.sqlite')).all('SELECT DISTINCT client FROM events')).toEqual([
    { client: 'test' },
  ]);
});

describe('over HTTP on loopback', () => {
  const server = shared(() => serveHttp([], { env: { HALO_TOKEN: 'unused-without-a-public-host' } }));
  const post = (fields) =>
    server.send('/events', { body: { agent: 'a', kind: 'observe', summary: 'Seen', ...fields } });

  test('events are posted and read back', async () => {
    const first = await post({
      agent: ' poster ',
      session: 7,
      summary: ' Two \n words ',
      trigger: 'ignored',
      uses: null,
    });
    const { id } = first.body;
    expect(first).toMatchObject({
      status: 201,
      body: { agent: 'poster', session: '7', note: `Logged ${id} (Sensing, observe).` },
    });
    await post({ agent: 'poster', kind: 'act', trigger: ' self ', uses: [id, id] });

    const shared = { agent: 'poster', ts: expect.any(String) };
    const events = [
      { ...shared, id, session: '7', kind: 'observe', summary: 'Two words', uses: [] },
      {
        ...shared,
        id: expect.any(String),
        session: '',
        kind: 'act',
        summary: 'Seen',
        uses: [id],
        trigger: 'self',
        form: 'communication',
      },
    ];
    const read = async (query) => (await server.send(`/events?${query}`)).body;
    expect(await read('agent=poster&limit=-1')).toEqual(events);
    expect(await read('agent=poster&limit=1')).toEqual([events[1]]);
    expect(await read('agent=poster&session=7')).toEqual([events[0]]);
    expect(await read('agent=nobody')).toEqual([]);
    expect(await server.send('/events')).toMatchObject({ status: 400, body: { error: 'add ?agent=NAME' } });
    expect(await server.send('/report')).toMatchObject({ status: 400, body: 'add ?agent=NAME' });
    expect(await server.send('/report?agent=poster')).toMatchObject({
      status: 200,
      type: 'text/markdown; charset=utf-8',
      body: expect.stringMatching(/^# HALO report: poster/),
    });
    expect((await server.send('/guide')).body).toContain(`${server.origin}/events`);
  });

  test('a bad event is refused for its first fault, and nothing is stored', async () => {
    const refusal = (status, error) => ({ status, body: { error: expect.stringContaining(error) } });
    expect(await server.send('/events', { body: '{', 'content-type': 'text/plain' })).toMatchObject(
      refusal(415, 'application/json'),
    );
    expect(
      await server.send('/events', { body: '{', 'content-type': 'Application/JSON; charset=utf-8' }),
    ).toMatchObject(refusal(400, 'not valid JSON'));
    expect(await server.send('/events', { body: [] })).toMatchObject(refusal(400, 'one JSON object'));
    for (const [fields, status, error] of [
      [{ kind: 'think', agent: '' }, 400, 'observe, outcome, remember, recall, act, revise'],
      [{ agent: ' ', uses: 'e1' }, 400, 'agent is missing'],
      [{ kind: 'act', uses: [1] }, 400, 'uses must be'],
      [{ kind: 'act', summary: '' }, 400, 'act needs trigger'],
      [{ kind: 'act', trigger: 'self', form: 'song' }, 400, 'form must be one of'],
      [{ kind: 'revise', target: 'x', made_by: 'agent', governance: 1 }, 400, 'revise needs governance'],
      [{ summary: null }, 400, 'summary is empty'],
      [{ session: 's'.repeat(201) }, 413, 'session is too long'],
      [{ uses: Array.from({ length: 501 }, (_, at) => `e${at}`) }, 413, 'uses is too long: 501 ids'],
      [{ summary: 'x'.repeat(1_000_001) }, 413, 'larger than 1 MB'],
    ])
      expect(await post(fields)).toMatchObject(refusal(status, error));
    expect((await server.send('/events?agent=a')).body).toEqual([]);
  });

  test('another Host is refused everywhere, and so is a web page at /mcp', async () => {
    for (const path of ['/events?agent=a', '/report?agent=a', '/guide', '/mcp'])
      expect(await server.send(path, { host: 'localhost.example.com' })).toMatchObject({
        status: 421,
        body: 'unknown host',
      });
    expect((await server.send('/guide', { host: 'LOCALHOST:9' })).status).toBe(200);
    expect((await server.send('/mcp', { body: {}, origin: 'https://example.com' })).status).toBe(403);
  });

  test('an MCP session names the agent and labels its events, until it is ended', async () => {
    const transport = new StreamableHTTPClientTransport(new URL(`${server.origin}/mcp`));
    const { call } = await connect(transport);
    const { sessionId } = transport;
    expect((await call('observe', { summary: 'Seen' })).structuredContent).toMatchObject({
      agent: 'test',
      session: `mcp-${sessionId.slice(0, 8)}`,
    });
    await transport.terminateSession();
    expect((await server.send('/mcp', { body: {}, 'mcp-session-id': sessionId })).status).toBe(404);
  });
});

test('behind a tunnel, all is under a secret path that is never printed, and --agent names every event', async () => {
  const token = 'a-token-of-good-length';
  const server = await serveHttp(['--public-host', 'Ledger.example.com', '--agent', 'fixed'], {
    env: { HALO_TOKEN: token },
  });
  for (const path of [
    '/',
    '/mcp',
    '/events',
    '/guide',
    `/${token}`,
    `/${token}/`,
    `/${token}x/guide`,
    `/${token.slice(0, -1)}/guide`,
    `/${token.toUpperCase()}/guide`,
    `/x/${token}/guide`,
    `/${token}/other`,
  ])
    expect(await server.send(path), path).toEqual({
      status: 404,
      type: 'text/plain; charset=utf-8',
      body: 'Not Found',
    });
  expect((await server.send(`/${token}/guide`, { host: 'ledger.example.com' })).body).toContain(
    `https://ledger.example.com/${token}/events`,
  );
  expect((await server.send(`/${token}/guide`, { host: 'example.com' })).status).toBe(421);

  const transport = new StreamableHTTPClientTransport(new URL(`${server.origin}/${token}/mcp`));
  await (await connect(transport)).call('observe', { summary: 'By MCP', agent: 'other' });
  expect(transport.sessionId).toBeUndefined();
  await server.send(`/${token}/events`, { body: { agent: 'other', kind: 'observe', summary: 'Posted' } });
  expect((await server.send(`/${token}/events`)).body).toMatchObject([
    { agent: 'fixed', session: '' },
    { agent: 'fixed' },
  ]);
  expect(JSON.stringify(server.output)).not.toContain(token);
});

test('--token wins over HALO_TOKEN, and with neither a random one is shown once', async () => {
  const tunnel = ['--public-host', 'ledger.example.com'];
  const [given, random] = await Promise.all([
    serveHttp([...tunnel, '--token', 'from-the-flag'], { env: { HALO_TOKEN: 'other' } }),
    serveHttp(tunnel),
  ]);
  expect((await given.send('/from-the-flag/guide')).status).toBe(200);
  const [, token] = /https:\/\/ledger\.example\.com\/([\w-]{24})\/mcp/.exec(random.output.stdout);
  expect((await random.send(`/${token}/guide`)).status).toBe(200);
  expect(JSON.stringify(random.output).split(token)).toHaveLength(2);
});

test('a random token is not printed into the journal, and a given one is served there', async () => {
  const home = scratchFolder();
  const journal = join(home, 'journal');
  const output = openSync(journal, 'w');
  cleanUp(() => closeSync(output));
  const { dev, ino } = fstatSync(output);
  function start(env) {
    const args = [cliFile, 'ledger', 'serve', '--http', '--port', '0', '--public-host', 'ledger.example.com'];
    const child = spawn(process.execPath, args, {
      env: clearedEnvironment(home, { JOURNAL_STREAM: `${dev}:${ino}`, ...env }),
      stdio: ['ignore', output, output],
    });
    cleanUp(() => child.kill('SIGKILL'));
  }
  start({});
  start({ HALO_TOKEN: 'a-token-of-good-length' });
  const logged = () => readFileSync(journal, 'utf8');
  await expect.poll(logged).toMatch(/^(?=.*Set HALO_TOKEN)(?=.*listening)/s);
  expect(logged().match(/example\.com\/.*/g)).toEqual(['example.com/<token>/mcp']);
});

// macOS has only one loopback address.
test.runIf(process.platform === 'linux')('on another loopback address, what it prints is how to reach it', async () => {
  const { send, output } = await serveHttp(['--host', '127.0.0.2']);
  expect(output.stdout).toContain('needs the header "Host: localhost"');
  expect([(await send('/guide')).status, (await send('/guide', { host: 'localhost' })).status]).toEqual([421, 200]);
});

test('it listens at 127.0.0.1:8765 unless told otherwise', () => {
  expect(listeningOf({ option() {} })).toEqual({ host: '127.0.0.1', port: 8765 });
});

test('listening beyond loopback without a secret path is refused with the reason', async () => {
  expect(
    await runCli(['ledger', 'serve', '--http', '--host', '0.0.0.0', '--port', '0', '--token', 'not-enough']),
  ).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/beyond loopback.*secret path.*--public-host/),
  });
});

test('several processes make one file and append to it at once, into one unbroken chain', async () => {
  const file = join(scratchFolder(), 'ledger.sqlite');
  const servers = await Promise.all([1, 2, 3].map(() => serveHttp(['--db', file])));
  const posts = servers.flatMap(({ send }) =>
    Array.from({ length: 60 }, () => send('/events', { body: { agent: 'a', kind: 'observe', summary: 'Seen' } })),
  );
  const ids = (await Promise.all(posts)).map(({ body }) => body.id);

  const ledger = reading(file);
  expect(ids.sort()).toEqual(
    lastEvents(ledger, { agent: 'a', session: '' }, 500)
      .map(({ id }) => id)
      .sort(),
  );
  expect(verifyChain(ledger, { soleWriter: true })).toMatchObject({ verified: 180, problem: null });
});
