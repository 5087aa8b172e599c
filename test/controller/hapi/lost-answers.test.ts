import { randomUUID } from 'node:crypto';
import { describe, expect, test } from 'vitest';
import { aTask, ownerPolicy, sharedFakeHub, startCopilot } from '../../support/hapi/copilot.ts';
import { loseAnswer, startFakeHub } from '../../support/hapi/fake-hub.ts';
import { freePort, scratchFolder, until } from '../../support/scratch.ts';

const rig = sharedFakeHub();
const aMessage = (session = rig.hub.addSession()) => ({ request_id: randomUUID(), session_id: session.id, text: 'Hi' });
const sentTo = ({ session_id }) => rig.hub.seen('POST S/messages').filter(({ session }) => session.id === session_id);
const delivery = ({ request_id }) => rig.read('get_message_delivery', { operation_id: request_id });

describe('a change whose answer is lost', () => {
  const after = (answer) => (call) => call.proceed() && answer(call);
  test.each([
    ['a dropped connection', loseAnswer],
    ['a fault in the Hub', after(() => [502, 'Bad Gateway'])],
    ['an answer that is not JSON', after(() => '<html>')],
    ['an answer in another shape', after(() => ({ accepted: 1 }))],
    ['an answer over 4 MiB', after(() => ({ ok: true, more: 'x'.repeat(4_200_000) }))],
    [
      'an answer that is cut off',
      after(({ response }) => void response.writeHead(200).write('{"ok":', () => response.destroy())),
    ],
  ])('is unknown after %s, is not sent again, and can be looked up', async (_name, answer) => {
    const message = aMessage();
    rig.hub.intercept('POST S/messages', answer);
    const first = await rig.call('send_session_message', message);
    expect(first).toMatchObject({
      isError: true,
      operation: { state: 'unknown', result: { error: { uncertain: true } } },
    });
    expect(await rig.call('send_session_message', message)).toEqual({ ...first, duplicate: true, replayed: false });
    expect(sentTo(message)).toHaveLength(1);
    expect(await delivery(message)).toMatchObject({ delivery_state: 'invoked', hub_acknowledgement: 'unknown' });
  });

  test('a spawn that names no session is unknown', async () => {
    rig.hub.intercept('POST M/spawn', () => ({ type: 'success' }));
    const spawn = { machine_id: rig.hub.machineId, directory: '/srv/shop', agent: 'claude' };
    expect((await rig.attempt('spawn_session', spawn)).operation.state).toBe('unknown');
  });

  test('a terminal that does not open is unknown, and Windows gets no command', async () => {
    const { operation } = await rig.attempt('terminal_open', { session_id: rig.hub.addSession().id });
    expect(operation).toMatchObject({ state: 'unknown', result: { error: { code: 'TERMINAL_OPEN_FAILED' } } });
    const { id } = rig.hub.addSession({ metadata: { os: 'win32' } });
    expect(await rig.refusal('run_command', { session_id: id, command: 'dir' })).toBe('POSIX_REQUIRED');
  });

  test('a server killed while it waits leaves the request prepared for good', async () => {
    const [first, message] = [await startCopilot(rig.hub), aMessage()];
    rig.hub.intercept('POST S/messages', ({ proceed }) => proceed() && void process.kill(first.pid, 'SIGKILL'));
    await expect(first.call('send_session_message', message)).rejects.toThrow('Connection closed');
    const second = await startCopilot(rig.hub, { home: first.home });
    expect(await second.call('send_session_message', message)).toMatchObject({
      duplicate: true,
      operation: { state: 'prepared' },
      note: expect.stringContaining('not known to have worked'),
    });
    expect(sentTo(message)).toHaveLength(1);
    const found = await second.read('get_message_delivery', { operation_id: message.request_id });
    expect(found).toMatchObject({ delivery_state: 'invoked', hub_acknowledgement: 'not_confirmed' });
  });
});

