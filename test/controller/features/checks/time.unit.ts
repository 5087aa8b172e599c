/** What takes hours or a sleeping computer, on a real store with the clock moved. */

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { backupSettings } from '../../../../controller/contract/backups.ts';
import { Refusal } from '../../../../controller/contract/refusal.ts';
import { backupsCheck } from '../../../../controller/features/backups/check.ts';
import { saveBackups } from '../../../../controller/features/backups/queries.ts';
import { certificateCheck } from '../../../../controller/features/checks/certificate.ts';
import { conditionOf } from '../../../../controller/features/checks/condition.ts';
import { containersCheck } from '../../../../controller/features/checks/containers.ts';
import { health } from '../../../../controller/features/checks/health.ts';
import { investigateAsAsked } from '../../../../controller/features/checks/incidents/investigate.ts';
import { inspectServer } from '../../../../controller/features/checks/inspect.ts';
import { keepRounds } from '../../../../controller/features/checks/keep.ts';
import { observe } from '../../../../controller/features/checks/observe.ts';
import { asleep, excuseFor, offline, resolverAnswers } from '../../../../controller/features/checks/offline.ts';
import {
  closeIncident,
  endedIncidents,
  openIncident,
  openIncidents,
} from '../../../../controller/features/checks/queries/incidents.ts';
import { changeWatch } from '../../../../controller/features/checks/queries/watches.ts';
import { diskCheck } from '../../../../controller/features/checks/resources.ts';
import { judgeRound } from '../../../../controller/features/checks/round.ts';
import { startChecks } from '../../../../controller/features/checks/schedule.ts';
import { subjectOf, whatIsChecked } from '../../../../controller/features/checks/subject.ts';
import { uptime } from '../../../../controller/features/checks/uptime.ts';
import { commands } from '../../../../controller/features/index.ts';
import { createHosts } from '../../../../controller/hosts/hosts.ts';
import { localHost } from '../../../../controller/hosts/local.ts';
import { addApplication, changeApplication, getApplication } from '../../../../controller/store/applications.ts';
import { addExecution } from '../../../../controller/store/executions.ts';
import { beginOperation } from '../../../../controller/store/operations.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { startDnsServer } from '../../../support/providers/dns-server.ts';
import { clearedEnvironment, scratchFolder, until } from '../../../support/scratch.ts';
import { scratchVault } from '../../../support/vault.ts';
import { startSite } from '../../../support/watching.ts';

const [minute, day] = [60_000, 86_400_000];
afterEach(() => vi.useRealTimers());

async function setUp() {
  const site = await startSite();
  const folder = scratchFolder();
  const store = openStore(folder);
  cleanUp(store.close);
  const { id } = addApplication(store, { name: 'Shop', repositoryUrl: null, permissionMode: 'bypass', host: null });
  changeApplication(store, id, { address: site.url });
  const application = getApplication(store, id);
  vi.useFakeTimers({ toFake: ['Date'] });
  const wait = (ms) => vi.setSystemTime(Date.now() + ms);
  const services = { store, vault: scratchVault(store) };
  async function check(meanwhile) {
    const observing = observe(
      { store, commands },
      subjectOf({ store, commands }, application),
      undefined,
      new AbortController().signal,
    );
    meanwhile?.();
    keepRounds(store, [judgeRound(services, await observing)]);
  }
  return { site, store, application, wait, check, condition: () => conditionOf(store, application) };
}

test('a pass that has aged is not shown as well', async () => {
  const { wait, check, condition } = await setUp();
  await check();
  wait(2 * minute);
  expect(condition().tone).toBe('live');
  wait(minute);
  expect(condition()).toMatchObject({ tone: 'muted', text: 'Not checked lately' });
});

test('one that is checked only on request keeps its last result, with that result’s age', async () => {
  const { store, application, wait } = await setUp();
  changeApplication(store, application.id, { address: null, host: { kind: 'local' } });
  const local = getApplication(store, application.id);
  const at = new Date().toISOString();
  const findings = [{ check: 'server', name: 'Server', status: 'passed', found: 'It answers' }];
  keepRounds(store, [{ applicationId: local.id, of: whatIsChecked(local), at, findings, measures: {} }]);
  wait(day);
  expect(conditionOf(store, local)).toEqual({ tone: 'muted', text: 'Only its server is checked', observedAt: at });
});

