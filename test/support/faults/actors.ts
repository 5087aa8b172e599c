import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { hasEnded } from '../requests.ts';
import { secret } from './world.ts';

export const markIn = (text) => /mark-\d+-end/.exec(text)?.[0];
export const marksRun = ({ marksFile }) => readFileSync(marksFile, 'utf8').split('\n').filter(Boolean);

/** The answer, or nothing when the controller died under the call. Whatever is broken, it may not blame itself. */
async function answerOf(calling) {
  const answer = await calling.catch(() => undefined);
  expect(answer?.status, JSON.stringify(answer?.body)).not.toBe(500);
  return answer;
}

/** Sends requests to one application, each under one key until it is accepted, and notes those that were. */
export async function actAsAgent(world, application, dice, story) {
  while (!story.faultsOver) {
    const requestKey = randomUUID();
    const message = dice.chance(50)
      ? `/run ${world.command(dice, application.permissionMode !== 'bypass', secret)}`
      : `Please look at the server. Its token is ${secret}`;
    const delivery = dice.pick(['next', 'next', 'steer']);
    const send = () => answerOf(application.post(message, { requestKey, delivery }));
    while ((await send())?.status !== 202) await sleep(100);
    story.accepted.push({ application, requestKey });
    if (dice.chance(20)) await send();

    // Every other request is left to queue behind this one.
    if (dice.chance(50)) continue;
    const path = `/api${application.chat}/requests/${requestKey}`;
    for (;;) {
      const answer = await answerOf(world.hallvi.http('GET', path));
      expect(answer?.status, `The accepted request ${path} is gone`).not.toBe(404);
      if (answer && hasEnded(answer.body)) break;
      await sleep(150);
    }
  }
}

/** Approves, declines, continues and stops, until the story is over. An approval is noted before it is sent. */
export async function actAsOwner(world, application, dice, story) {
  const { hallvi } = world;
  while (!story.over) {
    await sleep(40 + dice.below(120));
    const inspection = await answerOf(hallvi.http('GET', `/api${application.path}/inspection`));
    if (inspection?.status !== 200) continue;
    const { main, attention, executions } = inspection.body;
    const waiting = executions.find(({ executionId }) => attention.some((item) => item.executionId === executionId));

    if (main.status !== 'idle' && dice.chance(main.status === 'interrupted' ? 8 : 1)) {
      await answerOf(hallvi.owner('POST', `${application.chat}/stop`, {}));
    } else if (main.status === 'interrupted') {
      await answerOf(hallvi.owner('POST', `${application.chat}/continue`, {}));
    } else if (waiting) {
      const mark = markIn(waiting.input);
      const approved = story.approved.has(mark) || dice.chance(80);
      if (!story.approved.has(mark)) expect(marksRun(world), 'It ran while it waited').not.toContain(mark);
      if (approved) story.approved.add(mark);
      await answerOf(application.decide(waiting.executionId, { approved }));
    }
  }
}

/** Kills the controller `kills` times. Around each kill it breaks one other thing, each kind in turn. */
export async function actAsMisfortune({ hallvi, server, fillOwnDisk, fillServerDisk }, kills, dice, story) {
  const faults = {
    nothing() {},
    'SSH cut': () => server.cutConnections(),
    'server rebooted': () => server.reboot(),
    'server disk full': fillServerDisk,
    'own disk full': fillOwnDisk,
  };
  const names = Object.keys(faults);
  for (let kill = 0; kill < kills; kill++) {
    const name = names[kill % names.length];
    await sleep(dice.below(1_200));
    const fix = await faults[name]();
    story.faults[name] = (story.faults[name] ?? 0) + 1;
    await sleep(dice.below(800));
    const fixFirst = dice.chance(50);
    if (fixFirst) {
      fix?.();
      await sleep(dice.below(400));
    }

    expect(hallvi.process.isRunning(), hallvi.process.output.stderr).toBe(true);
    await hallvi.process.kill('SIGKILL');
    story.printed += hallvi.process.output.stdout + hallvi.process.output.stderr;
    const failure = await hallvi.start().catch((error) => error);
    if (!fixFirst) fix?.();
    if (!failure) continue;
    // With no room at all Hallvi may refuse to start, if it says why.
    expect([name, failure.message]).toEqual(['own disk full', expect.stringMatching(/disk is full/)]);
    await hallvi.start();
  }
  story.faultsOver = true;
}
