/** The shell logic of server programs, under each shell that this machine has. Docker proves the rest elsewhere. */
import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backupSettings } from '../../../controller/contract/backups.ts';
import { withParameters } from '../../../controller/hosts/parameters.ts';
import { installScript } from '../../../controller/runtime/compose/backups/scripts.ts';
import { afterCutOff, deploymentScripts } from '../../../controller/runtime/compose/deployment/scripts.ts';
import { readSteps } from '../../../controller/runtime/compose/deployment/steps.ts';
import { currentScript } from '../../../controller/runtime/compose/state.ts';
import { findProgram } from '../../support/needs.ts';
import { clearedEnvironment, scratchFolder } from '../../support/scratch.ts';

const isDash = realpathSync(findProgram('sh')).endsWith('/dash');
/** On macOS, sh and bash are bash 3.2. */
const shells = [['sh'], ['bash'], ['dash'], ['busybox', 'sh']].filter(
  ([name]) => findProgram(name) && !(name === 'sh' && isDash),
);

/** One web container, which answers and passes its own health check while Docker still calls it "starting". */
const docker = `#!/bin/sh
case $* in
  'ps '*) echo 0123abcd ;;
  *Healthcheck.Test*) echo "'CMD' 'check-health'" ;;
  *State.ExitCode*) echo 'web 0123abcd running 0 0 starting' ;;
  'exec 0123abcd check-health') exit "$HEALTH" ;;
  *Host:*) echo '  HTTP/1.1 200 OK' ;;
  'image inspect'*) echo : ;;
esac`;

const plan = (id, more) =>
  withParameters('', {
    release: 1,
    web: 'web',
    alias: `web-${id}`,
    port: 3000,
    health_path: '/',
    healthy: '234',
    health_seconds: 1,
    in_place: true,
    ...more,
  });

const deployment = { id: 'new', kind: 'restart', host: { kind: 'ssh' }, stack: 'shop', linkPort: 20_000, secrets: [] };
const scripts = deploymentScripts({
  ...deployment,
  release: { number: 1, recipe: { composeFiles: ['compose.yaml'] } },
});

