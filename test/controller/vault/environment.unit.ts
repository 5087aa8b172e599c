import { expect, test } from 'vitest';
import { addApplication } from '../../../controller/store/applications.ts';
import { openStore } from '../../../controller/store/store.ts';
import { saveVariable } from '../../../controller/store/variables.ts';
import { applicationEnvironment, releaseValues } from '../../../controller/vault/environment.ts';
import { shared } from '../../support/clean-up.ts';
import { scratchFolder } from '../../support/scratch.ts';
import { scratchVault } from '../../support/vault.ts';

const shop = shared(async () => {
  const folder = scratchFolder();
  const store = openStore(folder);
  const vault = scratchVault(store);
  const add = (name) => addApplication(store, { name, repositoryUrl: null, permissionMode: 'bypass', host: null });
  const application = add('Shop');
  for (const name of ['KEY', 'SALT']) vault.put(application.id, name, `the ${name}`);
  saveVariable(store, application.id, 'DOMAIN', 'shop.test');
  saveVariable(store, add('Blog').id, 'THEME', 'dark');
  return { store, vault, application };
});

test('a release gets the variables and the secrets of its own application', () => {
  expect(applicationEnvironment(shop)).toEqual({
    values: { DOMAIN: 'shop.test', KEY: 'the KEY', SALT: 'the SALT' },
    variables: ['DOMAIN'],
    secrets: ['KEY', 'SALT'],
  });
});

test('a recipe’s list limits only the secrets, and may name one that has become a variable', () => {
  for (const secrets of [['KEY'], ['KEY', 'DOMAIN']])
    expect(applicationEnvironment(shop, { secrets })).toEqual({
      values: { DOMAIN: 'shop.test', KEY: 'the KEY' },
      variables: ['DOMAIN'],
      secrets: ['KEY'],
    });
  expect(() => applicationEnvironment(shop, { secrets: ['OTHER'] })).toThrow('no secret named OTHER');
});

test('a plan runs with the names that were approved, or not at all', () => {
  expect(releaseValues(shop, { secrets: ['KEY'] })).toEqual({ KEY: 'the KEY' });
  expect(() => releaseValues(shop, { secrets: [], variables: ['GONE'] })).toThrow('GONE was removed');
});
