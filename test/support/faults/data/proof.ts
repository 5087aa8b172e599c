import { globSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, vi } from 'vitest';
import { ok } from '../../hallvi.ts';
import { hasEnded } from '../../requests.ts';
import { dice } from '../world.ts';
import { endingFaults, faults, passingFaults } from './misfortune.ts';
import { composeFile, startWorld } from './world.ts';

const releaseSteps = [
  'Build',
  'Check the data',
  'Start the services',
  'Migrate',
  'Start the web service',
  'Check its health',
  'Remove',
];
const restoreSteps = [
  'Check its data',
  'Stop the application',
  'Take a safety',
  'Replace the data',
  'Start the application',
];

/** Each gives a request, and the steps of its output at which a fault may come. */
const works = {
  release({ application }, { round, dice, story }) {
    const version = `${dice.pick(['good', 'good', 'good', 'crashes', 'breaks'])}-${round}`;
    if (version.startsWith('good')) story.goodVersions.push(version);
    application.repository.commit({ version, ...(dice.chance(50) && { 'compose.yaml': composeFile(round) }) });
    return { message: '/deploy', steps: [...releaseSteps, 'Put things back'] };
  },
  rollback: (_world, { story }) => ({
    message: story.requests['release completed'] ? '/rollback' : '/restart',
    steps: releaseSteps.slice(4),
  }),
  backup: () => ({ message: '/backup', steps: ['Dump a database', 'Store the backup', 'Read it back', 'Remove'] }),
  restore(_world, { story }) {
    const backup = story.backups.at(-1);
    return { message: `/restore ${backup.id}`, steps: restoreSteps, backup };
  },
};
const turns = ['release', 'backup', 'release', 'restore', 'release', 'rollback', 'restore'];

const patiently = (check) => vi.waitUntil(check, { timeout: 420_000, interval: 200 });

/**
 * Releases, backs up and restores under constant writes until `count` faults have landed on work under way, and checks
 * the data after each request. The seed fixes the requests, the faults and their steps, but not their exact moments.
 */
export async function proveDataUnderFaults({ seed, count, say }) {
  const world = await startWorld();
  const story = { seed, kept: new Set(), counted: 0, goodVersions: ['v1'], backups: [], faults: {}, requests: {} };
  await checkData(world, story);
  // The plan's first backup is older than some of those writes, so it promises none of them.
  story.backups.push({ id: (await world.backups())[0].id, holds: new Set() });

  const landed = () => Object.values(story.faults).reduce((sum, each) => sum + each, 0);
  for (let round = 1; landed() < count; round++) {
    const turn = { round, story, dice: dice(seed, `round ${round}`), kind: turns[(round - 1) % turns.length], log: [] };
    const told = () => `Seed ${seed}, round ${round}: ${turn.kind}; ${turn.log.join('; ')}`;
    await playRound(world, turn).catch(async (error) => {
      throw new Error(`${told()}\n${await describeServer(world, turn)}`, { cause: error });
    });
    say(`${told()} (${landed()} faults, ${world.writer.acknowledged.length} writes)`);
  }
  return { ...story.faults, ...story.requests, 'writes acknowledged': world.writer.acknowledged.length };
}

async function playRound(world, turn) {
  const { application, server } = world;
  const { story, kind, log } = turn;
  const { message, steps, backup } = works[kind](world, turn);
  const [holds, known] = [new Set(story.kept), kind === 'backup' && (await world.backups())];
  turn.request = await application.send(message);
  await breakThings(world, turn, steps);
  const { status } = await patiently(async () => {
    const outcome = await actAsOwner(world, turn);
    return hasEnded(outcome) && outcome;
  });
  log.push(status);
  story.requests[`${kind} ${status}`] = (story.requests[`${kind} ${status}`] ?? 0) + 1;

  // From here on nobody helps: no further request is sent until the application is whole.
  await patiently(() => !isBusy(world));
  const restored = await checkData(world, story, backup);
  if (restored) log.push('the data is the backup’s');
  if (backup && status === 'completed') expect(restored, 'A restore that completed took effect').toBe(true);

  const version = await world.visit('version');
  expect(story.goodVersions).toContain(version);
  if (kind === 'release' && status === 'completed') expect(version).toBe(`good-${turn.round}`);
  const running = `docker ps --filter label=com.docker.compose.oneoff --format '{{.Label "com.docker.compose.service"}}' | sort`;
  expect((await server.run(running)).split('\n')).toEqual(['db', 'web', 'worker']);

  if (kind !== 'backup' || status !== 'completed') return;
  const made = (await world.backups()).find(({ id }) => !known.some((each) => each.id === id));
  story.backups.push({ id: made.id, holds });
}

