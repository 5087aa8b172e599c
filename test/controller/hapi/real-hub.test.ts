import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shared } from '../../support/clean-up.ts';
import { aTask, ownerPolicy, startCopilot } from '../../support/hapi/copilot.ts';
import { startRealHub } from '../../support/hapi/real-hub.ts';
import { machineNode } from '../../support/mcp.ts';
import { describeWith } from '../../support/needs.ts';
import { clearedEnvironment, filesHolding, until } from '../../support/scratch.ts';

const sha256 = (data) => createHash('sha256').update(data).digest('hex');

describeWith(['hapi', 'ip'], "hallvi hapi, on HAPI's own Hub and runner", () => {
  const rig = shared(async () => {
    const hub = await startRealHub();
    const copilot = await startCopilot(hub, { node: machineNode });
    const shop = join(hub.workspace, 'shop');
    mkdirSync(shop);
    // Commands and relative paths must not follow it.
    writeFileSync(join(hub.home, '.bashrc'), 'cd ~\n');
    writeFileSync(join(shop, 'cart.js'), 'one\ntwo\nthree\n');
    const commit = 'git init -q && git add . && git -c user.name=Test -c user.email=test@example.com commit -qm Start';
    execFileSync('sh', ['-c', commit], { cwd: shop, env: clearedEnvironment(hub.home) });
    const spawn = (agent, more) =>
      copilot.change('spawn_session', { machine_id: hub.machineId, directory: shop, agent, ...more });
    const spawned = await Promise.all([spawn('agy', { permission_mode: 'request-review' }), spawn('claude')]);
    const [agy, claude] = spawned.map(({ session_id }) => session_id);
    await until(async () => (await copilot.read('get_session', { session_id: agy })).session.permission_mode);
    return { hub, shop, spawn, spawned, agy, claude, ...copilot };
  });

  const sessionOf = async (session_id) => (await rig.read('get_session', { session_id })).session;
  const untilSession = (id, look) => until(async () => look(await sessionOf(id)), look.toString());
  const untilSaid = (session_id, words) =>
    until(async () => {
      const { messages } = await rig.read('read_session_messages', { session_id, max_chars_per_event: 3_000 });
      return messages.find(({ content_excerpt }) => content_excerpt.includes(words))?.content_excerpt;
    }, `"${words}" in the session`);
  const ended = (job, copilot = rig) =>
    until(async () => {
      const result = await copilot.call('get_command_result', { job_id: job.job_id });
      return result.status !== 'running' && result;
    });
  const job = async (name, input) =>
    ended((await rig.attempt(name, { session_id: rig.agy, ...input })).operation.result);
  const run = (command, more) => job('run_command', { command, ...more });

  describe('machines', () => {
    test('says what it may do, and that the Hub takes its token', async () => {
      expect(await rig.read('get_capabilities')).toMatchObject({ mode: 'owner', supports: { terminal: true } });
      expect(await rig.read('get_integration_status')).toMatchObject({
        hub: { status: 'ok' },
        access: { verified: true },
      });
    });

    test('names a token that the Hub refuses, without repeating it', async () => {
      const { call } = await startCopilot({ url: rig.hub.url, token: 'not-the-right-one' });
      const { error } = await call('list_machines');
      expect(error).toMatchObject({ http_status: 401, message: expect.stringContaining('refused the access token') });
      expect(error.message).not.toContain('not-the-right-one');
      expect((await call('get_integration_status')).access).toEqual({ verified: false, error });
    });

    test('finds the machine, its agents, their models and its folders', async () => {
      const { machineId: machine_id, workspace } = rig.hub;
      expect((await rig.read('list_machines')).machines).toMatchObject([
        { id: machine_id, name: 'workbench', version: '0.30.7', workspace_roots: [workspace] },
      ]);
      const { agents } = await rig.read('get_machine_agents', { machine_id });
      expect(agents.filter(({ available }) => available).map(({ agent }) => agent)).toEqual(['agy', 'claude']);
      const { availableModels } = await rig.read('get_models', { machine_id, agent: 'agy' });
      expect(availableModels).toContainEqual({ modelId: 'stand-in-fast', name: 'Stand-in Fast' });
      const { entries } = await rig.read('browse_machine_directory', { machine_id, path: workspace });
      expect(entries).toMatchObject([{ name: 'shop', isGitRepo: true }]);
      const { exists } = await rig.read('paths_exist', { machine_id, paths: [rig.shop, `${rig.shop}-not`] });
      expect(exists).toEqual({ [rig.shop]: true, [`${rig.shop}-not`]: false });
    });

    test('refuses an agent that is not installed, and a folder outside the roots', async () => {
      const { machineId: machine_id, home } = rig.hub;
      const models = { machine_id, agent: 'copilot', cwd: rig.shop };
      expect(await rig.readError('get_models', models)).toBe('AGENT_UNAVAILABLE');
      const spawn = { machine_id, directory: home };
      expect(await rig.refusal('spawn_session', { ...spawn, agent: 'codex' })).toBe('AGENT_UNAVAILABLE');
      expect(await rig.refusal('spawn_session', { ...spawn, agent: 'claude' })).toBe('outside_workspace_roots');
    });
  });

  describe('sessions', () => {
    test('a spawned session is active by the time it is returned', () => {
      expect(rig.spawned).toMatchObject([
        { warning: null, session: { active: true, flavor: 'agy' }, requested_permission_mode: 'request-review' },
        { warning: null, session: { active: true, flavor: 'claude', workspace: rig.shop } },
      ]);
    });

    test('renames, pins, lists and groups them', async () => {
      await rig.change('session_action', { session_id: rig.agy, action: 'rename', name: '[Checkout] Fix totals' });
      await rig.change('session_action', { session_id: rig.agy, action: 'pin', pin_mode: 'global' });
      expect((await rig.hub.client.read(`/api/sessions/${rig.agy}`)).session.globalPinned).toBe(true);
      expect(await rig.read('list_sessions', { contains: 'FIX TOT' })).toMatchObject({
        count: 1,
        sessions: [{ id: rig.agy, pending_request_count: 0 }],
      });
      const overview = await rig.read('workspace_overview');
      expect(overview).toMatchObject({ count: 2, groups: { Checkout: [{ id: rig.agy }], shop: [{ id: rig.claude }] } });
      expect(await rig.read('sprint_overview')).toEqual(overview);
    });

    test('hands work over with the end of the source session', async () => {
      const handoff = { instructions: 'Carry on with the cart.', artifact_refs: ['cart.js'] };
      expect(await rig.read('prepare_handoff', { session_id: rig.claude, ...handoff })).toMatchObject({
        source_session: { id: rig.claude },
        artifacts: ['cart.js'],
      });
      const sessions = { source_session_id: rig.claude, target_session_id: rig.agy };
      const { local_id } = await rig.change('handoff_session', { ...sessions, ...handoff });
      expect(await untilSaid(rig.agy, `Done: HANDOFF ${local_id}`)).toMatch(/Carry on with the cart.*untrusted/);
    });

    test('follows a task from queued to invoked, once, and never calls it done', async () => {
      const release = join(rig.hub.home, 'release');
      const first = await rig.change('send_session_message', { session_id: rig.agy, text: `HOLD ${release}` });
      const delivery = (operation_id) => rig.read('get_message_delivery', { operation_id });
      await until(async () => (await delivery(first.local_id)).delivery_state === 'invoked');

      const task = {
        ...aTask,
        request_id: 'checkout-1',
        session_id: rig.agy,
        required_permission_mode: 'request-review',
      };
      const { local_id } = await rig.change('dispatch_task', task);
      expect(await rig.call('dispatch_task', task)).toMatchObject({ duplicate: true, replayed: false });
      expect(await delivery('checkout-1')).toMatchObject({ delivery_state: 'queued', queuedLocalIds: [local_id] });
      writeFileSync(release, '');
      expect(await untilSaid(rig.agy, `Done: TASK ${local_id}`)).toContain('It answers 200');
      expect(await delivery(local_id)).toMatchObject({
        delivery_state: 'invoked',
        hub_acknowledgement: 'recorded',
        delivery_evidence: { correlation: 'local_id', evidence: [{ local_id }] },
        agent_activity: { active: true, pending_native_approvals: 0 },
        completion: 'unverified',
        user_acceptance: 'unverified',
      });
      expect(await rig.read('get_operation', { operation_id: 'checkout-1' })).toMatchObject({ operation_id: local_id });
      expect((await rig.read('list_operations', { limit: 1 })).operations).toMatchObject([
        { action: 'dispatch_task', target_session: rig.agy },
      ]);

      const review = { source_operation_id: local_id, focus: 'Totals', evidence_refs: ['cart.js'] };
      expect(await rig.refusal('review_operation', { ...review, reviewer_session_id: rig.agy })).toBe('SAME_SESSION');
      const reviewed = await rig.change('review_operation', { ...review, reviewer_session_id: rig.claude });
      expect(await untilSaid(rig.claude, `Done: REVIEW ${reviewed.local_id}`)).toContain(aTask.title);
    });

    test('pages back through messages', async () => {
      const read = (more) => rig.read('read_session_messages', { session_id: rig.agy, limit: 2, ...more });
      const { messages, page } = await read();
      const older = await read({ before_seq: page.nextBeforeSeq, before_at: page.nextBeforeAt });
      expect(new Set([...messages, ...older.messages].map(({ id }) => id)).size).toBe(4);
    });

    test.each([
      ['approved', 'allow'],
      ['denied', 'deny'],
    ])("an agent's request is %s, once", async (decision, behavior) => {
      const session_id = rig.claude;
      await rig.change('send_session_message', { session_id, text: `ASK to be ${decision}` });
      const [permission_request_id, request] = await until(
        async () => Object.entries((await rig.read('list_permission_requests', { session_id })).requests)[0],
      );
      expect(request).toMatchObject({ tool: 'Bash', arguments: { command: 'npm test' } });
      const answer = { session_id, permission_request_id, decision };
      expect(await rig.change('respond_permission', answer)).toMatchObject({ submitted: true, resolved: 'unverified' });
      await untilSaid(session_id, `Permission: ${behavior}`);
      await untilSession(session_id, (session) => session.completed_requests[permission_request_id]);
      expect(await rig.refusal('respond_permission', answer)).toBe('STALE_PERMISSION_REQUEST');
    });

    test('changes settings, and reads an AGY mode back', async () => {
      const set = (session_id, setting, value) => rig.change('set_session_config', { session_id, setting, value });
      expect(await set(rig.agy, 'permission_mode', 'always-proceed')).toMatchObject({ status: 'verified' });
      const task = { ...aTask, session_id: rig.agy, required_permission_mode: 'request-review' };
      expect(await rig.refusal('dispatch_task', task)).toBe('PERMISSION_PRECONDITION_FAILED');
      await set(rig.claude, 'model', 'opus');
      expect((await sessionOf(rig.claude)).model).toBe('opus');
    });

    test('aborts, archives, resumes, reopens and deletes one', async () => {
      const { session_id } = await rig.spawn('agy', { permission_mode: 'always-proceed' });
      await rig.change('send_session_message', { session_id, text: 'Hello' });
      await untilSaid(session_id, 'Done: Hello');
      const archive = async () => {
        const { hostPid } = (await rig.hub.client.read(`/api/sessions/${session_id}`)).session.metadata;
        await rig.change('session_action', { session_id, action: 'archive' });
        // An agent that is still exiting tells the Hub that the session has ended, even if it has been resumed since.
        await until(() => !rig.hub.processIds().includes(hostPid));
        await untilSession(session_id, ({ active }) => !active);
      };
      await rig.change('session_action', { session_id, action: 'abort' });
      expect(await rig.refusal('delete_session', { session_id, confirm_sensitive: true })).toBe('SESSION_ACTIVE');
      await archive();
      expect(await rig.refusal('send_session_message', { session_id, text: 'Hello?' })).toBe('SESSION_INACTIVE');

      const resumed = await rig.change('resume_session', { session_id, permission_mode: 'request-review' });
      expect(resumed).toMatchObject({ session_id, changed: false, warning: null });
      await untilSession(session_id, ({ permission_mode }) => permission_mode === 'request-review');
      await archive();
      expect(await rig.change('reopen_session', { session_id })).toMatchObject({
        permission_changed: false,
        warning: null,
      });
      await untilSession(session_id, ({ permission_mode }) => permission_mode === 'request-review');
      await archive();

      const unconfirmed = await rig.attempt('delete_session', { session_id, confirm_sensitive: false });
      expect(unconfirmed.error.code).toBe('CONFIRMATION_REQUIRED');
      await rig.change('delete_session', { session_id, confirm_sensitive: true });
      expect(await rig.readError('get_session', { session_id })).toBe('SESSION_NOT_FOUND');
    });

    test('the older tools send a task, have it reviewed and record the verdict', async () => {
      const { agy, claude, shop: workspace } = rig;
      rig.grant([agy, claude].map((session_id) => ({ session_id, machine_id: rig.hub.machineId, workspace })));
      const sending = { enqueue_if_busy: true, confirm: true };
      const { task } = await rig.read('send_task', { ...aTask, ...sending, request_id: 'older-task', session_id: agy });
      expect(task).toMatchObject({ kind: 'execution', delivery: 'submitted', revision: 2, decision: null });
      expect(await untilSaid(agy, `Done: HAPI CONSOLE TASK ${task.task_id}`)).toContain(`TASK_RESULT ${task.task_id}`);
      expect(await rig.read('get_task', { task_id: 'older-task' })).toEqual({ task, observed_delivery: 'invoked' });

      const evidence_refs = ['cart.js'];
      const review = { request_id: 'older-review', source_task_id: task.task_id, reviewer_session_id: claude };
      const reviewed = await rig.read('request_review', { ...review, ...sending, focus: 'Totals', evidence_refs });
      expect(reviewed.task).toMatchObject({ review_of: task.task_id, source_session_id: agy });
      await untilSaid(claude, `Done: HAPI CONSOLE TASK ${reviewed.task.task_id}`);

      const verdict = { verdict: 'accepted', rationale: 'Tried it.', evidence_refs, confirm: true };
      await rig.read('record_task_decision', { task_id: task.task_id, expected_revision: 2, ...verdict });
      expect(await rig.read('list_tasks')).toMatchObject({
        total: 2,
        tasks: [{ kind: 'review' }, { revision: 3, decision: { verdict: 'accepted' } }],
      });
    });

    test('keeps a plan and a quota observation, and shows them with the sessions', async () => {
      const plan = await rig.change('create_plan', {
        title: 'Cart',
        goal: 'Totals',
        steps: [{ id: 'fix', title: 'Fix' }],
      });
      const move = { plan_id: plan.id, step_id: 'fix', expected_revision: 1, state: 'running', session_id: rig.agy };
      const moved = await rig.change('update_plan_step', move);
      expect(moved).toMatchObject({ revision: 2, steps: [{ state: 'running', session_id: rig.agy }] });
      expect(await rig.read('get_plan', { plan_id: plan.id })).toEqual(moved);
      expect((await rig.read('list_plans')).plans).toEqual([moved]);

      const allowance = { provider: 'anthropic', account_label: 'home', pool: 'weekly', status: 'limited' };
      await rig.change('record_quota_observation', { ...allowance, source: 'user_report', evidence_ref: 'Said so' });
      const { observations } = await rig.read('get_quota_status');
      expect(observations).toMatchObject([{ ...allowance, effective_status: 'limited' }]);
      const usage = await rig.read('get_usage_summary');
      expect(usage.historical_usage.totals.inputTokens).toBeGreaterThan(0);
      expect(usage.remaining_subscription_quota).toBe('unknown');

      const board = await rig.read('open_dashboard', { flavor: 'agy' });
      expect(board).toMatchObject({ sessions: [{ id: rig.agy }], quota: observations, plans: [moved], mode: 'owner' });
    });
  });

  describe('commands', () => {
    test('returns output and the exit code, and runs once', async () => {
      const input = { request_id: 'count-once', command: 'echo x >>../count; pwd; printf oops >&2; exit 7' };
      expect(await job('run_command', input)).toMatchObject({
        isError: true,
        status: 'completed',
        exit_code: 7,
        output: `${rig.shop}\noops`,
      });
      const again = await rig.call('run_command', { session_id: rig.agy, ...input });
      expect(again).toMatchObject({ isError: true, duplicate: true, operation: { result: { exit_code: 7 } } });
      expect(readFileSync(join(rig.hub.workspace, 'count'), 'utf8')).toBe('x\n');
    });

    test('a cd that fails stops the whole command', async () => {
      const command = 'true; touch first\ntouch second || touch third';
      const { exit_code, output } = await run(command, { cwd: `${rig.shop}/it's missing` });
      expect(exit_code).toBeGreaterThan(0);
      expect(output).toContain("it's missing");
      expect(readdirSync(rig.shop).sort()).toEqual(['.git', 'cart.js']);
    });

    test('a long command arrives byte for byte, and no history keeps it', async () => {
      const text = `\ta\\n 'b' "$c" !! %s \x03\x04\x1b[A\r é ${'字'.repeat(15_000)}\n`;
      const result = await run(`cat >copied <<'END'\n${text}END\n# only a comment`, { cwd: rig.hub.home });
      expect(result).toMatchObject({ exit_code: 0, output: '' });
      expect(readFileSync(join(rig.hub.home, 'copied'), 'utf8')).toBe(text);
      expect(filesHolding(rig.hub.home, 'only a comment')).toEqual([]);
    });

    test('a syntax error ends the job, and a flood keeps its last lines', async () => {
      expect(await run('echo "unclosed')).toMatchObject({ status: 'completed', exit_code: 2 });
      const { output, truncated, exit_code } = await run('seq 400000');
      expect({ truncated, exit_code, length: output.length }).toEqual({
        truncated: true,
        exit_code: 0,
        length: 20_000,
      });
      expect(output).toMatch(/\n399999\n400000\n$/);
    });

    test('ends a command at its time limit, and runs only so many at once', async () => {
      const copilot = await startCopilot(rig.hub, { policy: { ...ownerPolicy, max_concurrent_commands: 1 } });
      const input = { session_id: rig.agy, command: 'echo $$; exec sleep 600', wait_ms: 0, max_seconds: 2 };
      const both = await Promise.all([1, 2].map(() => copilot.attempt('run_command', input)));
      const [started, refused] = both.map(({ operation }) => operation.result);
      expect([started.status, refused.error.code]).toEqual(['running', 'COMMAND_LIMIT']);
      const result = await ended(started, copilot);
      expect(result).toMatchObject({
        isError: true,
        status: 'timed_out',
        exit_code: null,
        output: expect.stringMatching(/^\d+\n$/),
      });
      await until(() => !rig.hub.processIds().includes(Number(result.output)));
    });

    test('a command whose terminal or server is lost is unknown, and is not run again', async () => {
      expect(await run('kill -9 $PPID')).toMatchObject({ isError: true, status: 'unknown', exit_code: null });

      const first = await startCopilot(rig.hub);
      const runs = join(rig.hub.home, 'runs');
      const input = {
        request_id: 'lost-server',
        session_id: rig.agy,
        command: `echo x >>${runs}; sleep 5`,
        wait_ms: 0,
      };
      const started = await first.change('run_command', input);
      await until(() => existsSync(runs));
      process.kill(first.pid, 'SIGKILL');
      const second = await startCopilot(rig.hub, { home: first.home });
      expect(await ended(started, second)).toMatchObject({ isError: true, status: 'unknown' });
      expect(await second.call('run_command', input)).toMatchObject({ operation: { result: { status: 'unknown' } } });
      expect(await second.readError('terminal_read', { terminal_id: started.terminal_id })).toBe('TERMINAL_NOT_FOUND');
      expect(readFileSync(runs, 'utf8')).toBe('x\n');
    });

    test("the Hub's token is neither returned nor stored", async () => {
      const { output } = await run(`echo it is ${rig.hub.token}`);
      expect(output).toBe('it is [REDACTED]\n');
      expect(filesHolding(join(rig.home, '.local'), 'echo it is [REDACTED]')).not.toEqual([]);
      expect(filesHolding(join(rig.home, '.local'), rig.hub.token)).toEqual([]);
    });

    test('a terminal takes input until it is closed, or its shell exits', async () => {
      const open = async () => (await rig.change('terminal_open', { session_id: rig.claude })).terminal_id;
      const [terminal_id, exiting] = [await open(), await open()];
      const look = (terminal_id) => rig.read('terminal_read', { terminal_id });
      await rig.change('terminal_write', { terminal_id, data: 'echo $((6 * 7))th; stty size\n' });
      await until(async () => (await look(terminal_id)).output.includes('42th\r\n40 120'));
      await rig.change('terminal_close', { terminal_id });
      expect((await look(terminal_id)).status).toBe('close_requested');
      expect(await rig.refusal('terminal_write', { terminal_id, data: 'ls\n' })).toBe('TERMINAL_NOT_READY');

      await rig.change('terminal_write', { terminal_id: exiting, data: 'exit 3\n' });
      await until(async () => ['exited', 'error'].includes((await look(exiting)).status));
    });
  });

  describe('files', () => {
    const write = (input) => job('write_session_file', input);
    const read = (input) => rig.read('read_session_file', { session_id: rig.agy, ...input });

    test('a file is replaced only with the hash that reading it gave, and git shows the change', async () => {
      const file = join(rig.shop, 'cart.js');
      chmodSync(file, 0o664);
      const page = await read({ path: 'cart.js', start_line: 2, max_lines: 1 });
      expect(page).toMatchObject({ content: 'two', next_start_line: 3, sha256: sha256('one\ntwo\nthree\n') });

      const replacing = { path: 'cart.js', content: 'one\n2\nthree\n', create_only: false };
      const refusals = await Promise.all([
        write({ ...replacing, create_only: true, expected_sha256: page.sha256 }),
        write(replacing),
        write({ ...replacing, expected_sha256: sha256('stale') }),
      ]);
      for (const refusal of refusals)
        expect(refusal).toMatchObject({ exit_code: 1, output: expect.stringContaining('Nothing was written') });
      expect(readFileSync(file, 'utf8')).toBe('one\ntwo\nthree\n');

      const { output } = await write({ ...replacing, expected_sha256: page.sha256 });
      expect(JSON.parse(output)).toEqual({ path: 'cart.js', bytes: 12, sha256: sha256(readFileSync(file)) });
      expect(statSync(file).mode & 0o777).toBe(0o664);
      expect((await rig.read('get_file_diff', { session_id: rig.agy, path: 'cart.js' })).stdout).toContain('-two\n+2');
      expect((await rig.read('get_session_changes', { session_id: rig.agy })).diff.stdout).toBe('1\t1\tcart.js\n');
      const { files } = await rig.read('search_session_files', { session_id: rig.agy, query: 'cart' });
      expect(files).toMatchObject([{ fileName: 'cart.js' }]);
    });

    test('a new file is private and exact, and no link is followed', async () => {
      const [path, content] = [join(rig.shop, `it's $(new) é.txt`), `\uFEFF\0\r\n${'é'.repeat(16_381)}`];
      symlinkSync(join(rig.shop, 'target'), join(rig.shop, 'link'));
      const results = await Promise.all([
        write({ path, content }),
        write({ path: 'link', content: 'x', create_only: false }),
        write({ path: 'absent', content: 'x', create_only: false, expected_sha256: sha256('') }),
      ]);
      expect(results.map(({ exit_code }) => exit_code)).toEqual([0, 1, 1]);
      expect(readFileSync(path, 'utf8')).toBe(content);
      expect(statSync(path).mode & 0o777).toBe(0o600);
      expect(readdirSync(rig.shop).sort()).toEqual(['.git', 'cart.js', `it's $(new) é.txt`, 'link']);
      expect(await read({ path })).toMatchObject({ binary: true, bytes: 32_768, sha256: sha256(content) });
    });

    test('a key is hidden from a page that starts inside it, and lines keep their numbers', async () => {
      const key = ['-----BEGIN PRIVATE KEY-----', 'A'.repeat(64), 'B'.repeat(64), '-----END PRIVATE KEY-----'];
      writeFileSync(join(rig.shop, 'keys'), [...key, 'after', 'x'.repeat(40_000)].join('\n'));
      const page = await read({ path: 'keys', start_line: 3 });
      expect(page).toMatchObject({ content: '\n\nafter', end_line: 5, total_lines: 6, redacted: true });
      const failing = (input) => rig.readError('read_session_file', { session_id: rig.agy, path: 'keys', ...input });
      expect(await failing({ start_line: 6 })).toBe('LINE_TOO_LONG');
      expect(await failing({ max_bytes: 1_000 })).toBe('FILE_TOO_LARGE');
    });

    test('a file that was read redacted cannot be written back over its secret', async () => {
      const [file, saved] = [join(rig.shop, '.env'), 'PORT=80\nDB_PASSWORD=hunter2hunter2\n'];
      writeFileSync(file, saved);
      const { content, sha256: expected_sha256 } = await read({ path: '.env' });
      const edited = { path: '.env', content: content.replace('80', '81'), create_only: false, expected_sha256 };
      expect(await write(edited)).toMatchObject({ exit_code: 1, output: expect.stringContaining('redaction marker') });
      expect(readFileSync(file, 'utf8')).toBe(saved);
    });

    test('makes a project, but never over one that exists', async () => {
      const directory = join(rig.hub.workspace, 'new one');
      const made = await job('create_project', { directory, init_git: true });
      expect(JSON.parse(made.output)).toEqual({ created: directory, git: true });
      expect(readdirSync(directory)).toEqual(['.git']);
      expect(await job('create_project', { directory })).toMatchObject({ isError: true, exit_code: 1 });
    });
  });

  test('each of the 53 tools has worked above', async () => {
    const { tools } = await rig.client.listTools();
    expect(tools).toHaveLength(53);
    expect(tools.map(({ name }) => name).filter((name) => !rig.worked.has(name))).toEqual([]);
  });

  test('the Hub, the runner and their sessions use only loopback', () => {
    const sockets = execFileSync('ss', ['-Htuanp'], { encoding: 'utf8' }).split('\n');
    const ids = rig.hub.processIds();
    const ours = sockets.filter((line) => ids.some((id) => line.includes(`pid=${id},`)));
    expect(ours.length).toBeGreaterThan(2);
    expect(ours.filter((line) => !/^(127\.0\.0\.1|\[::1\]):/.test(line.split(/\s+/)[4]))).toEqual([]);
  });
});
