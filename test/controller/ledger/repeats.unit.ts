import { expect, test } from 'vitest';
import { addDeployment, addStack } from '../../../controller/features/releases/queries.ts';
import { recordServices } from '../../../controller/features/releases/records.ts';
import { recordResult } from '../../../controller/features/releases/run/result.ts';
import { logResult } from '../../../controller/operator/events.ts';
import { addApplication } from '../../../controller/store/applications.ts';
import { openStore } from '../../../controller/store/store.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { scratchFolder } from '../../support/scratch.ts';

test('a release or record that is concluded again is logged once, and nothing is made up for a call from before the ledger', () => {
  const store = openStore(scratchFolder());
  cleanUp(store.close);
  const { id: applicationId } = addApplication(store, {
    name: 'shop',
    repositoryUrl: null,
    permissionMode: 'bypass',
    host: null,
  });
  addStack(store, applicationId, 'shop', 1);
  const release = { number: 3, commit: 'abcdef0123' };
  addDeployment(store, {
    id: 'd',
    applicationId,
    executionId: 'x',
    kind: 'deploy',
    server: '',
    release,
    replaces: null,
  });

  for (const result of ['unknown', 'unknown', 'live', 'live']) recordResult(store, applicationId, 'd', result);
  const down = [{ name: 'db', role: 'service', state: 'exited', health: null }];
  for (const services of [down, down, [], []]) recordServices(store, applicationId, { services, observedAt: '' });
  logResult(store, { applicationId, id: 'x', intent: 'Deploy', status: 'succeeded', summary: 'Done.' });

  expect(store.all('SELECT kind, summary, uses FROM events').map(Object.values)).toEqual([
    ['observe', 'The deployment of release 3 (abcdef0) has an unknown result.', '[]'],
    ['observe', 'The deployment of release 3 (abcdef0) went live.', '[]'],
    ['remember', 'Saved “Down or unhealthy: db” as failed. db: exited', '[]'],
    ['observe', 'Retired “Down or unhealthy: db”.', '[]'],
    ['observe', 'Succeeded: Deploy · Done.', '[]'],
  ]);
});
