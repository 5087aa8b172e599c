import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, watch, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { cleanUp, shared } from '../support/clean-up.ts';
import { cliFile, ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { startProcess } from '../support/processes.ts';
import { clearedEnvironment, scratchFolder } from '../support/scratch.ts';
import { startSshServer } from '../support/ssh-server.ts';
import { medians, report, timed } from './measure.ts';

const hallvi = shared(startHallvi);
const ms = (value) => `${value.toFixed(1)} ms`;

/** The bin runs on whichever Node its user has: the system's, or else the one that came with Hallvi. */
const systemNode = process.env.PATH.split(delimiter)
  .map((folder) => join(folder, 'node'))
  .find((file) => !file.includes('node_modules') && existsSync(file));
const nodes = [systemNode, process.execPath].filter(Boolean);

/** Starts the bin as a shell does, through its #! line. */
const start = (node, program, args) =>
  startProcess(program, args, {
    env: clearedEnvironment(hallvi.home, { PATH: dirname(node), HALLVI_CONTROLLER_URL: hallvi.url }),
  });
const succeeds = async ({ ended }) => expect(await ended).toMatchObject({ code: 0 });

/** A request that ends as this resolves: the long poll that `wait` uses, without a process to start. */
async function untilEnded({ handle }) {
  for (let query = ''; ; ) {
    const response = await fetch(handle + query);
    const { status } = await response.json();
    if (status !== 'queued' && status !== 'working') return expect(status).toBe('completed');
    query = `?wait=25&known=${response.headers.get('hallvi-revision')}`;
  }
}

/** Lets the clean-up after one measurement end before the next begins. */
const settle = () => sleep(150);

test('hallvi apps --json', async () => {
  for (let count = 0; count < 10; count++) await hallvi.addApplication();
  const empty = join(scratchFolder(), 'empty.cjs');
  writeFileSync(empty, '');
  for (const node of nodes) {
    const { bare, apps } = await medians(60, {
      bare: () => timed(() => succeeds(start(node, node, [empty]))),
      apps: () => timed(() => succeeds(start(node, cliFile, ['apps', '--json']))),
    });
    report({
      what: `hallvi apps --json with 10 applications, on Node ${execFileSync(node, ['-v']).toString().trim()}`,
      measured: `${(apps / bare).toFixed(2)}x of bare Node's start (${ms(apps)} and ${ms(bare)})`,
      target: 'at most 2x',
      met: apps / bare <= 2,
    });
  }
});

test('from a command’s end to wait exiting', async () => {
  const app = await hallvi.addApplication();
  const fifo = join(hallvi.home, 'end');
  execFileSync('mkfifo', [fifo]);
  const poller = `(async () => {
    const read = () => new Promise((answer) => http.get(process.argv[1], answer)).then(require('stream/consumers').json);
    while ((await read()).status !== 'completed') await new Promise((go) => setTimeout(go, 1000));
    process.exit(0);
  })()`;
  const rounds = 20;

  /** The ends are spread evenly over a second, so that they fall at every point of a poll. */
  function measure(follow) {
    let round = 0;
    return async () => {
      const request = await app.send('/run echo started; read -r _ <~/end; echo ended');
      await request.printed('started');
      const following = follow(request.handle);
      await sleep(1_000 + (1_000 * round++) / rounds);
      return timed(() => {
        writeFileSync(fifo, '\n');
        return succeeds(following);
      });
    };
  }
  const { pushed, polled } = await medians(rounds, {
    pushed: measure((handle) => start(nodes[0], cliFile, ['wait', handle, '--json'])),
    polled: measure((handle) => start(nodes[0], nodes[0], ['-e', poller, handle])),
  });
  report({
    what: 'From a command’s end to wait exiting',
    measured: `${ms(pushed)}, ${(polled / pushed).toFixed(1)}x better than polling once a second (${ms(polled)})`,
    target: 'under 50 ms, and at least 10x',
    met: pushed < 50 && polled / pushed >= 10,
  });
});

test('from Approve to the command starting', async () => {
  const app = await hallvi.addApplication({ permissionMode: 'always-ask' });
  const folder = scratchFolder();
  const watcher = watch(folder);
  cleanUp(() => watcher.close());
  const changed = () => new Promise((resolve) => watcher.once('change', resolve));

  const { approved, shell } = await medians(30, {
    async approved() {
      const request = await app.send(`/run : >${folder}/started`);
      const { attention } = await request.until('waiting-for-approval');
      await settle();
      const took = await timed(() =>
        Promise.race([changed(), ok(app.decide(attention.executionId, { approved: true })).then(never)]),
      );
      await untilEnded(request);
      await settle();
      return took;
    },
    shell: () =>
      timed(() =>
        Promise.race([changed(), succeeds(start(nodes[0], '/bin/sh', ['-c', `: >${folder}/started`])).then(never)]),
      ),
  });
  report({
    what: 'From Approve to the command starting on this computer',
    measured: `${ms(approved)}, ${(approved / shell).toFixed(1)}x of starting a bare shell (${ms(shell)})`,
    target: 'under 50 ms',
    met: approved < 50,
  });
});

const never = () => new Promise(() => {});

describeWith(['sshd'], 'over SSH', () => {
  test('a server command’s overhead', async () => {
    const server = await startSshServer();
    const app = await hallvi.addApplication({ host: server.host });
    const { address, port, user, identityFile } = server.host;
    const knownHosts = join(server.folder, 'known_hosts');
    writeFileSync(knownHosts, `[${address}]:${port} ${readFileSync(join(server.folder, 'host.pub'), 'utf8')}`);
    const options = ['BatchMode=yes', 'IdentitiesOnly=yes', `UserKnownHostsFile=${knownHosts}`].flatMap((each) => [
      '-o',
      each,
    ]);
    const ssh = ['-F', 'none', ...options, '-i', identityFile, '-p', String(port), `${user}@${address}`, 'true'];
    const run = async () => untilEnded(await app.send('/run true'));
    await run();

    const { shared, fresh } = await medians(30, {
      shared: () => settle().then(() => timed(run)),
      fresh: () =>
        settle().then(() => timed(() => succeeds(startProcess('ssh', ssh, { env: clearedEnvironment(hallvi.home) })))),
    });
    report({
      what: 'A server command, from sending "/run true" to reading its outcome',
      measured: `${(shared / fresh).toFixed(2)} of a fresh ssh host true (${ms(shared)} and ${ms(fresh)})`,
      target: 'at most 0.25',
      met: shared / fresh <= 0.25,
    });
  });
});
