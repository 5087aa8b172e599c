import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shared } from '../../support/clean-up.ts';
import { ok, startHallvi, waitsFor } from '../../support/hallvi.ts';
import { startAdapter } from '../../support/mcp.ts';
import { bash, call, startModelServer } from '../../support/model-server.ts';

const rig = shared(async () => {
  const [hallvi, model] = [await startHallvi(), await startModelServer()];
  await hallvi.connectModel(model);
  return { hallvi, model, agent: await startAdapter(hallvi.url) };
});
const read = (app, more) => rig.agent.call('conversation', { application_id: app.id, ...more });
const time = expect.stringMatching(/^\d{4}-\d\d-\d\dT.*Z$/);
const text = expect.any(String);

async function checkedDisk() {
  const app = await rig.hallvi.addApplication();
  const checks = [
    { name: 'Disk', passed: true },
    { name: 'Inodes', passed: false },
  ];
  rig.model.script(
    { text: 'Looking.', ...bash('echo 41%', { intent: 'Check the disk' }) },
    call('save_record', { title: 'Disk use', status: 'warning', role: 'status', nextStep: 'Clean up', checks }),
    'The disk is 41% full.',
  );
  return { app, outcome: await app.ask('How full is the disk?') };
}

test('the messages route has every field that the published adapter reads', async () => {
  const { app, outcome } = await checkedDisk();
  const snapshot = await ok(rig.hallvi.http('GET', `/api${app.chat}/messages`));
  const [request, reply] = snapshot.messages;
  const [{ executionId, toolCallId }, saved] = outcome.evidence;
  const ran = { status: 'succeeded', startedAt: time, finishedAt: time, runId: reply.id };
  expect(snapshot).toMatchObject({
    worker: { alive: true },
    status: 'idle',
    messages: [
      { chatId: app.mainChatId, role: 'user', body: 'How full is the disk?', createdAt: time, origin: 'cli' },
      {
        role: 'assistant',
        source: 'pi',
        body: 'The disk is 41% full.',
        responseTo: request.id,
        blocks: [
          { type: 'execution', id: executionId },
          { type: 'execution', id: saved.executionId },
          { type: 'saved-information', id: snapshot.information[0].id },
        ],
      },
    ],
    piActivity: [
      { ...ran, kind: 'message', text: 'Looking.' },
      {
        ...ran,
        kind: 'tool',
        id: toolCallId,
        executionId,
        args: { command: 'echo 41%' },
        preview: '41%\n',
        result: text,
      },
      { kind: 'tool', tool: 'save_record' },
    ],
    executions: [
      {
        ...ran,
        id: executionId,
        toolCallId,
        tool: 'server_bash',
        target: text,
        input: text,
        exitCode: 0,
        outputAt: time,
      },
      { createdAt: time },
    ],
    information: [
      { title: 'Disk use', establishedAt: time, retiredAt: null, createdAt: time, presentation: { status: 'warning' } },
    ],
  });
});

test('a turn holds the request, what Pi said and did, and what it recorded', async () => {
  const { app, outcome } = await checkedDisk();
  const { requestKey, evidence } = outcome;
  const { turns, ...rest } = await read(app);
  expect(rest).toEqual({
    controller: rig.hallvi.url,
    applicationId: app.id,
    chatId: app.mainChatId,
    page: `${rig.hallvi.url}/applications/${app.id}?chat=${app.mainChatId}`,
    readAt: time,
    revision: text,
    status: 'idle',
    waitingFor: null,
    worker: { alive: true },
    unchanged: false,
    turnsOmitted: 0,
  });
  expect(turns.map(({ request }) => request)).toEqual([
    {
      id: text,
      requestKey,
      body: 'How full is the disk?',
      status: 'completed',
      delivery: 'next',
      origin: 'cli',
      createdAt: time,
      images: 0,
    },
  ]);
  expect(turns[0].reply).toEqual({
    id: text,
    status: 'completed',
    startedAt: time,
    finishedAt: time,
    body: 'The disk is 41% full.',
    bodyTruncated: false,
    error: null,
    steps: [
      { id: text, kind: 'said', text: 'Looking.', at: time },
      {
        id: evidence[0].toolCallId,
        kind: 'tool',
        tool: 'server_bash',
        title: 'Check the disk',
        place: 'On this PC',
        host: null,
        command: 'echo 41%',
        status: 'succeeded',
        exitCode: 0,
        executionId: evidence[0].executionId,
        startedAt: time,
        finishedAt: time,
        outputAt: time,
        output: '41%\n',
      },
      expect.objectContaining({ tool: 'save_record', place: 'In Hallvi' }),
    ],
    stepsOmitted: 0,
    records: [
      {
        id: text,
        title: 'Disk use',
        status: 'warning',
        role: 'status',
        establishedAt: time,
        retired: false,
        checks: { passed: 1, failed: 1, total: 2 },
        nextStep: 'Clean up',
      },
    ],
  });
});

