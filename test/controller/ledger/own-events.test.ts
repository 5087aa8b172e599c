import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { cleanUp, shared } from '../../support/clean-up.ts';
import { ok, startHallvi, waitsFor } from '../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../support/model-server.ts';
import { filesHolding } from '../../support/scratch.ts';
import { addSite } from '../../support/watching.ts';

const rig = shared(async () => {
  const [hallvi, model] = [await startHallvi(), await startModelServer()];
  await hallvi.connectModel(model);
  const db = new Database(join(hallvi.stateDir, 'hallvi.db'));
  cleanUp(() => db.close());
  return { hallvi, model, db };
});

const eventsOf = ({ id }) =>
  rig.db.prepare('SELECT * FROM events JOIN eventSubjects USING (seq) WHERE agent = ? ORDER BY seq').all(id);

/** A line an event, with ids counted from the application's first: "3 result outcome about 2 uses 2". */
function outline(application) {
  const events = eventsOf(application);
  const place = (id) => events.findIndex(({ seq }) => `e${seq}` === id) + 1;
  return events.map(({ topic, kind, about, uses }, at) =>
    [at + 1, topic, kind, about && `about ${place(about)}`, uses !== '[]' && `uses ${JSON.parse(uses).map(place)}`]
      .filter(Boolean)
      .join(' '),
  );
}

test('a request, its approvals, calls, results and answer are linked to what led to each', async () => {
  const application = await rig.hallvi.addApplication();
  await application.change({ permissionMode: 'always-ask' });
  await application.change({ permissionMode: 'always-ask', name: 'Renamed' });
  rig.model.script(bash('echo 43'), bash('rm -r ~/cache'), 'It is 43% full.');
  const request = await application.send('Is the disk full?');
  await request.approve();
  await request.until(({ evidence }) => evidence.length === 2);
  await request.decline('Keep the cache');
  await request.until('completed');

  expect(outline(application)).toEqual([
    '1 mode revise',
    '2 request observe',
    '3 approval act uses 2,1',
    '4 decision observe uses 3',
    '5 execution act uses 4',
    '6 result outcome about 5 uses 5',
    '7 approval act uses 2,6,1',
    '8 decision observe uses 7',
    '9 result outcome about 7 uses 7,8',
    '10 ending act uses 2,9',
  ]);
  const events = eventsOf(application);
  expect(events[0]).toMatchObject({
    made_by: 'user',
    summary: 'The owner changed the mode from Bypass to Always ask.',
  });
  expect(events[4]).toMatchObject({
    trigger: 'request',
    form: 'execution',
    summary: expect.stringContaining('$ echo 43'),
  });
  expect(events[7].summary).toMatch(/declined.*Keep the cache/);
  expect(new Set(events.slice(1).map(({ session }) => session))).toEqual(new Set([request.key]));
});

test('calls planned together do not use each other, and a record is used only once Pi has been shown it', async () => {
  const application = await rig.hallvi.addApplication();
  rig.model.script(
    { calls: [...bash('true').calls, ...bash('true').calls] },
    call('save_record', { title: 'Disk', status: 'verified' }),
    'Saved.',
    call('search_records', {}),
    call('save_recipe', { port: 3000 }),
    'Done.',
  );
  await application.ask('Look');
  await application.ask('Use what you know');
  for (const port of [3000, 4000, 5000]) await ok(rig.hallvi.owner('PUT', `${application.path}/recipe`, { port }));

  expect(outline(application)).toEqual([
    '1 request observe',
    '2 execution act uses 1',
    '3 result outcome about 2 uses 2',
    '4 execution act uses 1',
    '5 result outcome about 4 uses 4',
    '6 execution act uses 1,3,5',
    '7 record remember uses 1,3,5',
    '8 result outcome about 6 uses 6',
    '9 ending act uses 1,8',
    '10 request observe',
    '11 execution act uses 10',
    '12 recall recall uses 11,7',
    '13 result outcome about 11 uses 11',
    '14 execution act uses 10,13,12',
    '15 recipe revise uses 14',
    '16 result outcome about 14 uses 14',
    '17 ending act uses 10,16',
    '18 recipe revise',
    '19 recipe revise',
  ]);
  expect(eventsOf(application)[14]).toMatchObject({ made_by: 'agent', governance: 'none' });
});

test('events hold no secret, and text of any length or shape is logged', async () => {
  const application = await rig.hallvi.addApplication({ permissionMode: 'always-ask' });
  const secret = 'a-value-that-must-stay-hidden';
  await application.putSecret('TOKEN', secret);
  rig.model.script(
    bash(`echo ${secret} # ${'long '.repeat(2_500)}`, { intent: `Use ${secret}` }),
    call('no_such_tool', 'null'),
    call('save_record', { title: secret, body: secret }),
    `${secret} ${'\n😀'.repeat(5_000)}`,
  );
  const request = await application.send(`The token is ${secret}`);
  await request.decline(`Not ${secret}`);
  await request.until('completed');

  const summaries = eventsOf(application).map(({ summary }) => summary);
  expect(summaries.filter((summary) => summary.includes('[redacted')).length).toBeGreaterThanOrEqual(6);
  expect(Math.max(...summaries.map(({ length }) => length))).toBeLessThanOrEqual(1_001);
  expect(filesHolding(rig.hallvi.stateDir, secret)).toEqual([]);
});

