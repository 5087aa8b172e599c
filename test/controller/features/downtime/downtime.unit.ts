/** What a deliberate stop means for the checks and for other commands, on a real store and with no Docker. */
import { expect, test } from 'vitest';
import { conditionOf } from '../../../../controller/features/checks/condition.ts';
import { keepRounds } from '../../../../controller/features/checks/keep.ts';
import { observe } from '../../../../controller/features/checks/observe.ts';
import { endedIncidents, openIncidents } from '../../../../controller/features/checks/queries/incidents.ts';
import { judgeRound } from '../../../../controller/features/checks/round.ts';
import { subjectOf } from '../../../../controller/features/checks/subject.ts';
import { refuseWhileStopped, rememberDowntimes } from '../../../../controller/features/downtime/stopped.ts';
import { commands } from '../../../../controller/features/index.ts';
import { moveApplication } from '../../../../controller/features/servers/move.ts';
import { findSlashCommand, readArgument } from '../../../../controller/operator/slash.ts';
import { parseDowntimes } from '../../../../controller/runtime/compose/downtime.ts';
import { addApplication, changeApplication, getApplication } from '../../../../controller/store/applications.ts';
import { beginDowntime, endDowntime, listDowntimes } from '../../../../controller/store/downtimes.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { scratchFolder } from '../../../support/scratch.ts';
import { scratchVault } from '../../../support/vault.ts';
import { startSite } from '../../../support/watching.ts';

const since = '2025-03-01T14:05:00.000Z';

async function setUp() {
  const [site, folder] = [await startSite(), scratchFolder()];
  const store = openStore(folder);
  cleanUp(store.close);
  const { id } = addApplication(store, { name: 'Shop', repositoryUrl: null, permissionMode: 'bypass', host: null });
  changeApplication(store, id, { address: site.url });
  const application = getApplication(store, id);
  const services = { store, commands, vault: scratchVault(store) };
  async function check(times, meanwhile) {
    for (let round = 0; round < times; round++) {
      const observing = observe(services, subjectOf(services, application), undefined, new AbortController().signal);
      meanwhile?.();
      keepRounds(store, [judgeRound(services, await observing)]);
    }
  }
  const kinds = () => listDowntimes(store, id).map(({ kind }) => kind);
  return { site, store, id, check, kinds, condition: () => conditionOf(store, application) };
}

test('a stop is neither green nor red, closes an outage, and alarms come back when it ends', async () => {
  const { site, store, id, check, condition } = await setUp();
  site.status = 503;
  await check(3);
  expect(condition().tone).toBe('bad');

  beginDowntime(store, id, { kind: 'down', since });
  const stopped = {
    tone: 'muted',
    text: expect.stringMatching(/^Stopped since [12] Mar 2025, \d\d:\d5 \S+$/),
    nextStep: 'Send /up to start it.',
  };
  expect(condition()).toEqual(stopped);
  await check(4);
  expect([condition(), openIncidents(store, id)]).toEqual([stopped, []]);
  expect(endedIncidents(store, id, 5).map(({ ending }) => ending)).toEqual(['unwatched']);

  endDowntime(store, id, 'down');
  await check(3);
  expect(openIncidents(store, id)).toHaveLength(1);
});

test('a failure during maintenance is said, and is no incident', async () => {
  const { site, store, id, check, condition } = await setUp();
  beginDowntime(store, id, { kind: 'maintenance', since });
  await check(1);
  expect(condition().tone).toBe('muted');
  site.status = 500;
  await check(4);
  expect(condition()).toMatchObject({ tone: 'warn', text: expect.stringMatching(/^In maintenance .* HTTP 500$/) });
  expect(openIncidents(store, id)).toEqual([]);
});

test('a round that a stop overtakes confirms no outage', async () => {
  const { site, store, id, check } = await setUp();
  site.status = 503;
  await check(2);
  await check(1, () => beginDowntime(store, id, { kind: 'down' }));
  expect(openIncidents(store, id)).toEqual([]);
});

test('the server’s word counts, except that its silence ends no teardown', async () => {
  const { store, id, kinds } = await setUp();
  const hear = (printed) => rememberDowntimes(store, id, parseDowntimes(printed));
  hear('down 2025-03-01T14:05:00Z\nmaintenance \n');
  hear('down 2999-01-01T00:00:00Z\nmaintenance \n');
  expect([kinds(), listDowntimes(store, id)[0].since]).toEqual([['down', 'maintenance'], since]);
  expect(() => refuseWhileStopped(store, id, 'A backup needs')).toThrow(/A backup needs the application running/);
  hear('maintenance 2025-03-01T14:05:00Z\n');
  refuseWhileStopped(store, id, 'A backup needs');
  hear('teardown 2025-03-01T14:05:00Z\ndown 2025-03-01T14:05:00Z\n');
  hear('');
  expect(kinds()).toEqual(['teardown']);
});

test('a stop does not follow the application to another server', async () => {
  const { store, id, kinds } = await setUp();
  moveApplication(store, id, { kind: 'local' });
  beginDowntime(store, id, { kind: 'down' });
  moveApplication(store, id, { kind: 'local' });
  expect(kinds()).toEqual(['down']);
  moveApplication(store, id, { kind: 'ssh', address: '127.0.0.1', port: 1, user: 'a', hostKeyFingerprint: 'b' });
  expect(kinds()).toEqual([]);
});

test.each([
  ['/maintenance ON Back at  noon', { state: 'on', message: 'Back at  noon' }],
  ['/maintenance off', { state: 'off' }],
  ['/maintenance', undefined],
  ['/maintenance off please', undefined],
  ['/teardown', {}],
  ['/teardown --delete-data', { deleteData: true }],
  ['/teardown --delete-data=no', undefined],
  ['/down web', undefined],
])('%s is read as %j', (text, input) => {
  const { command, argument } = findSlashCommand(commands, text);
  expect(readArgument(command, argument).input).toEqual(input);
});
