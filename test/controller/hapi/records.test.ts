import { createHash, randomUUID } from 'node:crypto';
import { chmodSync, readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { aTask, sharedFakeHub, startCopilot } from '../../support/hapi/copilot.ts';
import { loseAnswer } from '../../support/hapi/fake-hub.ts';
import { until } from '../../support/scratch.ts';

const rig = sharedFakeHub();

describe('a plan', () => {
  const planOf = (...steps) => ({
    title: 'Cart',
    goal: 'Right totals',
    steps: steps.map(([id, ...depends_on]) => ({ id, title: id, depends_on })),
  });
  const evidence_refs = ['commit 1a2b'];

  test.each([
    ['EMPTY_PLAN', []],
    ['DUPLICATE_STEP', [['a'], ['a']]],
    ['UNKNOWN_DEPENDENCY', [['a', 'b']]],
    ['DEPENDENCY_CYCLE', [['a', 'a']]],
    ['DEPENDENCY_CYCLE', [['a'], ['b', 'a', 'd'], ['c', 'b'], ['d', 'c']]],
  ])('is refused with %s', async (code, steps) =>
    expect(await rig.refusal('create_plan', planOf(...steps))).toBe(code),
  );

  test("moves only with evidence, the user's acceptance and its dependencies done", async () => {
    const { id: plan_id } = await rig.change('create_plan', planOf(['ship', 'fix'], ['fix']));
    const move = (step_id, state, more) => ({ plan_id, step_id, state, expected_revision: 1, ...more });
    const accepted = { evidence_refs, confirm_acceptance: true };
    for (const [input, code] of [
      [move('fix', 'running', { plan_id: 'other' }), 'PLAN_NOT_FOUND'],
      [move('test', 'running'), 'STEP_NOT_FOUND'],
      [move('fix', 'accepted', { evidence_refs }), 'ACCEPTANCE_REQUIRED'],
      [move('fix', 'accepted', { confirm_acceptance: true }), 'EVIDENCE_REQUIRED'],
      [move('fix', 'reported_done', { evidence_refs: [' '] }), 'EVIDENCE_REQUIRED'],
      [move('ship', 'running'), 'DEPENDENCY_BLOCKED'],
      [move('ship', 'accepted', accepted), 'DEPENDENCY_BLOCKED'],
      [move('fix', 'running', { session_id: 'gone' }), 'SESSION_NOT_FOUND'],
      [move('fix', 'running', { operation_id: 'gone' }), 'OPERATION_NOT_FOUND'],
      [move('fix', 'running', { expected_revision: 2 }), 'STALE_REVISION'],
    ])
      expect(await rig.refusal('update_plan_step', input)).toBe(code);

    await rig.change('update_plan_step', move('fix', 'reported_done', { evidence_refs }));
    expect(
      await rig.change('update_plan_step', move('ship', 'accepted', { ...accepted, expected_revision: 2 })),
    ).toMatchObject({
      revision: 3,
      acceptance: 'pending_user',
      steps: [{ state: 'accepted' }, { state: 'reported_done', evidence_refs }],
    });
  });

  test('takes one of two changes made from the same revision', async () => {
    const { id: plan_id } = await rig.change('create_plan', planOf(['a'], ['b']));
    const move = { plan_id, state: 'running', expected_revision: 1, session_id: rig.hub.addSession().id };
    const both = await Promise.all(['a', 'b'].map((step_id) => rig.attempt('update_plan_step', { ...move, step_id })));
    expect(both.map(({ operation }) => operation.result.error?.code).sort()).toEqual(['STALE_REVISION', undefined]);
    const { steps } = await rig.read('get_plan', { plan_id });
    expect(steps.map(({ state }) => state).sort()).toEqual(['planned', 'running']);
  });

  test('too large for one answer is shortened, and does not break the list or the dashboard', async () => {
    const steps = Array.from({ length: 50 }, (_, at) => ({ id: `s${at}`, title: 'Step', notes: 'n '.repeat(1_500) }));
    await rig.change('create_plan', { ...planOf(), steps });
    const plan = await rig.change('create_plan', { ...planOf(), steps });
    expect([plan.truncated, plan.steps.length]).toEqual([true, 50]);
    for (const name of ['list_plans', 'open_dashboard']) {
      const { plans, plans_omitted } = await rig.read(name);
      expect(plans[0].id).toBe(plan.id);
      expect(plans_omitted).toBeGreaterThan(0);
    }
  });
});

test('a quota observation replaces the last, and expires to unknown', async () => {
  const seen = {
    provider: 'openai',
    account_label: 'home',
    pool: 'weekly',
    source: 'cli_output',
    evidence_ref: 'status',
  };
  await rig.change('record_quota_observation', { ...seen, status: 'unknown' });
  await rig.change('record_quota_observation', { ...seen, status: 'exhausted', model: 'large' });
  await rig.change('record_quota_observation', { ...seen, status: 'available', ttl_seconds: 1 });
  const read = async () => (await rig.read('get_quota_status')).observations;
  await until(async () => (await read())[0].stale);
  expect(await read()).toMatchObject([
    { status: 'available', effective_status: 'unknown' },
    { model: 'large', stale: false, effective_status: 'exhausted' },
  ]);
});

describe('the older task tools', () => {
  function granted(fields, grant) {
    const { id, metadata } = rig.hub.addSession(fields);
    rig.grant([{ session_id: id, machine_id: metadata.machineId, workspace: metadata.path, ...grant }]);
    return { ...aTask, request_id: randomUUID(), session_id: id, confirm: true };
  }
  const sent = ({ session_id }) =>
    rig.hub.seen('POST S/messages').filter(({ session }) => session.id === session_id).length;
  const verdict = { verdict: 'rejected', rationale: 'Still wrong', evidence_refs: ['test log'], confirm: true };
  const folder = () => {
    const scope = createHash('sha256').update(`${rig.hub.url}/\0${rig.hub.token}`).digest('hex');
    return join(rig.home, '.local/state/hapi-agent-console', scope.slice(0, 24));
  };

  test.each([
    ['SESSION_NOT_GRANTED', {}, { session_id: randomUUID() }],
    ['SESSION_NOT_GRANTED', {}, { roles: ['review'] }],
    ['GRANT_MISMATCH', {}, { workspace: '/srv/other' }],
    ['GRANT_MISMATCH', {}, { machine_id: 'other' }],
    ['INVALID_POLICY', {}, { roles: ['admin'] }],
    ['SESSION_INACTIVE', { active: false }, {}],
    ['SESSION_BUSY', { thinking: true }, {}],
  ])('send nothing after %s, which they say in text', async (code, fields, grant) => {
    const task = granted(fields, grant);
    expect(await rig.call('send_task', task)).toMatchObject({
      isError: true,
      text: expect.stringContaining(`(${code})`),
    });
    expect(sent(task)).toBe(0);
  });

  test('need confirm, a private policy file and their own switch', async () => {
    const task = granted();
    expect(await rig.readError('send_task', { ...task, confirm: false })).toBe('INVALID_ARGUMENT');
    chmodSync(join(rig.home, 'grants.json'), 0o664);
    expect(await rig.readError('send_task', task)).toBe('INSECURE_POLICY');
    chmodSync(join(rig.home, 'grants.json'), 0o644);
    const off = await startCopilot(rig.hub, { home: rig.home, env: { HAPI_CONSOLE_ENABLE_WRITES: '' } });
    expect(await off.readError('send_task', task)).toBe('WRITES_DISABLED');
    expect(sent(task)).toBe(0);
  });

  test('send a task once, and hold its session until there is a decision', async () => {
    const input = granted();
    rig.hub.intercept('POST S/messages', loseAnswer);
    const both = await Promise.all([1, 2].map(() => rig.read('send_task', input)));
    const { task } = both.find(({ duplicate }) => !duplicate);
    expect([task.delivery, sent(input)]).toEqual(['unknown', 1]);
    expect((await rig.read('get_task', { task_id: task.task_id })).observed_delivery).toBe('invoked');
    expect(await rig.readError('send_task', { ...input, title: 'Other' })).toBe('REQUEST_ID_CONFLICT');

    const next = { ...input, request_id: randomUUID() };
    expect(await rig.readError('send_task', next)).toBe('TASK_LIMIT');
    const decision = { ...verdict, task_id: task.task_id };
    expect(await rig.readError('record_task_decision', { ...decision, expected_revision: 1 })).toBe('STALE_REVISION');
    await rig.read('record_task_decision', { ...decision, expected_revision: 2 });
    expect((await rig.read('send_task', next)).task.delivery).toBe('submitted');
  });

  test('a task that the Hub rejected holds nothing and takes no decision', async () => {
    const input = granted();
    rig.hub.intercept('POST S/messages', () => [409, { error: 'Gone' }]);
    const { task_id, delivery } = (await rig.read('send_task', input)).task;
    expect([delivery, (await rig.read('get_task', { task_id })).observed_delivery]).toEqual(['rejected', 'not_found']);
    expect(await rig.readError('record_task_decision', { ...verdict, task_id, expected_revision: 2 })).toBe(
      'TASK_REJECTED',
    );
    await rig.read('send_task', { ...input, request_id: randomUUID() });
  });

  test("get past a crash's lock, and leave a damaged list as it is", async () => {
    await rig.read('send_task', granted());
    const [lock, list] = ['tasks.lock', 'tasks-v1.json'].map((name) => join(folder(), name));
    writeFileSync(lock, '');
    utimesSync(lock, 0, 0);
    await rig.read('send_task', granted());

    const damaged = readFileSync(list, 'utf8').slice(0, -10);
    writeFileSync(list, damaged);
    expect(await rig.readError('send_task', granted())).toBe('INVALID_STATE');
    expect(readFileSync(list, 'utf8')).toBe(damaged);
  });
});
