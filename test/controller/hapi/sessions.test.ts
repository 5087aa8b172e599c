import { describe, expect, test } from 'vitest';
import { aTask, sharedFakeHub } from '../../support/hapi/copilot.ts';
import { filesHolding } from '../../support/scratch.ts';

const rig = sharedFakeHub();
const agySession = (fields) =>
  rig.hub.addSession({ permissionMode: 'request-review', metadata: { flavor: 'agy' }, ...fields });
const spawning = (more) => ({ machine_id: rig.hub.machineId, directory: '/srv/shop', agent: 'agy', ...more });
const stale = (fields) => (call) => ({ session: { ...call.session, ...fields } });

/** What `work` returns, with the Hub's routes that it used. */
async function watching(work) {
  await rig.read('list_machines');
  const from = rig.hub.requests.length;
  const result = await work();
  return [result, rig.hub.requests.slice(from).map(({ route }) => route)];
}

async function expectRefused(name, input, code) {
  const [refusal, routes] = await watching(() => rig.refusal(name, input));
  expect(refusal).toBe(code);
  expect(routes.filter((route) => !route.startsWith('GET'))).toEqual([]);
}

describe('AGY', () => {
  test.each([
    [{}, 'AGY_PERMISSION_MODE_REQUIRED'],
    [{ permission_mode: 'yolo' }, 'AGY_PERMISSION_MODE_REQUIRED'],
    [{ permission_mode: 'always-proceed', yolo: true }, 'AGY_YOLO_UNSUPPORTED'],
    [{ permission_mode: 'request-review', starting_mode: 'pty' }, 'INVALID_AGENT_MODE'],
  ])('is not spawned with %j', (input, code) => expectRefused('spawn_session', spawning(input), code));

  test('is not resumed without a mode, or set to another', async () => {
    const { id: session_id } = agySession();
    await expectRefused('resume_session', { session_id }, 'AGY_PERMISSION_MODE_REQUIRED');
    const setting = { session_id, setting: 'permission_mode', value: 'default' };
    await expectRefused('set_session_config', setting, 'AGY_PERMISSION_MODE_INVALID');
  });

  test.each([
    [{}, undefined, 'AGY_DISPATCH_MODE_REQUIRED'],
    [{ metadata: { flavor: null } }, undefined, 'AGY_DISPATCH_MODE_REQUIRED'],
    [{ permissionMode: 'yolo' }, 'yolo', 'AGY_PERMISSION_MODE_INVALID'],
    [{}, 'always-proceed', 'PERMISSION_PRECONDITION_FAILED'],
    [{ permissionMode: undefined }, 'request-review', 'PERMISSION_PRECONDITION_FAILED'],
  ])('gets no task as %j when %s is required', (fields, required_permission_mode, code) =>
    expectRefused('dispatch_task', { ...aTask, session_id: agySession(fields).id, required_permission_mode }, code),
  );

  test('a mode that shows late is verified', async () => {
    rig.hub.intercept('GET S', stale({ permissionMode: null }), 2);
    expect(await rig.change('spawn_session', spawning({ permission_mode: 'always-proceed' }))).toMatchObject({
      session: { permission_mode: 'always-proceed' },
      permission_verified: true,
      dispatch_blocked: false,
    });
  });

  test('an acknowledged mode that never shows is unverified after at most four reads', async () => {
    rig.hub.intercept('POST S/permission-mode', () => ({ ok: true }));
    const setting = { session_id: agySession().id, setting: 'permission_mode', value: 'always-proceed' };
    const [result, routes] = await watching(() => rig.change('set_session_config', setting));
    expect(result).toMatchObject({
      configuration_acknowledged: true,
      status: 'unverified',
      observed_permission_mode: 'request-review',
      dispatch_blocked: true,
    });
    expect(routes.join()).toMatch(/^GET S,POST S\/permission-mode(,GET S){1,4}$/);
  });

  test('a resume keeps the new id when the mode cannot be read', async () => {
    const [old, fresh] = [agySession({ active: false }), agySession({ permissionMode: undefined })];
    rig.hub.intercept('POST S/resume', () => ({ type: 'success', sessionId: fresh.id }));
    expect(await rig.change('resume_session', { session_id: old.id, permission_mode: 'request-review' })).toMatchObject(
      {
        previous_session_id: old.id,
        session_id: fresh.id,
        changed: true,
        permission_verified: false,
        observed_permission_mode: null,
      },
    );
  });

  test('a reopen sets no mode', async () => {
    const result = await rig.change('reopen_session', { session_id: agySession({ active: false }).id });
    expect(result).toMatchObject({
      permission_mode: 'request-review',
      permission_verification: 'observed_current_mode',
    });
    expect(rig.hub.seen('POST S/reopen').at(-1).body).toEqual({});
  });
});