describe('a request id', () => {
  test.each([
    [[409, { error: 'Gone', code: 'session_inactive' }], 'session_inactive'],
    [[400, 'No'], 'HUB_HTTP_ERROR'],
    [{ success: false, error: 'No' }, 'HUB_OPERATION_FAILED'],
  ])('is spent by the refusal %j', async (answer, code) => {
    const message = aMessage();
    rig.hub.intercept('POST S/messages', () => answer);
    expect(await rig.refusal('send_session_message', message)).toBe(code);
    expect(await rig.refusal('send_session_message', message)).toBe(code);
    expect(sentTo(message)).toHaveLength(1);
  });

  test('names one call, in whatever order its fields come, and is not spent by bad input', async () => {
    const message = aMessage();
    expect(await rig.readError('send_session_message', { ...message, urgent: true })).toBe('INVALID_ARGUMENT');
    expect((await rig.read('send_session_message', message)).duplicate).toBe(false);
    const reordered = Object.fromEntries(Object.entries(message).reverse());
    expect((await rig.read('send_session_message', reordered)).duplicate).toBe(true);
    expect(await rig.readError('send_session_message', { ...message, text: 'Bye' })).toBe('REQUEST_ID_CONFLICT');
  });

  test('is taken by one of several servers that start together, up to the limit, for one token', async () => {
    const options = { home: scratchFolder(), policy: { ...ownerPolicy, max_operations: 5 } };
    const [other, ...servers] = await Promise.all(
      [{ ...rig.hub, token: 'another-token' }, rig.hub, rig.hub].map((hub) => startCopilot(hub, options)),
    );
    const messages = Array.from({ length: 5 }, () => aMessage());
    await Promise.all(messages.flatMap((message) => servers.map(({ read }) => read('send_session_message', message))));
    expect(messages.map((message) => sentTo(message).length)).toEqual([1, 1, 1, 1, 1]);
    expect(await servers[0].readError('send_session_message', aMessage())).toBe('LEDGER_LIMIT');
    expect(await other.read('list_operations')).toEqual({ operations: [] });
  });

  test('a long message can still be read back', async () => {
    const message = { ...aMessage(), text: '字'.repeat(50_000) };
    const { operation } = await rig.read('send_session_message', message);
    expect(operation).toMatchObject({ args: { truncated: true }, result: { delivery: 'submitted' } });
    expect(sentTo(message)[0].body.text).toBe(message.text);
  });
});

describe('delivery', () => {
  const lists = (queuedLocalIds, indeterminateLocalIds, invoked) => ({
    queuedLocalIds,
    indeterminateLocalIds,
    invokedLocalMessages: invoked.map((localId) => ({ localId, invokedAt: 1 })),
  });
  test.each([
    ['only other messages', () => lists(['other'], [], ['another']), 'available'],
    ['an unproven steer', (id) => lists([], [id], []), 'available'],
    ['two lists', (id) => lists([id], [], [id]), 'schema_conflict'],
    ['two invocations', (id) => lists([], [], [id, id]), 'schema_conflict'],
    ['another shape', (id) => ({ queued: [id] }), 'schema_uncertain'],
    ['no such route', () => [404, '404 Not Found'], 'unavailable'],
  ])('is unknown when the Hub answers with %s', async (_name, answer, queued_state) => {
    const message = aMessage();
    const { local_id } = await rig.change('send_session_message', message);
    rig.hub.intercept('POST S/messages/queued-state', () => answer(local_id));
    const found = await delivery(message);
    expect(found).toMatchObject({
      delivery_state: 'unknown',
      evidence_availability: { queued_state },
      delivery_evidence: { correlation: 'none', evidence: [] },
      agent_activity: { active: true },
    });
    expect(JSON.stringify(found)).not.toContain('other');
  });

  test('is read even when the session is not, and only for a message', async () => {
    const message = aMessage();
    await rig.change('dispatch_task', { ...aTask, request_id: message.request_id, session_id: message.session_id });
    rig.hub.intercept('GET S', () => [500, { error: 'Down' }]);
    expect(await delivery(message)).toMatchObject({
      delivery_state: 'invoked',
      agent_activity: { active: null, thinking: null, pending_native_approvals: null },
      session_snapshot: { availability: 'unavailable' },
    });
    const { operation } = await rig.attempt('reopen_session', { session_id: message.session_id });
    expect(await rig.readError('get_message_delivery', { operation_id: operation.operation_id })).toBe('NO_MESSAGE_ID');
  });
});

