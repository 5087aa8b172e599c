import { afterEach, beforeEach, expect } from 'vitest';
import { goTo } from '../renderer/owner.ts';
import { backupToolImages } from '../support/backups.ts';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { approvalOf } from '../support/providers/accounts.ts';
import { addRepository } from '../support/releases.ts';
import { ordersFiles, startHook, startTraffic, visitOnServer } from '../support/resident.ts';
import { until } from '../support/scratch.ts';
import { story } from '../support/story.ts';
import { watched } from '../support/watching.ts';

const apiKey = 'the-key-of-the-payment-api';
const compose = `services:
  web: { build: ., ports: ["80:3000"] }
  worker:
    image: local/busybox:1
    command: sh -c 'trap exit TERM; while sleep 0.2; do :; done'
    restart: unless-stopped
    volumes: ["data:/data"]
volumes: { data: {} }
`;
const recipe = `guard: { seconds: 120, rollback: true }
schedules:
  - name: tick
    cron: "* * * * *"
    command: echo "tick of $(cat /app/version) with $API_KEY"
`;

const eventually = (check, what = '') => until(check, () => what, 120_000);

async function startWorld() {
  const server = await startDockerServer({ images: [...backupToolImages, 'local/node:1', 'local/busybox:1'] });
  const [hallvi, hook] = [await startHallvi(), await startHook(server)];
  const files = { ...ordersFiles, 'compose.yaml': compose };
  const shop = watched(hallvi, await addRepository({ hallvi, server }, files, { name: 'Shop' }));
  await shop.putSecret('API_KEY', apiKey);
  await shop.must('/deploy');
  const read = (path) => ok(hallvi.owner('GET', shop.path + path));
  const folder = await server.run(`echo ${shop.folder}`);
  return {
    server,
    hallvi,
    hook,
    shop,
    read,
    folder,
    schedule: async (wanted) => (await read('/schedules')).schedules.find(({ name }) => name === wanted),
    history: async () => (await read('/history')).events.map(({ summary }) => summary).join('\n'),
    told: (kind) => hook.messages.filter((each) => each.kind === kind).map(({ from, event }) => `${from} ${event}`),
    containers: () => server.run(`docker ps -a --format '{{.Names}}' | grep ^hallvi- | sort`),
    ofService: (name) => `$(docker ps -aq --filter label=com.docker.compose.service=${name})`,
    /** As if its time had come. */
    makeDue: (name) => server.run(`cd ${folder}/resident; sed -i "s/^[0-9]*/$(date +%s)/" ${name}.next`),
  };
}