describe('any agent', () => {
  test('a spawn waits through failed and stale reads until the session is active', async () => {
    const answers = [() => [404, { error: 'Session not found' }], () => [500, 'Down'], stale({ active: false })];
    rig.hub.intercept('GET S', (call) => answers.shift()(call), 3);
    const input = spawning({ agent: 'codex', model_reasoning_effort: 'high', session_type: 'worktree' });
    expect(await rig.change('spawn_session', input)).toMatchObject({ session: { active: true }, warning: null });
    expect(answers).toEqual([]);
    expect(rig.hub.seen('POST M/spawn').at(-1).body).toEqual({
      agent: 'codex',
      directory: '/srv/shop',
      modelReasoningEffort: 'high',
      sessionType: 'worktree',
    });
  });

  test('the models of an agent that is not installed are never asked for', async () => {
    const machine_id = rig.hub.machineId;
    const asking = (input) => rig.readError('get_models', input);
    const [codes, routes] = await watching(async () => [
      await asking({ agent: 'copilot', machine_id, cwd: '/srv' }),
      await asking({ agent: 'copilot', session_id: rig.hub.addSession().id }),
      await asking({ agent: 'copilot', machine_id }),
      await asking({ agent: 'claude', machine_id }),
      await asking({ agent: 'codex' }),
      await asking({ agent: 'codex', machine_id: 'offline' }),
    ]);
    expect(codes.join(' ')).toBe(
      'AGENT_UNAVAILABLE AGENT_UNAVAILABLE CWD_REQUIRED UNSUPPORTED_CATALOG INVALID_TARGET MACHINE_UNAVAILABLE',
    );
    expect(routes.filter((route) => route.endsWith('-models'))).toEqual([]);
  });

  test('a session at its own terminal gets no message, unless it shares control', async () => {
    const agentState = { controlledByUser: true };
    const message = (session) => ({ session_id: session.id, text: 'Hi' });
    await expectRefused('send_session_message', message(rig.hub.addSession({ agentState })), 'LOCAL_CONTROL');
    const sharing = rig.hub.addSession({ agentState, metadata: { capabilities: { concurrentClients: true } } });
    await rig.change('send_session_message', message(sharing));
    const switched = await rig.change('session_action', { session_id: sharing.id, action: 'switch' });
    expect(switched.status).toBe('not_applicable');
  });

  test('refuses a call that cannot be meant, before any change', async () => {
    const [session_id, busy] = [rig.hub.addSession().id, rig.hub.addSession({ thinking: true }).id];
    await expectRefused('session_action', { session_id, action: 'rename', name: ' ' }, 'NAME_REQUIRED');
    await expectRefused('session_action', { session_id, action: 'pin' }, 'PIN_MODE_REQUIRED');
    await expectRefused('session_action', { session_id: '../machines', action: 'abort' }, 'INVALID_ID');
    await expectRefused('spawn_session', spawning({ agent: 'claude', directory: 'shop' }), 'INVALID_PATH');
    const handoff = { target_session_id: session_id, instructions: 'Go on' };
    await expectRefused('handoff_session', { ...handoff, source_session_id: session_id }, 'SAME_SESSION');
    await expectRefused('handoff_session', { ...handoff, source_session_id: busy }, 'SOURCE_BUSY');
    expect(await rig.readError('read_session_messages', { session_id, before_seq: 3 })).toBe('INVALID_CURSOR');
  });
});

