import { globSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect } from 'vitest';
import { jobFolders } from '../hallvi.ts';
import { hasEnded } from '../requests.ts';
import { filesHolding } from '../scratch.ts';
import { actAsAgent, actAsMisfortune, actAsOwner, markIn, marksRun } from './actors.ts';
import { dice, secret, startWorld } from './world.ts';

/**
 * Runs mixed requests while things break, then checks every promise. The seed fixes each actor's choices; where in
 * Hallvi's work a fault lands is up to the machine. Returns what happened, in counts.
 */
export async function proveUnderFaults({ seed, kills }) {
  const world = await startWorld(seed);
  const { hallvi, applications } = world;
  const story = { accepted: [], approved: new Set(), faults: {}, printed: '', faultsOver: false, over: false };

  const owners = applications.map((each, at) => actAsOwner(world, each, dice(seed, `owner ${at}`), story));
  const agents = applications.map((each, at) => actAsAgent(world, each, dice(seed, `agent ${at}`), story));
  const outcomes = await Promise.race([
    Promise.all(owners),
    Promise.all([actAsMisfortune(world, kills, dice(seed, 'misfortune'), story), ...agents]).then(() =>
      endOfEach(story.accepted),
    ),
  ]).finally(() => {
    story.faultsOver = story.over = true;
  });
  await Promise.all(owners);

  // A fenced job keeps its empty folder for a day.
  const leftOnHosts = () =>
    [hallvi.home, world.server.home].flatMap(jobFolders).filter((folder) => globSync(join(folder, '*')).length > 0);
  for (const application of applications) await hallvi.owner('POST', `${application.chat}/stop`, {});
  await hallvi.restart('SIGTERM');
  await expect.poll(leftOnHosts, { timeout: 60_000 }).toEqual([]);
  await hallvi.process.kill('SIGTERM');

  const db = new Database(join(hallvi.stateDir, 'hallvi.db'), { readonly: true });
  const executions = db.prepare(`SELECT * FROM executions WHERE tool = 'server_bash'`).all();
  expect(db.pragma('integrity_check', { simple: true })).toBe('ok');
  expect(db.pragma('foreign_key_check')).toEqual([]);
  expect(db.prepare('SELECT count(*) FROM requests').pluck().get()).toBe(story.accepted.length);
  const countEvents = db.prepare('SELECT count(DISTINCT subject) FROM eventSubjects WHERE topic = ?').pluck();
  expect(countEvents.get('request')).toBe(story.accepted.length);
  db.close();
  expect(await hallvi.cli(['ledger', 'verify', '--state-dir', hallvi.stateDir])).toMatchObject({ code: 0 });

  const ran = marksRun(world);
  expect(
    ran.filter((mark, at) => ran.indexOf(mark) !== at),
    'run twice',
  ).toEqual([]);
  const unapproved = ran.filter((mark) => world.commands.get(mark).mustAsk && !story.approved.has(mark));
  expect(unapproved, 'run unapproved').toEqual([]);
  expectTruthful(executions, new Set(ran), world.commands);

  const told = JSON.stringify(world.model.requests);
  for (const piece of [secret.slice(0, 9), secret.slice(9)]) {
    expect(filesHolding(hallvi.stateDir, piece)).toEqual([]);
    expect([told.includes(piece), story.printed.includes(piece)]).toEqual([false, false]);
  }
  // Or the checks above could not have failed.
  expect(told).toContain('[redacted TOKEN]');
  expect(filesHolding(hallvi.stateDir, '[redacted TOKEN]')).toContain('hallvi.db');
  expect(ran.filter((mark) => story.approved.has(mark)).length).toBeGreaterThan(0);

  return {
    kills,
    ...story.faults,
    'model streams broken': world.brokenStreams,
    requests: tally(outcomes),
    calls: tally(executions),
    'commands run': ran.length,
  };
}

async function endOfEach(accepted) {
  const outcomes = [];
  for (const { application, requestKey } of accepted) {
    outcomes.push(await application.request(requestKey).until(hasEnded));
  }
  return outcomes;
}

/** What Hallvi says of each command is what the server saw, and nothing ran that Hallvi has no record of. */
function expectTruthful(executions, ran, commands) {
  const recorded = executions.map(({ input }) => markIn(input));
  expect(new Set(recorded).size).toBe(recorded.length);
  expect([...ran].filter((mark) => !recorded.includes(mark))).toEqual([]);

  for (const execution of executions) {
    const { input, status, exitCode, summary, finishedAt } = execution;
    const [mark, said] = [markIn(input), JSON.stringify(execution)];
    expect(finishedAt, said).not.toBeNull();
    if (exitCode !== null) expect([ran.has(mark), exitCode], said).toEqual([true, commands.get(mark).exitCode]);
    else if (status === 'declined' || /did not run|never started|Nothing ran/.test(summary))
      expect(ran.has(mark), said).toBe(false);
    else expect(status, said).toBe('interrupted');
  }
}

function tally(items) {
  return Object.fromEntries(
    Map.groupBy(items, ({ status }) => status)
      .entries()
      .map(([key, all]) => [key, all.length]),
  );
}