describeWith(['docker', 'browser'], 'the resident', () => {
  const world = shared(startWorld);
  const failure = async (message) => (await world.shop.ask(message)).failure;
  const chapter = story(600_000);

  // One that a chapter has started again ends with that chapter.
  beforeEach(() => world.hallvi.process.isRunning() || world.hallvi.start());
  afterEach(async ({ task }) => {
    if (task.result?.state !== 'fail') return;
    const files = `cd ${world.folder}/resident && tail -n 4 *.journal *.next *.log; ls . ; cat ~/.hallvi/resident/round`;
    console.log(
      await world.server.run(`{ docker logs --tail 30 hallvi-resident; ${files}; } 2>&1 || true`),
      world.hook.messages,
    );
  });

  chapter('bad input is refused by name, and nothing is installed', async () => {
    const { hallvi, shop, hook, server } = world;
    for (const [schedule, problem] of [
      ['{ name: leap, cron: "0 0 30 2 *", command: "true" }', /leap .* never fires/],
      ['{ name: tidy, cron: "@daily", service: wroker, command: "true" }', /tidy .* no service "wroker".* web, worker/],
      ['{ name: tidy, cron: "@daily", timezone: Europe/Berln, command: "true" }', /"Europe\/Berln" is not a time zone/],
    ]) {
      shop.repository.commit({ 'hallvi.yaml': `schedules: [${schedule}]` });
      expect(await failure('/deploy')).toMatch(problem);
    }
    expect(await failure('/schedule run tidy')).toContain('There is no scheduled job "tidy"');
    expect(await failure('/watch on')).toContain('needs a webhook');

    await ok(hallvi.owner('PUT', `${shop.path}/alerts`, { url: 'http://127.0.0.1:9/a-token', format: 'json' }));
    expect(await failure('/watch on')).toMatch(/The webhook at 127.0.0.1:9 could not be reached from the server/);
    hook.status = 404;
    await ok(hallvi.owner('PUT', `${shop.path}/alerts`, { url: hook.url, format: 'json' }));
    expect(await failure('/watch on')).toMatch(/The webhook at \S+ answered the server with HTTP 404/);
    hook.status = 200;
    expect(await world.containers()).toBe('hallvi-proxy');
    expect(
      await server.run(`docker images -q hallvi.local/tools; find ~/.hallvi -name 'resident' -o -name 'watch*'`),
    ).toBe('');
  });

  chapter('a release’s schedule is on its approval, and runs there', async () => {
    const { hallvi, shop } = world;
    await shop.change({ permissionMode: 'pi-decides' });
    shop.repository.commit({ 'hallvi.yaml': recipe, version: 'v2' });
    const request = await shop.send('/deploy');
    const { details, reason } = await approvalOf(hallvi, shop, request);
    expect(reason).toContain('scheduled job');
    expect(details).toContainEqual({
      label: 'New schedule',
      value: expect.stringMatching(/^tick: Every minute, in web.*\necho "tick of/),
    });
    expect(details).toContainEqual({ label: 'Guard', value: expect.stringContaining('rolls back to release 1') });
    await request.approve();
    expect((await request.until('completed')).guard).toMatchObject({ status: 'watching', release: 2 });
    await shop.change({ permissionMode: 'bypass' });

    expect((await shop.must('/schedule run tick')).result).toEqual({
      name: 'tick',
      status: 'succeeded',
      exitCode: 0,
      output: 'tick of v2 with [redacted API_KEY]\n',
    });
    expect((await shop.must('/schedule')).answer).toMatch(/tick: Every minute\. The next run is on \w+, \d+ \w+ \d{4}/);
  });

  chapter('a job never overlaps, ends at its limit or on Stop, and can be paused', async () => {
    const { shop, server } = world;
    const set = (rest) =>
      shop.must(`/schedule set slow --cron "0 3 1 1 *" --timezone europe/berlin --service worker ${rest}`);
    expect((await set('--timeout 2 echo begun; sleep 7654')).answer).toMatch(
      /on \w+, 1 Jan \d{4}, 03:00 \(europe\/berlin\)/,
    );
    const sleepers = () => server.run(`docker exec ${world.ofService('worker')} ps | grep -c 'sleep 765[4]' || true`);
    const late = await shop.ask('/schedule run slow');
    expect([late.status, late.failure, await sleepers()]).toEqual([
      'failed',
      expect.stringContaining('after 2 seconds'),
      '0',
    ]);
    expect(await shop.condition()).toMatchObject({
      tone: 'bad',
      text: expect.stringContaining('job slow did not succeed'),
    });
    // With no watch on, it is Hallvi that tells.
    await eventually(() => world.told('schedule:slow').length);
    expect(world.told('schedule:slow')).toEqual(['hallvi incident']);

    await set('sleep 7654');
    const running = await shop.send('/schedule run slow');
    await eventually(async () => Number(await sleepers()));
    await world.makeDue('slow');
    await eventually(async () =>
      (await server.run(`cat ${world.folder}/resident/run-slow.*.journal`)).includes('skipped'),
    );
    await shop.stop();
    await running.finished();
    expect(await sleepers()).toBe('0');

    await set('echo ran >>/data/slow');
    expect((await shop.must('/schedule pause slow')).answer).toContain('It is paused.');
    await world.makeDue('slow');
    await eventually(
      async () =>
        Number(await server.run(`cut -d ' ' -f 1 ${world.folder}/resident/slow.next`)) > Date.now() / 1_000 + 60,
    );
    await shop.must('/schedule resume slow');
    await world.makeDue('slow');
    await eventually(async () => (await shop.must('/schedule')).answer.match(/slow:.*Last run: succeeded/));
    expect((await world.schedule('slow')).runs.map(({ status }) => status)).toEqual([
      'succeeded',
      'stopped',
      'skipped',
      'timed-out',
    ]);
    expect((await shop.must('/exec --service worker cat /data/slow')).evidence[0].output).toBe('ran\n');
    await eventually(async () => (await shop.check()) && world.told('schedule:slow').length === 2);
    expect(await failure('/schedule remove tick')).toContain('comes with the release');
  });

  chapter('with Hallvi running too, an outage and its end are each told once', async () => {
    const { hallvi, shop, hook, server } = world;
    await shop.change({ checkIntervalSeconds: 3 });
    await ok(
      hallvi.owner('PUT', `${shop.path}/alerts`, { url: hook.url, format: 'json', heartbeatUrl: hook.heartbeatUrl }),
    );
    expect((await shop.must('/watch on')).result).toEqual({ watching: true });
    expect(hook.messages.at(-1)).toMatchObject({ from: 'server', event: 'test', application: 'Shop' });
    await eventually(async () => hook.beats > 1 && (await shop.findings()).resident?.status === 'passed');
    expect(await server.run('docker exec hallvi-resident ps -o args')).not.toContain('a-token');

    await server.run(`docker stop ${world.ofService('worker')}`);
    await eventually(async () =>
      (await shop.health()).incidents.some((it) => it.kind === 'outage' && it.raisedBy === 'server'),
    );
    await server.run(`docker start ${world.ofService('worker')}`);
    await eventually(
      async () => world.told('outage').length > 1 && (await shop.health()).incidents.every(({ endedAt }) => endedAt),
    );
    await shop.check(2);
    expect(world.told('outage')).toEqual(['server incident', 'server recovery']);
    expect((await shop.health()).incidents.filter(({ kind }) => kind === 'outage')).toHaveLength(1);
  });

  chapter(
    'with the controller killed, it runs jobs, tells of an outage, rolls a bad release back, and reboots',
    async () => {
      const { hallvi, shop, hook, server } = world;
      const traffic = startTraffic(server, shop);
      await eventually(() => traffic.answers.length > 60);
      shop.repository.commit({ version: 'bad' });
      const deploy = await shop.send('/deploy');
      await eventually(() => traffic.answers.some(({ body }) => body === 'bad'));
      await hallvi.process.kill('SIGKILL');
      const killedAt = new Date().toISOString();
      hook.messages.length = 0;

      await eventually(() => world.told('guard').length);
      traffic.stop();
      expect(hook.messages).toMatchObject([
        {
          from: 'server',
          text: expect.stringMatching(
            /Release 3 failed \d+ of its last \d+ requests, so the server rolled back to release 2/,
          ),
        },
      ]);
      expect(await visitOnServer(server, shop, '/orders/1')).toEqual({ status: 200, body: 'v2' });
      expect(new Set(traffic.answers.map(({ status, body }) => `${status} ${body}`))).toEqual(
        new Set(['200 v2', '200 bad', '500 bad']),
      );

      await server.run(`docker stop ${world.ofService('worker')}`);
      await eventually(() => world.told('outage').length);
      // The incident, and the message that the webhook does not take, outlast a power cut.
      hook.status = 503;
      await server.run(`docker start ${world.ofService('worker')}`);
      await eventually(() => server.run(`cat ${world.folder}/resident/webhook-problem || true`));
      await server.reboot();
      const bootedAt = new Date().toISOString();
      hook.status = 200;
      await hook.serveOn();
      await eventually(
        async () =>
          world.told('outage').length > 1 &&
          Number(
            await server.run(
              `tail -n 1 ${world.folder}/resident/run-tick.*.journal | sed 's/.*"began":\\([0-9]*\\).*/\\1/'`,
            ),
          ) >
            Date.parse(bootedAt) / 1_000,
      );
      expect(world.told('outage')).toEqual(['server incident', 'server recovery']);

      const startedAt = new Date().toISOString();
      await hallvi.start();
      await eventually(async () => (await shop.deployments()).current?.byGuard);
      await shop.continue();
      const { guard, failure } = await deploy.until('failed');
      expect(failure).toContain('so the server rolled back to release 2');
      expect(guard).toMatchObject({
        status: 'rolled-back',
        release: 3,
        evidence: { paths: [{ method: 'GET', path: '/orders/:id', status: 500 }] },
      });
      expect(guard.evidence.log).toContain('no such price, with the key [redacted API_KEY]');
      expect((await shop.must('/status')).result).toMatchObject({ release: 2, guard: { status: 'rolled-back' } });
      expect((await shop.deployments()).history.slice(0, 2)).toMatchObject([
        { kind: 'rollback', release: 2, byGuard: true, current: true },
        { kind: 'deploy', release: 3, status: 'live' },
      ]);

      await shop.check(2);
      const [history] = (await world.history()).split('asked: /deploy');
      for (const words of [
        /rolled back to release 2\. That was/g,
        /The server’s rollback to release 2 .* went live/g,
        /The server raised an incident.*worker/g,
      ])
        expect(history.match(words), history).toHaveLength(1);
      expect(history).toMatch(/The scheduled job tick succeeded.* While Hallvi was away: .*\d succeeded/);
      const runs = (await world.schedule('tick')).runs.filter(({ executionId }) => !executionId);
      expect(
        runs.filter(({ startedAt: at, status }) => at > killedAt && at < startedAt && status === 'succeeded').length,
      ).toBeGreaterThan(0);
      expect(new Set(runs.map((run) => run.startedAt)).size).toBe(runs.length);
      const { from, stepSeconds, measures } = (await shop.health()).history;
      const stepAt = (at) => Math.floor((Date.parse(at) - Date.parse(from)) / 1_000 / stepSeconds);
      expect(measures.disk.steps.slice(stepAt(killedAt), stepAt(startedAt))).not.toContain(null);
      expect(hook.messages.filter(({ from, kind }) => from === 'hallvi' && kind !== 'schedule:tick')).toEqual([]);
    },
  );

  chapter('the screens show it, and the evidence can be handed off', async () => {
    const { hallvi, shop } = world;
    const page = await (await startBrowser()).openAsOwner(hallvi, `${shop.path}/deployments`);
    await page.getByRole('region', { name: 'Guard' }).getByText('GET /orders/:id').waitFor();
    await checkScreen(page, 'guard');
    await page.getByRole('button', { name: 'Hand off to a coding agent' }).click();
    const handoff = await eventually(async () => (await world.read('/handoffs')).handoffs[0]);
    expect(handoff.text).toMatch(/GET \/orders\/:id.*no such price/s);

    await goTo(page, 'Alerts');
    await page.getByRole('region', { name: 'Alerts' }).getByText('with a heartbeat').scrollIntoViewIfNeeded();
    await checkScreen(page, 'alerts');

    await goTo(page, 'Schedules');
    await page.getByRole('button', { name: 'Add a job' }).click();
    for (const [label, text] of [
      ['Name', 'report'],
      ['Command', 'echo "$API_KEY"; exit 4'],
      ['When', '0 0 31 4 *'],
    ])
      await page.getByLabel(label, { exact: true }).fill(text);
    await page.getByRole('button', { name: 'Add', exact: true }).click();
    await page.getByRole('dialog').getByText('never fires').waitFor();
    await checkScreen(page, 'schedule-form');
    await page.getByLabel('When').fill('30 4 * * mon-fri');
    await page.getByRole('button', { name: 'Add', exact: true }).click();
    const report = page.getByRole('region', { name: 'report' });
    await report.getByRole('button', { name: 'Run now' }).click();
    await report.getByText('It exited with code 4').click();
    await report.getByText('[redacted API_KEY]').waitFor();
    await checkScreen(page, 'schedules');
    await shop.must('/schedule remove report');
    expect(page.problems).toEqual([]);
  });

  chapter('errors that both releases share, and a release that migrates, are not rolled back', async () => {
    const { shop, server, hook } = world;
    const guard = (seconds) => recipe.replace('120', seconds);
    const verdict = () =>
      eventually(async () =>
        (({ guard }) => guard.status !== 'watching' && guard)((await shop.must('/status')).result),
      );
    const burst = startTraffic(server, shop, (count) => (count % 2 ? '/broken' : '/'));
    await eventually(() => burst.answers.length > 40);
    await shop.must('/deploy', { version: 'v4', 'hallvi.yaml': guard(20) });
    expect(await verdict()).toMatchObject({ status: 'passed', release: 4 });
    await eventually(() => world.told('errors').length);
    burst.stop();

    const traffic = startTraffic(server, shop);
    await eventually(() => world.told('errors').length > 1 && traffic.answers.length > 100);
    expect(world.told('errors')).toEqual(['server incident', 'server recovery']);
    hook.messages.length = 0;
    const { answer } = await shop.must('/deploy', {
      version: 'bad again',
      'hallvi.yaml': `${guard(60)}migrate: "true"\n`,
    });
    expect(answer).toContain('It does not roll back, since this release migrates data.');
    expect(await verdict()).toMatchObject({ status: 'regressed', release: 5 });
    await shop.check(4);
    expect((await shop.condition()).tone).toBe('bad');
    await shop.must('/rollback');
    traffic.stop();
    await eventually(async () => (await shop.health()).incidents.every(({ endedAt }) => endedAt));
    expect(hook.messages.map(({ from, event, kind }) => `${from} ${event} ${kind}`)).toEqual(['server incident guard']);
  });

  chapter(
    'a release that keeps restarting is rolled back, and a restart that waited does not bring it back',
    async () => {
      const { shop, server } = world;
      await shop.must('/deploy', { version: 'fragile', 'hallvi.yaml': recipe });
      await shop.change({ permissionMode: 'always-ask', checkIntervalSeconds: 86_400 });
      const restart = await shop.send('/restart');
      await restart.until('waiting-for-approval');
      await eventually(async () => (await visitOnServer(server, shop, '/crash')).body === 'v4');
      await eventually(() => world.told('guard').length > 1);
      await restart.approve();
      expect((await restart.until('failed')).failure).toContain('The guard has rolled back to release 4');
      await shop.change({ permissionMode: 'bypass' });
      expect((await shop.must('/status')).result).toMatchObject({
        release: 4,
        guard: { evidence: { restarts: { service: 'web' } } },
      });
    },
  );

  chapter('a webhook that stops accepting shows on Home, and the resident goes with its last work', async () => {
    const { hallvi, shop, hook, server } = world;
    hook.status = 410;
    await shop.must('/schedule set slow --cron @yearly false');
    await shop.ask('/schedule run slow');
    await eventually(
      async () => (await shop.check()) && (await ok(hallvi.owner('GET', '/overview'))).alertProblems.length,
    );
    const page = await (await startBrowser()).openAsOwner(hallvi);
    await page.getByText('answered the server with HTTP 410').first().waitFor();
    await checkScreen(page, 'home-alerts');

    await server.run('docker stop hallvi-resident');
    expect((await shop.check()).failure).toContain('The resident is not running');
    await server.run('docker start hallvi-resident');
    await shop.must('/watch off');
    await shop.must('/schedule remove slow');
    expect(await world.containers()).toContain('hallvi-resident');
    await shop.must('/deploy', { version: 'v7', 'hallvi.yaml': '' });
    expect(await world.containers()).toBe('hallvi-proxy');
    expect((await shop.check()).status).toBe('completed');
    expect(await server.run('grep -rl a-token ~/.hallvi || true')).toBe('');
  });

  chapter(
    'with no resident, a release that is healthy and fails its visitors is an incident until it is replaced',
    async () => {
      const { shop, server } = world;
      for (const path of ['/', ...Array(26).fill('/broken')]) await visitOnServer(server, shop, path);
      expect((await shop.check(3)).failure).toContain('26 of the last 27 requests failed');
      expect((await shop.condition()).tone).toBe('bad');
      await shop.must('/deploy', { version: 'v8' });
      expect((await shop.check()).status).toBe('completed');
      expect((await shop.condition()).tone).toBe('live');
    },
  );
});