test('a change whose event cannot be written does not happen, nor an event without its change', async () => {
  const application = await rig.hallvi.addApplication({ permissionMode: 'always-ask' });
  const request = await application.send('/run true');
  const { attention } = await request.until('waiting-for-approval');
  const before = eventsOf(application);
  async function whileFailing(write, work) {
    rig.db.exec(`CREATE TRIGGER failing BEFORE ${write} BEGIN SELECT RAISE(ABORT, 'The disk broke'); END`);
    const answers = await Promise.all(work());
    rig.db.exec('DROP TRIGGER failing');
    for (const { status } of answers) expect(status).toBe(500);
  }

  await whileFailing('INSERT ON event_chain', () => [
    application.post('/run false'),
    application.decide(attention.executionId, { approved: true }),
    rig.hallvi.owner('PATCH', application.path, { permissionMode: 'bypass' }),
    rig.hallvi.owner('PUT', `${application.path}/recipe`, { port: 80 }),
  ]);
  // A decline writes its events first and deletes the sealed call last.
  await whileFailing('DELETE ON sealedCalls', () => [application.decide(attention.executionId, { approved: false })]);

  const count = (sql, id) => rig.db.prepare(`SELECT count(*) FROM ${sql} = ?`).pluck().get(id);
  expect(count('requests WHERE chatId', application.mainChatId)).toBe(1);
  expect(count('recipes WHERE applicationId', application.id)).toBe(0);
  expect(count(`applications WHERE permissionMode = 'always-ask' AND id`, application.id)).toBe(1);
  expect((await request.read()).status).toBe('waiting-for-approval');
  expect(eventsOf(application)).toEqual(before);
  await application.stop();
});

test('Stop is logged for what it ended and what it dropped, and removing the application keeps its trace', async () => {
  const application = await rig.hallvi.addApplication({ name: 'Old shop', permissionMode: 'always-ask' });
  rig.model.script(bash('true'));
  await (await application.send('Look')).until('waiting-for-approval');
  await application.send('And then?');
  await application.stop();
  await ok(rig.hallvi.owner('DELETE', application.path));

  expect(outline(application)).toEqual([
    '1 request observe',
    '2 approval act uses 1',
    '3 request observe',
    '4 ending observe uses 3',
    '5 result outcome about 2 uses 2',
    '6 ending observe uses 1',
    '7 removal observe',
  ]);
  expect(eventsOf(application).at(-1).summary).toContain('Old shop');
});

test('an incident is logged as it opens and closes, and leads to its investigation', async () => {
  const { site, app } = await addSite(rig.hallvi);
  site.status = 503;
  await app.check(4);
  rig.model.script('It is the database.');
  const [{ id }] = (await app.health()).incidents;
  const { requestKey } = await ok(rig.hallvi.owner('POST', `${app.path}/incidents/${id}/investigate`, {}));
  await app.request(requestKey).until('completed');
  site.status = 200;
  await app.check();

  // Each check was a request too.
  expect(outline(app).filter((line) => /incident|request .*uses/.test(line))).toEqual([
    '9 incident observe',
    '14 request observe uses 9',
    '18 incident observe uses 9',
  ]);
});

test('the request that carries a card’s answer uses the one that showed the card', async () => {
  const application = await rig.hallvi.addApplication();
  rig.model.script(call('ask_for_secret', { name: 'KEY', reason: 'It signs cookies.' }), 'Waiting.', 'Thanks.');
  await application.ask('Set it up');
  await application.putSecret('KEY', 'a-long-secret');
  await expect.poll(() => outline(application).slice(4)).toEqual(['5 request observe uses 1', '6 ending act uses 5']);
});

// Last, since the controller that it starts again ends with it.
test('a retry, a crash and Continue log nothing twice', async () => {
  const application = await rig.hallvi.addApplication({ permissionMode: 'always-ask' });
  const message = `/run ${waitsFor('go')}`;
  const request = await application.send(message);
  await request.until('waiting-for-approval');
  await rig.hallvi.restart();
  await application.send(message, { requestKey: request.key });
  await application.continue();
  await request.approve();
  await request.printed('started');
  await rig.hallvi.restart();
  writeFileSync(join(rig.hallvi.home, 'go'), '');
  await application.continue();
  await request.until('completed');

  expect(outline(application)).toEqual([
    '1 request observe',
    '2 approval act uses 1',
    '3 decision observe uses 2',
    '4 execution act uses 3',
    '5 result outcome about 4 uses 4',
  ]);
});