describe('the session token', () => {
  const logins = () => rig.hub.seen('POST /api/auth').length;

  test('is fetched again once for all the reads that find it expired', async () => {
    await rig.read('list_machines');
    const before = logins();
    rig.hub.expireTokens();
    await Promise.all([1, 2, 3].map(() => rig.read('list_machines')));
    expect(logins()).toBe(before + 1);
  });

  test('that expires under a change fails it, and the change is not sent again', async () => {
    const message = aMessage();
    rig.hub.intercept('GET S', ({ proceed }) => [proceed(), rig.hub.expireTokens()][0]);
    expect(await rig.refusal('send_session_message', message)).toBe('HUB_HTTP_ERROR');
    expect(sentTo(message)).toHaveLength(1);
    await rig.change('send_session_message', aMessage());
  });

  test('is renewed before it ends', async () => {
    const hub = Object.assign(await startFakeHub(), { jwtSeconds: 25 });
    const { read } = await startCopilot(hub);
    await read('list_machines');
    await read('list_machines');
    expect(hub.requests.map(({ route }) => route)).toEqual(
      Array(2).fill(['POST /api/auth', 'GET /api/machines']).flat(),
    );
  });
});

describe('a Hub that cannot be used', () => {
  test('is named when it is down, and what needs no Hub still works', async () => {
    const url = `http://127.0.0.1:${await freePort()}`;
    const copilot = await startCopilot({ url, token: rig.hub.token });
    expect((await copilot.call('get_integration_status')).error).toEqual({
      code: 'TRANSPORT_ERROR',
      message: `Hallvi cannot reach the Hub at ${url} (ECONNREFUSED). Check that it is running, and its address.`,
    });
    expect(await copilot.refusal('send_session_message', aMessage())).toBe('TRANSPORT_ERROR');
    expect((await copilot.read('list_operations')).operations).toMatchObject([{ error: { code: 'TRANSPORT_ERROR' } }]);
  });

  test('another program on its port is not taken for a missing session', async () => {
    rig.hub.expireTokens();
    rig.hub.intercept('POST /api/auth', () => [404, 'Not here']);
    const { error } = await rig.call('get_session', { session_id: 'any' });
    expect(error.message).toContain('Something other than a HAPI Hub');
  });

  test('is not followed to another address', async () => {
    const elsewhere = await startFakeHub();
    const location = `${elsewhere.url}/api/machines`;
    rig.hub.intercept('GET /api/machines', ({ response }) => void response.writeHead(307, { location }).end());
    expect((await rig.call('list_machines')).error).toMatchObject({ http_status: 307 });
    expect(elsewhere.requests).toEqual([]);
  });

  test.each([
    ['list_machines', 'GET /api/machines', { runners: [] }],
    ['list_sessions', 'GET /api/sessions', { sessions: [{ id: 7 }] }],
    ['get_session', 'GET S', { session: null }],
    ['get_session', 'GET S', { session: { id: 'another', active: true } }],
    ['read_session_messages', 'GET S/messages', { messages: {} }],
  ])('%s names a changed shape', async (name, route, answer) => {
    rig.hub.intercept(route, () => answer);
    const input = name.startsWith('list') ? {} : { session_id: rig.hub.addSession().id };
    expect(await rig.readError(name, input)).toBe('HAPI_SCHEMA_CHANGED');
  });
});

test('a change that is under way when the host hangs up is seen through', async () => {
  const [first, message] = [await startCopilot(rig.hub), aMessage()];
  const { promise: released, resolve: release } = Promise.withResolvers();
  rig.hub.intercept('POST S/messages', ({ proceed }) => released.then(proceed));
  first.call('send_session_message', message).catch(() => {});
  await until(() => sentTo(message).length > 0);
  const closed = first.client.close();
  setTimeout(release, 100);
  await closed;
  const second = await startCopilot(rig.hub, { home: first.home });
  expect((await second.read('get_operation', { operation_id: message.request_id })).state).toBe('succeeded');
});