test('a day’s uptime leaves out the times that nobody observed', async () => {
  const { site, store, application, wait, check } = await setUp();
  expect(uptime(store).applications).toEqual({});
  await check();
  wait(day);
  await check();
  wait(120 * minute);
  await check();
  site.status = 500;
  await check();
  const { steps, mean } = uptime(store).applications[application.id];
  expect(steps).toEqual([...Array(43).fill(null), 100, null, null, null, 50]);
  expect(mean).toBeCloseTo(200 / 3);
});

test('sleep is a gap: a failure across it does not count, and those around it are not in a row', async () => {
  const { site, store, application, wait, check, condition } = await setUp();
  site.status = 500;
  await check();
  await check();
  wait(30 * minute);
  await check();
  await check();
  expect(condition().tone).toBe('warn');
  await check(() => wait(minute));
  expect(condition()).toMatchObject({ tone: 'muted', text: `Not checked: ${asleep}` });
  expect(openIncidents(store, application.id)).toEqual([]);
  const { steps } = health({ store, commands }, application, '1h').history.measures.up;
  expect(steps.filter((value) => value !== null)).toEqual([0, 0]);
});

test('a failure during a release is no outage, unless a crash left that call unfinished long ago', async () => {
  const { site, store, application, wait, check, condition } = await setUp();
  const operation = beginOperation(store, { applicationId: application.id, chatId: application.mainChatId }, 'key', []);
  const call = { toolCallId: null, tool: 'deploy', intent: 'Deploy', target: null, mode: 'bypass', input: '{}' };
  addExecution(store, operation, { ...call, gated: true, waitReason: null, sealed: null });
  site.status = 502;
  for (const [pause, tone] of [
    [0, 'muted'],
    [31 * minute, 'bad'],
  ]) {
    wait(pause);
    for (let round = 0; round < 3; round++) await check();
    expect(condition().tone).toBe(tone);
  }
});

test('silence is this computer’s own unless its resolver reaches the internet', async () => {
  const silent = { name: 'shop.test', peer: 'shop.test', heard: false };
  const dns = await startDnsServer(() => []);
  const around = (answers, contacts = []) => ({ contacts, ways: {}, resolverAnswers: answers });
  const cutOff = async () => false;
  expect(
    await excuseFor(
      silent,
      around(() => resolverAnswers([dns.resolver])),
    ),
  ).toBe(null);
  expect(dns.asked).toEqual([expect.stringMatching(/^[0-9a-f]{24}\.com$/)]);
  expect(await excuseFor(silent, around(cutOff))).toBe(offline);
  expect(await excuseFor(silent, around(cutOff, [{ peer: '10.0.0.2', heard: true }]))).toBe(offline);
  expect(await excuseFor(silent, around(cutOff, [{ peer: '192.0.2.1', heard: true }]))).toBe(null);
  expect(await excuseFor({ ...silent, heard: true }, around(cutOff))).toBe(null);
});

test('an incident that outlasted three others is still the newest ending, so its recovery is told', async () => {
  const { store, application, wait } = await setUp();
  const cause = { applicationId: application.id, title: '', nextStep: null, checks: [], evidence: [], startedAt: '' };
  const disk = openIncident(store, { ...cause, kind: 'disk' });
  for (let left = 3; left > 0; left--)
    closeIncident(store, openIncident(store, { ...cause, kind: 'outage' }), { ending: 'recovered' });
  wait(minute);
  closeIncident(store, disk, { ending: 'recovered' });
  expect(endedIncidents(store, application.id, 3).map(({ kind }) => kind)).toEqual(['disk', 'outage', 'outage']);
});

test('an interrupted conversation delays only its own investigation, and only until it is continued', async () => {
  const { store, application } = await setUp();
  const blog = addApplication(store, { name: 'Blog', repositoryUrl: null, permissionMode: 'bypass', host: null });
  for (const { id } of [application, blog]) {
    changeWatch(store, id, { investigateIncidents: true });
    const cause = { title: '', nextStep: null, checks: [], evidence: [], startedAt: '' };
    openIncident(store, { ...cause, applicationId: id, kind: 'outage' });
  }
  const [sent, log] = [[], vi.fn()];
  let interrupted;
  function send(chat) {
    interrupted ??= chat;
    if (chat.chatId === interrupted.chatId) throw new Refusal(409, 'It is interrupted.');
    sent.push(chat);
  }
  cleanUp(investigateAsAsked(store, send, log));
  await until(() => sent.length === 1);
  const continued = interrupted;
  interrupted = {};
  store.announce({ topic: 'conversation', ...continued });
  await until(() => sent.length === 2);
  expect([sent[1], log.mock.calls]).toEqual([continued, []]);
});

