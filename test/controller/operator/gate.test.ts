import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { shared } from '../../support/clean-up.ts';
import { ok, startHallvi } from '../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../support/model-server.ts';
import { describeWith } from '../../support/needs.ts';
import { startSshServer } from '../../support/ssh-server.ts';

describeWith(['sshd'], 'the gate', () => {
  const hallvi = shared(() => startHallvi());
  const server = shared(() => startSshServer());

  async function setUp(permissionMode, replies, host = server.host) {
    const model = await startModelServer(...replies);
    await hallvi.connectModel(model);
    return { model, app: await hallvi.addApplication({ permissionMode, host }) };
  }
  const approvalsOf = async (app) =>
    (await ok(hallvi.owner('GET', '/overview'))).applications.find(({ id }) => id === app.id).approvals;

  const commands = {
    'a command that Pi judged safe': { reply: (touch) => bash(touch), waitsIn: ['always-ask'] },
    'a command that Pi asks about': {
      reply: (touch) => bash(touch, { ask: 'It may be slow.' }),
      waitsIn: ['always-ask', 'pi-decides'],
    },
    'a command that destroys data': {
      reply: (touch) => bash(`rm -rf ~/old-uploads; ${touch}`),
      waitsIn: ['always-ask', 'pi-decides'],
    },
    'a command that destroys data through a pipe': {
      reply: (touch) => bash(`find ~/old-uploads -type f | xargs -r rm; ${touch}`),
      waitsIn: ['always-ask', 'pi-decides'],
    },
    'a command on this computer': {
      reply: (touch) => bash(touch),
      host: { kind: 'local' },
      waitsIn: ['always-ask', 'pi-decides'],
    },
    'a /run': { waitsIn: ['always-ask', 'pi-decides'] },
  };

  describe.each(['always-ask', 'pi-decides', 'bypass'])('in %s', (mode) => {
    test.each(Object.keys(commands))('%s waits or runs as the table says', async (name) => {
      const { reply, host, waitsIn } = commands[name];
      const marker = join(server.home, randomUUID());
      const { app } = await setUp(mode, reply ? [reply(`touch ${marker}`), 'Done.'] : [], host);
      const request = await app.send(reply ? 'Do it' : `/run touch ${marker}`);

      const waits = waitsIn.includes(mode);
      expect((await request.finished()).status).toBe(waits ? 'waiting-for-approval' : 'completed');
      expect(existsSync(marker)).toBe(!waits);
      if (waits) await request.approve();
      const { evidence } = await request.until('completed');
      expect(existsSync(marker)).toBe(true);
      expect(await app.execution(evidence[0].executionId)).toMatchObject({
        mode,
        status: 'succeeded',
        approvalId: waits ? expect.any(String) : null,
      });
    });

    test('reading and keeping records never ask', async () => {
      const retire = ({ messages }) => call('retire_record', { id: /"id":"([^"]+)"/.exec(messages.at(-1).content)[1] });
      const { app } = await setUp(mode, [
        call('application_status', {}),
        call('save_record', { title: 'A note' }),
        call('search_records', {}),
        retire,
        'Done.',
      ]);
      const { status, evidence } = await app.ask('Tidy your notes');
      expect(status).toBe('completed');
      expect(evidence.map((each) => [each.status, each.target])).toEqual(Array(4).fill(['succeeded', null]));
    });

    test('a card waits for the owner’s answer', async () => {
      const { app } = await setUp(mode, [
        call('ask_for_secret', { name: 'API_KEY', reason: 'To send mail.' }),
        'I need the key.',
      ]);
      expect((await app.ask('Set up mail')).status).toBe('waiting-for-input');
    });
  });

  test('a waiting call says what it is, and where the owner goes', async () => {
    const { app } = await setUp('pi-decides', [bash('uptime', { ask: 'To be sure.' })]);
    const { attention, evidence } = await app.ask('How long has it been up?');
    const { user, address, port } = server.host;
    expect(attention).toEqual({
      kind: 'approval',
      reason: `server_bash on ${user}@${address}:${port}: ${evidence[0].input}`,
      page: `/applications/${app.id}?chat=${app.mainChatId}`,
      executionId: evidence[0].executionId,
    });
    expect(evidence).toMatchObject([{ status: 'awaiting-approval', exitCode: null, finishedAt: null, output: '' }]);
    expect(await app.inspect()).toMatchObject({
      attention: [attention],
      main: { status: 'working', waitingFor: 'approval' },
    });
    expect(await approvalsOf(app)).toMatchObject([
      {
        intent: 'Look at the server',
        command: 'uptime',
        reason: 'To be sure.',
        askedBy: [{ origin: 'cli', text: 'How long has it been up?' }],
      },
    ]);
  });

  test('the first decision stands, and the call runs once', async () => {
    const { app } = await setUp('always-ask', []);
    const request = await app.send('/run echo ran >> decided');
    const { executionId } = (await request.until('waiting-for-approval')).attention;
    const answers = await Promise.all(Array.from({ length: 10 }, () => app.decide(executionId, { approved: true })));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, ...Array(9).fill(409)]);
    expect(await app.decide(executionId, { approved: false })).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining('already approved') },
    });
    await request.until('completed');
    expect(readFileSync(join(server.home, 'decided'), 'utf8')).toBe('ran\n');
  });

  test('an approval covers one call: the same command asks again', async () => {
    const same = {
      name: 'server_bash',
      id: 'call_0',
      input: { intent: 'Count', command: 'echo x >> twice; wc -l < twice' },
    };
    const { app, model } = await setUp('always-ask', [{ calls: [same] }, { calls: [same] }, 'Done.']);
    const request = await app.send('Do it twice');
    await request.approve();
    const { evidence } = await request.until((outcome) => outcome.evidence.length === 2);
    expect(evidence.map(({ status }) => status)).toEqual(['succeeded', 'awaiting-approval']);
    await request.approve();
    await request.until('completed');
    const results = model.requests[2].messages.filter(({ role }) => role === 'tool');
    expect(results.map(({ content }) => content.trim().at(-1))).toEqual(['1', '2']);
  });

  test('a declined call does not run, and Pi reads the note and carries on', async () => {
    const { app, model } = await setUp('always-ask', [bash('touch declined'), 'I left it alone.']);
    const request = await app.send('Do it');
    await request.decline('Not during the sale.');
    expect(await request.until('completed')).toMatchObject({
      answer: 'I left it alone.',
      evidence: [{ status: 'declined', exitCode: null }],
    });
    expect(model.requests[1].messages.at(-1).content).toContain('Not during the sale.');

    const builtIn = await app.send('/run touch declined');
    await builtIn.decline();
    await builtIn.until('cancelled');
    expect(existsSync(join(server.home, 'declined'))).toBe(false);
  });

  test('a decline also holds back the calls that Pi planned to follow it', async () => {
    const calls = [...bash('true', { ask: 'It takes a backup.' }).calls, ...bash('touch migrated').calls];
    const { app } = await setUp('pi-decides', [{ calls }, 'I did nothing.']);
    const request = await app.send('Back up, then migrate');
    await request.decline('Do not touch anything.');
    expect((await request.until('completed')).evidence.map(({ status }) => status)).toEqual(['declined', 'failed']);
    expect(existsSync(join(server.home, 'migrated'))).toBe(false);
  });

  test('a waiting call stays waiting when the mode changes, and the next call follows the new mode', async () => {
    const { app } = await setUp('always-ask', [bash('true'), bash('true'), 'Done.']);
    const request = await app.send('Two steps');
    await request.until('waiting-for-approval');
    await app.change({ permissionMode: 'bypass' });
    await request.approve();
    const { evidence } = await request.until('completed');
    const executions = await Promise.all(evidence.map(({ executionId }) => app.execution(executionId)));
    expect(executions.map(({ mode }) => mode)).toEqual(['always-ask', 'bypass']);
  });

  test('what the owner read is what runs: verbatim, and on the server that was shown', async () => {
    const { app } = await setUp('always-ask', []);
    const command = 'echo API_TOKEN=abcd1234efgh > verbatim';
    const request = await app.send(`/run ${command}`);
    expect(JSON.stringify(await request.until('waiting-for-approval'))).not.toContain('abcd1234efgh');
    expect(await approvalsOf(app)).toMatchObject([{ command }]);

    await app.change({ host: { kind: 'local' } });
    await request.approve();
    await request.until('completed');
    expect(readFileSync(join(server.home, 'verbatim'), 'utf8')).toBe('API_TOKEN=abcd1234efgh\n');
    expect(existsSync(join(hallvi.home, 'verbatim'))).toBe(false);
  });

  test('a timed Bypass lapses to the mode before it', async () => {
    const { app } = await setUp('always-ask', []);
    expect(await app.change({ permissionMode: 'bypass', bypassSeconds: 3_600 })).toMatchObject({
      permissionMode: 'bypass',
    });
    expect((await app.ask('/run true')).status).toBe('completed');
    await app.change({ permissionMode: 'bypass', bypassSeconds: 1 });
    await expect.poll(async () => (await app.inspect()).application.permissionMode).toBe('always-ask');
    expect((await app.ask('/run true')).status).toBe('waiting-for-approval');
  });

  test('a new application is in Hallvi decides', async () => {
    expect(await hallvi.addApplication({ permissionMode: undefined })).toMatchObject({ permissionMode: 'pi-decides' });
  });
});
