import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { frameReader } from '../../../controller/hosts/frames.ts';
import { collectJob, removeJob, runJob } from '../../../controller/hosts/job.ts';
import { localHost } from '../../../controller/hosts/local.ts';
import { quote } from '../../../controller/hosts/quote.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { jobFolders, stopJobs, waitsFor } from '../../support/hallvi.ts';
import { describeWith, findProgram, uutilsFolder } from '../../support/needs.ts';
import { clearedEnvironment, filesHolding, scratchFolder, until } from '../../support/scratch.ts';

const programs = 'sh cat dd find head id mkdir mkfifo rm seq sleep tail touch wc yes'.split(' ');

/** A PATH that holds only these programs, by name. */
function pathOf(targets) {
  const folder = scratchFolder();
  for (const [name, target] of Object.entries(targets)) symlinkSync(target, join(folder, name));
  return folder;
}
const own = (names) => Object.fromEntries(names.map((name) => [name, findProgram(name)]));

function machine(PATH = process.env.PATH) {
  const home = join(scratchFolder(), "the owner's home");
  mkdirSync(home);
  cleanUp(() => stopJobs(home));
  const host = localHost(clearedEnvironment(home, { PATH, OPENAI_API_KEY: 'not-for-commands' }));

  function start(command, { secrets = {}, timeoutSeconds = 600, id = randomUUID(), collect } = {}) {
    const [stop, quit] = [new AbortController(), new AbortController()];
    const job = { id, host, timeoutSeconds, asRoot: false };
    let read = () => ({ text: '', cut: false });
    const watch = { stop: stop.signal, quit: quit.signal, onOutput: (latest) => (read = latest) };
    const ended = (collect ? collectJob(job, watch) : runJob(job, { command, secrets }, watch)).then((end) => ({
      ...end,
      ...read(),
    }));
    return {
      id,
      stop,
      quit,
      ended,
      printed: (text) => until(() => read().text.includes(text)),
      remove: () => removeJob(job, quit.signal),
    };
  }
  return { home, host, start };
}

function isRunning(pidFile) {
  const stat = execFileSync('sh', ['-c', `ps -o stat= -p "$(cat "$1")" || true`, 'sh', pidFile], {
    encoding: 'utf8',
  }).trim();
  return stat !== '' && !stat.startsWith('Z');
}

function behavesAsAJob(path) {
  test('gives its output as it comes and its exit code, and leaves nothing behind', async () => {
    const { home, start } = machine(path());
    const job = start(`pwd; ${waitsFor('go')}; echo "it's \\\\ done" >&2; printf 'no newline'; cat; exit 42`);
    await job.printed('started');
    writeFileSync(join(home, 'go'), '');
    expect(await job.ended).toEqual({
      kind: 'exited',
      exitCode: 42,
      unfinished: false,
      cut: false,
      text: `${home}\nstarted\nit's \\ done\nno newline`,
    });
    expect(statSync(jobFolders(home)[0]).mode & 0o777).toBe(0o700);
    await job.remove();
    expect(jobFolders(home)).toEqual([]);
  });

  test('runs once, however often it is launched', async () => {
    const { home, start } = machine(path());
    const id = randomUUID();
    const ends = await Promise.all([1, 2, 3].map(() => start('echo ran >> count; echo out', { id }).ended));
    expect(ends).toMatchObject(Array(3).fill({ kind: 'exited', exitCode: 0, text: 'out\n' }));
    expect(readFileSync(join(home, 'count'), 'utf8')).toBe('ran\n');
  });

  test('is ended with all its processes by Stop, even one that ignores TERM', async () => {
    const { home, start } = machine(path());
    const job = start(
      `sleep 600 & echo $! > child; (trap '' TERM; echo started; exec sleep 600) & echo $! > stubborn; echo ready; wait`,
    );
    await Promise.all([job.printed('started'), job.printed('ready')]);
    job.stop.abort();
    expect(await job.ended).toMatchObject({ kind: 'stopped' });
    await expect.poll(() => ['child', 'stubborn'].filter((name) => isRunning(join(home, name)))).toEqual([]);
  });

  test('is ended at its time limit, with nobody watching', async () => {
    const { home, start } = machine(path());
    const job = start('echo $$ > pid; echo started; sleep 600', { timeoutSeconds: 3 });
    await job.printed('started');
    job.quit.abort(new Error('quit'));
    await job.ended.catch(() => {});
    await until(() => !isRunning(join(home, 'pid')));
    expect(await start('', { id: job.id, collect: true }).ended).toMatchObject({
      kind: 'timed-out',
      text: expect.stringContaining('started'),
    });
  });

  test('keeps its folder small however much it prints, and still gives the true end', async () => {
    const { home, start } = machine(path());
    const end = await start('yes 0123456789 | head -c 60000000; echo; seq 50000').ended;
    expect(end).toMatchObject({ kind: 'exited', exitCode: 0, cut: true });
    expect(end.text.endsWith(`\n${Array.from({ length: 50_000 }, (_, at) => at + 1).join('\n')}\n`)).toBe(true);
    const [folder] = jobFolders(home);
    expect(readdirSync(folder).reduce((bytes, name) => bytes + statSync(join(folder, name)).size, 0)).toBeLessThan(
      10_500_000,
    );
  });
}