test('a first backup or drill that is still to come is a warning, which /check passes', async () => {
  const { store, application } = await setUp();
  const at = new Date().toISOString();
  const plan = { server: 'local', settings: backupSettings.parse({ destination: '/mnt' }), approvedAt: at };
  const subject = { application: { ...application, host: { kind: 'local' } } };
  const findings = [[], [{ kind: 'backup', at }]].map((copies) => {
    saveBackups(store, application.id, {
      plan,
      seen: { observedAt: at, scheduled: true, copies, runs: [], holdings: [] },
    });
    return backupsCheck.judge({ store, subject, printed: [] }).finding;
  });
  expect(findings).toMatchObject([
    { status: 'warning', found: 'The first backup has not ended yet' },
    { status: 'warning', found: expect.stringMatching(/not restored yet$/) },
  ]);
});

test('a large disk that is nearly full hides no small one that is', () => {
  const text = '/dev/sdb 4000000000 3920000000 80000000 98% /home\n/dev/sda 8000000 7700000 300000 97% /\n';
  expect(diskCheck.judge({ printed: [{ text }] }).finding).toMatchObject({
    status: 'failed',
    found: 'The disk is 96% full, with 293 MB free',
  });
});

test('a Docker that was too slow to describe its containers has not lost them', async () => {
  const home = scratchFolder();
  const docker = '#!/bin/sh\ncase $1 in ps) echo 0123456789ab ;; inspect) kill -KILL $$ ;; esac\n';
  writeFileSync(join(home, 'docker'), docker, { mode: 0o755 });
  const hosts = { open: () => localHost(clearedEnvironment(home, { PATH: `${home}:${process.env.PATH}` })) };
  const subject = { stack: 'shop' };
  const parts = containersCheck.parts(subject);
  const { printed } = await inspectServer(hosts, { kind: 'local' }, parts, { signal: new AbortController().signal });
  const plan = { exitCode: 0, text: '/home\nfirst\n1\nweb=web\n' };
  const { finding } = containersCheck.judge({ subject, printed: [printed.get(parts[0]), plan] });
  expect(finding.found).toBe('Docker does not answer on the server');
});

test('old samples are rolled up and then forgotten, and their means stay true', async () => {
  const { store, application, wait } = await setUp();
  changeWatch(store, application.id, { checkIntervalSeconds: 1_200 });
  const round = { applicationId: application.id, of: whatIsChecked(application), findings: [], memos: {}, ways: {} };
  wait(day - (Date.now() % day));
  const rounds = Array.from({ length: 33 * 72 }, (_, step) => {
    wait(20 * minute);
    return { ...round, at: new Date().toISOString(), measures: { up: step % 3 === 1 ? 0 : 100, latency: 40 } };
  });
  keepRounds(store, rounds);
  expect(store.get('SELECT count(*) AS rows FROM samples').rows).toBeLessThan(31 * 24 + 26 * 3);
  for (const span of ['24h', '7d', '30d']) {
    const { up, latency, disk } = health({ store, commands }, application, span).history.measures;
    expect(up.mean).toBeCloseTo(200 / 3, 0);
    expect([up.steps.includes(null), latency.mean, disk.mean]).toEqual([false, 40, null]);
  }
});

test('no timer runs while there is nothing to check', async () => {
  const { store, application } = await setUp();
  changeApplication(store, application.id, { address: null, host: { kind: 'local' } });
  const folder = scratchFolder();
  const hosts = createHosts(folder, undefined, clearedEnvironment(folder));
  vi.useFakeTimers();
  cleanUp(startChecks({ store, commands, hosts }).close);
  vi.advanceTimersByTime(1_000);
  expect(vi.getTimerCount()).toBe(0);
});

test.each([
  [90, 30, 'passed'],
  [90, 13, 'warning'],
  [6, 2, 'passed'],
  [6, 1, 'warning'],
  [90, -1, 'failed'],
])('a certificate of %i days with %i left is %s', (life, left, status) => {
  const certificate = { from: (left - life) * day, to: left * day, distrust: null };
  expect(certificateCheck.judge({ now: 0, visit: { certificate } }).finding.status).toBe(status);
});
