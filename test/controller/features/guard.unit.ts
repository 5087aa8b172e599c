import { expect, test } from 'vitest';
import { takeVerdict } from '../../../controller/features/guard/verdict.ts';
import { addDeployment, findDeployment, saveGuard } from '../../../controller/features/releases/queries.ts';
import { addApplication, getApplication } from '../../../controller/store/applications.ts';
import { addExecution } from '../../../controller/store/executions.ts';
import { beginOperation } from '../../../controller/store/operations.ts';
import { openStore } from '../../../controller/store/store.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scratchVault } from '../../support/vault.ts';

test.each([
  [19, true],
  [20, undefined],
])('a guard that passed on %i requests says whether they were too few', (requests, tooFewRequests) => {
  const folder = scratchFolder();
  const store = openStore(folder);
  cleanUp(store.close);
  const added = addApplication(store, { name: 'Shop', repositoryUrl: null, permissionMode: 'bypass', host: null });
  const application = getApplication(store, added.id);
  const applicationId = application.id;
  const operation = beginOperation(store, { applicationId, chatId: application.mainChatId }, 'key', []);
  const call = { toolCallId: null, tool: 'deploy', intent: 'Deploy', target: null, mode: 'bypass', input: '{}' };
  const { id: executionId } = addExecution(store, operation, { ...call, gated: true, waitReason: null, sealed: null });
  const release = { number: 2, commit: 'a'.repeat(40), recipe: {} };
  addDeployment(store, {
    id: 'second',
    applicationId,
    executionId,
    kind: 'deploy',
    server: 'local',
    release,
    replaces: 1,
  });
  saveGuard(store, applicationId, 'second', { guard: { seconds: 300 } });

  const event = { deployment: 'second', at: Date.now() / 1_000, verdict: 'passed', evidence: { requests, failed: 0 } };
  takeVerdict({ store, vault: scratchVault(store) }, application, event);
  const { verdict } = findDeployment(store, applicationId, 'second').guard;
  expect([verdict.status, verdict.tooFewRequests]).toEqual(['passed', tooFewRequests]);
});