describe('what comes back', () => {
  test('holds no credential, whole or cut, and neither does a handoff or the ledger', async () => {
    const key = `sk-${'Ab3'.repeat(12)}`;
    const jwt = 'eyJhbGciOiJIUzI1NiJ9.eyJ1aWQiOjEyMzQ1fQ.c2lnbmF0dXJl';
    const requests = { one: { arguments: { headers: { Cookie: 'a=1' }, apiKey: 'plain', totalTokens: 3 } } };
    const { id: session_id } = rig.hub.addSession({ agentState: { requests } });
    rig.hub.say(session_id, `${key} ${jwt} password=hunter2hunter2 mdt_live_${'9'.repeat(24)}`);
    rig.hub.say(session_id, `${'.'.repeat(100)} ${rig.hub.token}`);

    const { messages } = await rig.read('read_session_messages', { session_id, max_chars_per_event: 200 });
    expect(messages.map(({ content_excerpt }) => JSON.parse(content_excerpt).content.data.content)).toEqual([
      '[REDACTED_CREDENTIAL] [REDACTED_JWT] password=[REDACTED] [REDACTED_CREDENTIAL]',
      `${'.'.repeat(100)} [REDACTED]`,
    ]);
    expect((await rig.read('list_permission_requests', { session_id })).requests.one.arguments).toEqual({
      headers: { Cookie: '[REDACTED]' },
      apiKey: '[REDACTED]',
      totalTokens: 3,
    });

    const handoff = { source_session_id: session_id, target_session_id: rig.hub.addSession().id };
    await rig.change('handoff_session', { ...handoff, instructions: 'Go on' });
    expect(rig.hub.seen('POST S/messages').at(-1).body.text).toContain('[REDACTED_CREDENTIAL] [REDACTED_JWT]');
    await rig.change('send_session_message', { session_id, text: `Use ${key}` });
    expect(rig.hub.seen('POST S/messages').at(-1).body.text).toBe(`Use ${key}`);
    expect(filesHolding(`${rig.home}/.local`, 'Use [REDACTED_CREDENTIAL]')).not.toEqual([]);
    expect(filesHolding(rig.home, key)).toEqual([]);
  });

  test('a project named like a secret is still listed', async () => {
    const { id } = rig.hub.addSession({ metadata: { path: '/srv/jwt' } });
    expect((await rig.read('workspace_overview')).groups.jwt).toMatchObject([{ id }]);
  });

  test('is fewer messages where many would not fit, and an error where nothing can give way', async () => {
    const { id: session_id } = rig.hub.addSession();
    for (let count = 0; count < 100; count++) rig.hub.say(session_id, 'x '.repeat(2_000));
    const { messages } = await rig.read('read_session_messages', {
      session_id,
      limit: 100,
      max_chars_per_event: 3_000,
    });
    expect(messages).toHaveLength(13);
    rig.hub.intercept('GET S/git-diff-file', () => ({ success: true, stdout: '+ x\n'.repeat(20_000) }));
    expect(await rig.readError('get_file_diff', { session_id, path: 'big' })).toBe('OUTPUT_TOO_LARGE');
  });

  test('a long-lived session stays readable, and a folder without git is no error', async () => {
    const answered = Array.from({ length: 500 }, (_, at) => [`r${at}`, { arguments: 'x '.repeat(200) }]);
    const { id: session_id } = rig.hub.addSession({ agentState: { completedRequests: Object.fromEntries(answered) } });
    const { session } = await rig.read('get_session', { session_id });
    expect(Object.keys(session.completed_requests).length + session.completed_requests_omitted).toBe(500);
    expect(session.completed_requests).toHaveProperty('r499');

    const noGit = { success: false, exitCode: 128, error: 'not a git repository' };
    for (const route of ['GET S/git-status', 'GET S/git-diff-numstat']) rig.hub.intercept(route, () => noGit);
    expect(await rig.read('get_session_changes', { session_id })).toEqual({
      status: noGit,
      diff: noGit,
      tests_verified: false,
    });
  });
});
