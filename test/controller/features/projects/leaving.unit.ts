import { expect, test } from 'vitest';
import { confinementOf } from '../../../../controller/features/projects/confinement.ts';
import { joinProject, leaveProject } from '../../../../controller/features/projects/members.ts';
import { addApplication, getApplication, setFilledFrom } from '../../../../controller/store/applications.ts';
import { changeProject } from '../../../../controller/store/projects.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { scratchFolder } from '../../../support/scratch.ts';

test('a copy of production’s data has no route out after it leaves its project, until a project allows one', () => {
  const store = openStore(scratchFolder());
  cleanUp(store.close);
  const add = (name) =>
    addApplication(store, { name, repositoryUrl: 'https://git.test/shop.git', permissionMode: 'bypass', host: null });
  const [shop, { id }] = [add('Shop'), add('Staging')];
  const staging = () => getApplication(store, id);
  const isSealed = () => confinementOf(store, staging(), { isolate: true }, false).sealed;
  const projectId = joinProject(store, staging(), shop, 'staging');
  setFilledFrom(store, id, { application: 'Shop', at: '2025-03-01T14:05:00.000Z' });

  leaveProject(store, staging());
  expect(isSealed()).toBe(true);

  joinProject(store, staging(), shop, 'staging');
  changeProject(store, projectId, { previews: { routeOut: true } });
  expect(isSealed()).toBe(false);
});