describe.each(shells.map((words) => [words.join(' '), words]))('under %s', (_name, [shell, ...words]) => {
  /** A server on which the deployment `old` runs, and `new` cannot start its web service. */
  function server(changes) {
    const home = scratchFolder();
    const files = { '../../../bin/docker': docker, current: 'old', good: '1\n', 'releases/1/compose.yaml': '' };
    for (const [id, compose] of Object.entries({ old: 'true', new: 'echo no such image; false' }))
      for (const [name, text] of Object.entries({
        plan: plan(id),
        compose,
        log: '',
        shared: '',
        folders: '',
        layout: '',
        'secret-files': '',
      }))
        files[`starts/${id}/${name}`] = text;
    for (const [name, text] of Object.entries({ ...files, ...changes })) {
      const file = join(home, '.hallvi/apps/shop', name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, text, { mode: 0o755 });
    }
    return {
      read: (path) => readFileSync(join(home, '.hallvi', path), 'utf8'),
      run(script, HEALTH = '0') {
        const env = clearedEnvironment(home, { PATH: `${home}/bin:${process.env.PATH}`, HEALTH });
        // From a file, as a job is: Linux limits one argument to 128 kB.
        writeFileSync(join(home, 'job'), script);
        const { status, stdout, stderr } = spawnSync(shell, [...words, join(home, 'job')], { env, encoding: 'utf8' });
        return { status, printed: stdout + stderr, steps: readSteps(stdout).map((it) => `${it.name}: ${it.status}`) };
      },
    };
  }

  test('a failed release sends held visitors back to the old one, and finds it healthy by its own check', () => {
    const { run, read } = server();
    const { status, steps, printed } = run(scripts.job);
    expect(printed).toContain('Holding requests');
    expect([status, ...steps.slice(-2)], printed).toEqual([
      1,
      'Start the web service: failed',
      'Put things back: done',
    ]);
    expect([read('proxy/shop.upstream'), read('apps/shop/current')]).toEqual(['web-old:3000', 'old']);
  });

  test('visitors are let go even if the old release is unhealthy, and that is not called done', () => {
    const { run, read } = server({ 'starts/old/plan': plan('old', { health_seconds: 0 }) });
    const { steps, printed } = run(scripts.job, '1');
    expect(steps.at(-1), printed).toBe('Put things back: failed');
    expect(read('proxy/shop.upstream')).toBe('web-old:3000');
  });

  test('Stop, while requests drain and before anything has changed, lets the held visitors go', () => {
    const stopsOnce = `case $* in *netstat*) [ -e stopped ] || { : >stopped; kill -TERM $PPID; } ;; *IPAddress*) echo 10.0.0.2 ;; esac\n`;
    const { run, read } = server({
      '../../../bin/docker': docker.replace('case', () => `${stopsOnce}case`),
      'starts/new/shared': 'settings\n',
      'releases/1/settings': 'changed',
      'shared/settings': 'as it was',
      'shared.base/settings': 'as it was',
    });
    const { steps, printed } = run(scripts.job);
    expect(steps.slice(-2), printed).toEqual(['Start the services: stopped', 'Put things back: done']);
    expect(read('proxy/shop.upstream')).toBe('web-old:3000');
  });

  const cutOff = (id) => ({ [`starts/${id}/unfinished`]: '', '../../proxy/shop.upstream': '127.0.0.1:1' });

  test('recovery lets visitors go after a job that was cut off, and does nothing after one that ended', () => {
    const { run, read } = server(cutOff('new'));
    expect(run(afterCutOff(scripts.job)).steps).toEqual(['Put things back: done']);
    expect(read('proxy/shop.upstream')).toBe('web-old:3000');
    expect(server().run(afterCutOff(scripts.job))).toMatchObject({ status: 0, printed: '' });
  });

  test('recovery starts nothing on data that a restore is replacing', () => {
    const { run, read } = server({ ...cutOff('new'), 'backups/stopped': '' });
    expect(run(`sleep() { :; }\n${afterCutOff(scripts.job)}`)).toMatchObject({
      status: 75,
      printed: expect.stringMatching(/^A restore has stopped.*\n$/),
    });
    expect([read('proxy/shop.upstream'), read('apps/shop/starts/new/unfinished')]).toEqual(['127.0.0.1:1', '']);
  });

  test('a deployment first recovers one that was cut off, even if it then fails before it changes anything', () => {
    const { run, read } = server({ ...cutOff('lost'), 'starts/lost/plan': plan('lost') });
    const { steps, printed } = run(scripts.job.replace("backs_up=''", 'backs_up=yes'));
    expect(steps, printed).toContain('Back up: failed');
    expect(read('proxy/shop.upstream')).toBe('web-old:3000');
  });

  test('a home folder gets its format, and one of a newer format is refused untouched', () => {
    const released = server();
    released.run(scripts.configure);
    expect(released.read('format')).toBe('1');

    const newer = server({ '../../format': '2' });
    expect(newer.run(scripts.configure)).toMatchObject({ status: 1, printed: expect.stringContaining('has format 2') });
    expect([newer.read('format'), newer.read('apps/shop/starts/new/plan')]).toEqual(['2', plan('new')]);
  });

  test('a plan file with no format is read, and one of a newer format is not', () => {
    expect(server().run(currentScript('shop'))).toMatchObject({
      status: 0,
      printed: expect.stringContaining('\nold\n'),
    });
    const newer = server({ 'starts/old/plan': plan('old', { plan_format: 2 }) });
    expect(newer.run(currentScript('shop'))).toMatchObject({ status: 1, printed: expect.stringContaining('format 2') });
  });

  test('a backup program of a newer format is not replaced', () => {
    const program = withParameters('', { program_format: 99 });
    const { run, read } = server({ 'backups/current': 'theirs', 'backups/plans/theirs/program': program });
    const ours = { id: 'ours', server: 'local', settings: backupSettings.parse({ destination: '/mnt' }) };
    expect(run(installScript('shop', ours, false))).toMatchObject({
      status: 1,
      printed: expect.stringContaining('format 99'),
    });
    expect(read('apps/shop/backups/current')).toBe('theirs');
  });

  test('a parameter arrives as the text that it is', () => {
    const value = `it's "$HOME" \`id\` \\n $(exit 3)\n#`;
    expect(server().run(withParameters('printf %s "$value"', { value })).printed).toBe(value);
  });
});