test('a known revision leaves the turns out until something changes', async () => {
  const app = await rig.hallvi.addApplication();
  const { revision: known, status, waitingFor, worker, turns, turnsOmitted } = await read(app);
  const projected = JSON.stringify({ status, waitingFor, worker, turns, turnsOmitted });
  expect(known).toBe(createHash('sha256').update(projected).digest('hex').slice(0, 16));

  const same = await read(app, { known });
  expect(same).toMatchObject({ unchanged: true, revision: known, status: 'idle' });
  expect(Object.keys(same).filter((key) => key.startsWith('turns'))).toEqual([]);
  await app.ask('/run true');
  expect(await read(app, { known })).toMatchObject({ unchanged: false, turns: [{}] });
});

test('it gives three turns unless asked, and only the newest two in detail', async () => {
  const app = await rig.hallvi.addApplication();
  for (const word of ['one', 'two', 'three', 'four']) await app.ask(`/run echo ${word}`);
  const { turns, turnsOmitted } = await read(app);
  expect([turnsOmitted, turns.map(({ excerpted }) => excerpted)]).toEqual([1, [true, undefined, undefined]]);
  expect(
    turns.map(({ reply }) => reply.steps[0]).map(({ command, output, excerpted }) => [command, output, excerpted]),
  ).toEqual([
    ['', '', true],
    ['echo three', 'three\n', undefined],
    ['echo four', 'four\n', undefined],
  ]);
  expect(await read(app, { turns: 1 })).toMatchObject({
    turnsOmitted: 3,
    turns: [{ request: { body: '/run echo four' } }],
  });
  expect((await read(app, { turns: 20 })).turns).toHaveLength(4);
});

test('every long part is cut to its bound, and running output gets more room', async () => {
  const app = await rig.hallvi.addApplication();
  const command = `: ${'c'.repeat(3_000)}; seq 1 1000; ${waitsFor('long')}`;
  rig.model.script({ text: 's'.repeat(4_000), ...bash(command, { intent: 'i'.repeat(150) }) }, 'a'.repeat(13_000));
  const request = await app.send('r'.repeat(5_000));
  await request.printed('started');
  const queued = await app.send('/run true');
  const during = await read(app);
  expect(during.turns[0].reply.steps[1].output).toHaveLength(1_500);
  expect(during).toMatchObject({ status: 'working', turns: [{}, { request: { status: 'queued' }, reply: null }] });

  writeFileSync(join(rig.hallvi.home, 'long'), '');
  await queued.finished();
  const [{ request: asked, reply }] = (await read(app)).turns;
  const [said, ran] = reply.steps;
  expect([asked.body, reply.body, said.text, ran.title, ran.output].map(({ length }) => length)).toEqual([
    2_000, 12_000, 3_000, 120, 600,
  ]);
  expect([reply.bodyTruncated, ran.command, ran.output.slice(-13)]).toEqual([
    true,
    command.slice(-400),
    '1000\nstarted\n',
  ]);
});

test('it keeps the last 30 steps and counts all the others', async () => {
  const app = await rig.hallvi.addApplication();
  const calls = Array.from({ length: 110 }, (_, at) => ({ name: 'search_records', input: { query: `q${at}` } }));
  rig.model.script({ calls }, 'Nothing found.');
  await app.ask('Search widely');
  const [{ reply }] = (await read(app)).turns;
  expect([reply.steps.length, reply.stepsOmitted]).toEqual([30, 80]);
  expect(reply.steps.at(-1).title).toContain('q109');
});

test('a reply that failed carries its reason, with secrets redacted throughout', async () => {
  const app = await rig.hallvi.addApplication();
  await app.putSecret('TOKEN', 'plum-velvet-8841');
  await app.ask('/run echo plum-velvet-8841; exit 2');
  const result = await read(app);
  expect(result.turns[0].reply).toMatchObject({ status: 'failed', error: text, steps: [{ exitCode: 2 }] });
  expect(JSON.stringify(result)).not.toContain('plum-velvet-8841');
});