/** At each step a fault that the work outlives. Mostly one step gets a fault that ends it, and its recovery may too. */
async function breakThings(world, turn, steps) {
  const { dice, story, log } = turn;
  const endings = dice.chance(turn.kind === 'backup' ? 50 : 80)
    ? [dice.pick(steps), ''].slice(0, 1 + dice.below(2))
    : [];
  // A fault before the job has begun ends the request at once, so few come that early.
  let passed = dice.chance(8) ? [] : ['Send the commit', 'Read the Compose file', 'Install the plan'];
  for (;;) {
    const { outcome, step } = await patiently(async () => {
      const outcome = await actAsOwner(world, turn);
      const step = stepsOf(outcome).findLast((name) => !passed.includes(name));
      return (step || hasEnded(outcome)) && { outcome, step };
    });
    const ends =
      endings.length > 0 && stepsOf(outcome).some((name) => !passed.includes(name) && name.startsWith(endings[0]));
    if (ends) endings.shift();
    passed = [...passed, ...stepsOf(outcome)];
    const name = dice.pick(ends ? endingFaults : passingFaults);
    await sleep(dice.below(2_000));
    const now = await actAsOwner(world, turn);
    if (hasEnded(now) && !(step && isBusy(world))) return;
    log.push(`${name} at “${stepsOf(now).at(-1)}”`);
    await faults[name](world, dice);
    story.faults[name] = (story.faults[name] ?? 0) + 1;
    // The next fault then comes whatever the output shows, since a recovery may print nothing here.
    if (ends) passed = passed.filter((each) => each !== stepsOf(now).at(-1));
  }
}

const stepsOf = (outcome) => Array.from(outputOf(outcome).matchAll(/^==> ([\w ]+)$/gm), ([, name]) => name);
const outputOf = ({ evidence }) => evidence.at(-1)?.output ?? '';

/** Whether the server has work under way, or to recover from. */
const isBusy = ({ folder }) =>
  globSync(['starts/*/unfinished', 'backups/{running,stopped}'], { cwd: folder }).length > 0;

/** Approves a restore and nothing else, and continues or stops what was interrupted. Gives the request's outcome. */
async function actAsOwner({ application }, { request, kind, round, log, story }) {
  const outcome = await request.read();
  if (outcome.status === 'waiting-for-approval') {
    expect(kind, 'Only a restore should ask').toBe('restore');
    await ok(application.decide(outcome.attention.executionId, { approved: true }));
  } else if (!hasEnded(outcome) && (await application.inspect()).main.status === 'interrupted') {
    // Stop comes mostly after a power cut, so that it does not end most work at its start.
    const stops = dice(story.seed, `owner ${round} ${log.length}`).chance(/^power cut/.test(log.at(-1)) ? 60 : 8);
    log.push(stops ? 'Stop' : 'Continue');
    await (stops ? application.stop() : application.continue());
  }
  return outcome;
}

/**
 * Waits until a new visitor's write is acknowledged, and then finds every acknowledged write as a row and as a file.
 * If `backup` has been restored, it excuses only what was written between that backup's start and the restore.
 */
async function checkData({ writer, visit }, story, backup) {
  const { sent } = writer;
  await vi.waitUntil(() => writer.acknowledged.at(-1)?.number > sent, { timeout: 120_000, interval: 100 });
  const fresh = writer.acknowledged.slice(story.counted);
  let restored = false;
  let last = writer.acknowledged[story.counted - 1]?.rowsBefore ?? -1;
  for (const { number, rowsBefore } of fresh) {
    if (backup && !restored && rowsBefore <= last) [restored, story.kept] = [true, new Set(backup.holds)];
    story.kept.add(number);
    last = rowsBefore;
  }
  story.counted += fresh.length;
  for (const page of ['rows', 'files']) {
    const found = new Set((await patiently(() => visit(page))).split('\n').map(Number));
    expect([...story.kept.difference(found)], `Acknowledged writes that the ${page} lack`).toEqual([]);
  }
  return restored;
}

async function describeServer({ server, folder }, { request }) {
  const outcome = await request.read().catch(String);
  const state = await server
    .run(
      `docker ps -a; cd ${folder}; ls . starts/* backups; tail current ../../proxy/*.upstream backups/history || true`,
    )
    .catch(String);
  return [outcome.status, outcome.failure, outcome.evidence && outputOf(outcome), state].join('\n');
}
