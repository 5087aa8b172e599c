/** A project's variables. Each environment has them from its next release, unless it sets its own value. */

import { Refusal } from '../../contract/refusal.ts';
import type { SecretsStored } from '../../contract/secrets.ts';
import type { Store } from '../../store/store.ts';
import {
  deleteProjectVariable,
  deleteVariable,
  findVariable,
  listProjectVariables,
  listVariables,
  saveProjectVariable,
} from '../../store/variables.ts';
import type { Stores } from '../../vault/stores.ts';
import { logRevision } from '../variables/store-values.ts';
import { environmentsOf } from './members.ts';

/** An environment that had set the same value itself follows the project from now on. */
export function shareVariable(stores: Stores, projectId: string, name: string, value: string): SecretsStored {
  const { store, vault } = stores;
  const held = vault.heldIn(value);
  if (held)
    throw new Refusal(
      400,
      `That value holds the secret ${held}, which every environment would get. Set it in one of them instead.`,
    );
  revise(stores, projectId, name, `The owner set the project’s variable ${name}.`, () => {
    saveProjectVariable(store, projectId, name, value);
    for (const { id } of environmentsOf(store, projectId))
      if (findVariable(store, id, name) === value) deleteVariable(store, id, name);
  });
  const overriding = environmentsOf(store, projectId).filter(({ id }) => !follows(store, id, name));
  return overriding.length > 0
    ? { warnings: overriding.map(({ environment }) => `${environment} keeps its own value of ${name}.`) }
    : {};
}

export function unshareVariable(stores: Stores, projectId: string, name: string): void {
  const { store } = stores;
  if (!listProjectVariables(store, projectId).some((each) => each.name === name))
    throw new Refusal(404, `The project has no variable named ${name}.`);
  revise(stores, projectId, name, `The owner removed the project’s variable ${name}.`, () =>
    deleteProjectVariable(store, projectId, name),
  );
}

const follows = (store: Store, applicationId: string, name: string) =>
  listVariables(store, applicationId).some((each) => each.name === name && each.shared);

function revise({ store, vault }: Stores, projectId: string, name: string, summary: string, change: () => void): void {
  const environments = environmentsOf(store, projectId);
  const before = environments.map(({ id }) => findVariable(store, id, name));
  store.write(() => {
    change();
    for (const [index, { id }] of environments.entries()) {
      if (findVariable(store, id, name) !== before[index]) logRevision(store, id, summary);
      store.announce({ topic: 'application', applicationId: id });
    }
  });
  vault.showVariables();
}
