/** What needs the owner, from a real store to the line that Home and the tray show. */
import { afterEach, expect, test, vi } from 'vitest';
import { needsOf, summarizeNeeds } from '../../../../controller/contract/needs.ts';
import { raiseFailedDeployment } from '../../../../controller/features/auto-deploy/notice.ts';
import { conditionOf } from '../../../../controller/features/checks/condition.ts';
import { keepRounds } from '../../../../controller/features/checks/keep.ts';
import { whatIsChecked } from '../../../../controller/features/checks/subject.ts';
import { troublesOf } from '../../../../controller/features/checks/troubles.ts';
import { addApplication, changeApplication, getApplication } from '../../../../controller/store/applications.ts';
import { beginDowntime } from '../../../../controller/store/downtimes.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { countNeeds, trayStateOf } from '../../../../electron/tray-state.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { scratchFolder } from '../../../support/scratch.ts';

afterEach(() => vi.useRealTimers());

function setUp() {
  const store = openStore(scratchFolder());
  cleanUp(store.close);
  const { id } = addApplication(store, { name: 'Shop', repositoryUrl: null, permissionMode: 'bypass', host: null });
  changeApplication(store, id, { address: 'https://shop.test' });
  const application = getApplication(store, id);
  const alertProblems = [];
  const none = { approvals: [], cards: [], interruptedChatIds: [], handoffs: [], incidents: [], conversations: [] };
  const overview = () => ({
    alertProblems,
    applications: [
      { ...application, ...none, condition: conditionOf(store, application), troubles: troublesOf(store, application) },
    ],
  });
  function check(statuses, times = 1) {
    const findings = Object.entries(statuses).map(([check, status]) => ({
      check,
      status,
      found: `${check} ${status}`,
    }));
    for (let left = times; left > 0; left--)
      keepRounds(store, [
        { applicationId: id, of: whatIsChecked(application), at: new Date().toISOString(), findings, measures: {} },
      ]);
  }
  const needs = () => needsOf(overview()).map(({ tone, title, place }) => [tone, title, place.split('/').at(-1)]);
  return { store, id, alertProblems, overview, check, needs, summary: () => summarizeNeeds(overview()) };
}

test('each failure is listed once, the gravest first, and the tray has the same count', () => {
  const { store, id, alertProblems, overview, check, needs } = setUp();
  check({ address: 'failed', containers: 'failed', backups: 'failed' }, 3);
  check({ address: 'failed', containers: 'failed', backups: 'failed', disk: 'failed', cpu: 'warning' });
  alertProblems.push({ applicationId: null, text: 'It answered HTTP 404.' });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 1_000 });
  raiseFailedDeployment(store, id, 'Release 4 failed', '', undefined);
  expect(needs()).toEqual([
    ['bad', 'containers failed', 'overview'],
    ['bad', 'backups failed', 'backups'],
    ['warning', 'Alerts are not getting through', 'webhook'],
    ['warning', 'disk failed', 'overview'],
    ['warning', 'Release 4 failed', 'deployments'],
  ]);
  const tray = trayStateOf({ overview, redact: (text) => text });
  expect([countNeeds(tray), tray.headline]).toEqual([5, '5 things need you']);
});

test('all is well only with a check that passed lately', () => {
  const { check, summary } = setUp();
  const unknown = { tone: 'unknown', text: 'No failure is known, but Hallvi cannot tell how 1 application is' };
  expect(summary().tone).toBe('unknown');
  check({ address: 'unknown' });
  expect(summary()).toEqual(unknown);
  check({ address: 'passed', disk: 'warning' });
  expect(summary()).toEqual({ tone: 'warning', text: 'No failure is known, but 1 application has a warning' });
  check({ address: 'passed' });
  expect(summary()).toEqual({ tone: 'good', text: 'Nothing needs you' });
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 3_600_000 });
  expect(summary()).toEqual(unknown);
});

test('a stop on purpose is no outage', () => {
  const { store, id, check, needs } = setUp();
  check({ address: 'failed' }, 3);
  beginDowntime(store, id, { kind: 'down', since: new Date().toISOString(), note: null });
  expect(needs()).toEqual([]);
});

test('an outage is listed above a backup that has failed for longer', () => {
  const { check, needs } = setUp();
  check({ address: 'passed', backups: 'failed' }, 3);
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 1_000 });
  check({ address: 'failed', backups: 'failed' }, 3);
  expect(needs().map(([, title]) => title)).toEqual(['address failed', 'backups failed']);
});