describe('a job', () => {
  behavesAsAJob(() => undefined);

  test('ends when its command does, and what it left running in the background lives on', async () => {
    const { home, start } = machine();
    const job = start(`(${waitsFor('go')}; seq 100000; touch survived) &\necho launched`);
    expect(await job.ended).toMatchObject({ kind: 'exited', exitCode: 0, text: expect.stringContaining('launched') });
    await job.remove();
    writeFileSync(join(home, 'go'), '');
    await expect.poll(() => existsSync(join(home, 'survived'))).toBe(true);
  });

  test('that was never launched is reported so, and a launch that arrives late does nothing', async () => {
    const { home, start } = machine();
    const collected = start('', { collect: true });
    expect(await collected.ended).toMatchObject({ kind: 'never-started' });
    await collected.remove();
    await start('touch late', { id: collected.id }).ended;
    expect(existsSync(join(home, 'late'))).toBe(false);
  });

  test('gets its secrets byte for byte, and they reach neither argv nor its files', async () => {
    const { home, start } = machine();
    const value = `it's "$HOME" \`id\` \\n\nline two ☃ ${randomUUID()}`;
    const job = start(`printf %s "$DB_PASSWORD" > ~/got; echo "[$OPENAI_API_KEY]"; ${waitsFor('go')}`, {
      secrets: { DB_PASSWORD: value },
    });
    await job.printed('[]\nstarted');
    expect(execFileSync('ps', ['-axww', '-o', 'args'], { encoding: 'utf8' })).not.toContain(value.slice(-36));
    expect(filesHolding(home, value.slice(-36))).toEqual(['got']);
    expect(readFileSync(join(home, 'got'), 'utf8')).toBe(value);
  });

  test('is ended by Stop even under a program that makes its own process group', async () => {
    const { home, start } = machine();
    const job = start(`perl -e 'setpgrp; exec @ARGV' sh -c 'echo $$ > pid; echo started; exec sleep 600'; echo after`);
    await job.printed('started');
    job.stop.abort();
    await job.ended;
    await expect.poll(() => isRunning(join(home, 'pid'))).toBe(false);
  });

  test('keeps its exit code when it signals its own group on the way out', async () => {
    const { ended } = machine().start(`trap 'trap "" TERM; kill 0' EXIT; sleep 600 & echo done`);
    expect(await ended).toMatchObject({ kind: 'exited', exitCode: 0, text: 'done\n' });
  });

  test('creates files with the owner’s own umask', async () => {
    const { host, start } = machine();
    expect((await start('umask').ended).text).toBe((await host.run('umask')).stdout);
  });

  test('says why when its folder cannot be made', async () => {
    const { home, start } = machine();
    writeFileSync(join(home, '.hallvi'), '');
    expect(await start('true').ended).toMatchObject({
      kind: 'not-sent',
      reason: expect.stringMatching(/job folder.*mkdir/),
    });
  });
});

describe('a job on a host like macOS, where sh is bash and there is no setsid', () => {
  behavesAsAJob(() => pathOf({ ...own([...programs, 'bash', 'perl']), sh: findProgram('bash') }));
});

describeWith(['busybox'], 'a job on a host with nothing but BusyBox', () => {
  behavesAsAJob(() =>
    pathOf(Object.fromEntries([...programs, 'setsid'].map((name) => [name, findProgram('busybox')]))),
  );
});

describeWith(['uutils'], 'a job on a host with the Rust coreutils', () => {
  const path = () => pathOf({ ...own([...programs, 'bash', 'setsid']), dd: `${uutilsFolder}/dd` });
  behavesAsAJob(path);

  test('keeps the start of output that takes more than one dd', async () => {
    const job = machine(path()).start('for line in $(seq 100); do echo $line; sleep 0.02; done');
    expect((await job.ended).text).toBe(`${Array.from({ length: 100 }, (_, at) => at + 1).join('\n')}\n`);
  });

  test('keeps output that ends exactly where a read of dd does', async () => {
    // Each line is one of the 64 reads, so the next dd reads nothing.
    const job = machine(path()).start('for line in $(seq 64); do echo $line; sleep 0.05; done');
    expect((await job.ended).text.trim().split('\n')).toHaveLength(64);
  });
});

test('quoted text reaches a shell unchanged', async () => {
  const text = fc.string({
    unit: fc.oneof(fc.constantFrom(...`'"\\$\`!\n\r ;&|(){}*~#-`), fc.string({ unit: 'grapheme', maxLength: 1 })),
  });
  const samples = fc.sample(text, { seed: 1, numRuns: 500 });
  const { stdout } = await machine().host.run(samples.map((sample) => `printf '%s\\0' ${quote(sample)}`).join('\n'));
  expect(stdout.split('\0').slice(0, -1)).toEqual(samples);
});

test('frames are read the same however the output is split, and what comes before the first is dropped', () => {
  const stream = Buffer.from('Welcome! @mar\n@mark output 5\ncafé @ma\n@@mark result exit 0\n');
  const cuts = fc
    .uniqueArray(fc.nat(stream.length))
    .map((points) => [0, ...points.sort((a, b) => a - b), stream.length]);
  fc.assert(
    fc.property(cuts, (points) => {
      const [frames, data] = [[], []];
      const read = frameReader('@mark', {
        onFrame: (words) => frames.push(words),
        onData: (bytes) => data.push(bytes),
      });
      for (const [at, end] of points.slice(1).entries()) read(stream.subarray(points[at], end));
      expect([frames, Buffer.concat(data).toString()]).toEqual([
        [
          ['output', '5'],
          ['result', 'exit', '0'],
        ],
        'café @ma\n@',
      ]);
    }),
    { seed: 1 },
  );
});
