import { expect, test } from 'vitest';
import { composeConfig } from '../../../../controller/runtime/compose/stack/compose-config.ts';
import { applyUpgrades, readUpgrades, upgradeRecord } from '../../../../controller/runtime/compose/stack/upgrades.ts';

const target = '/var/lib/postgresql/data';
const named = { type: 'volume', source: 'data', target };

/** Runs deployments in turn, each with the records of the one before. Gives the image and volume of `db` in the last. */
function after(steps, mount = () => named) {
  let handedOn = '';
  let db;
  for (const [kind, number, image, oldImage] of steps) {
    const folder = `/apps/shop/releases/${number}`;
    const written = composeConfig.parse({
      services: { db: { image, volumes: [mount(folder)] } },
      volumes: { data: { name: 'shop_data' } },
    });
    const deployment = { kind, stack: 'shop', release: { number }, upgrade: oldImage && { service: 'db', oldImage } };
    const { config, upgrades } = applyUpgrades(written, readUpgrades(handedOn), deployment, folder);
    handedOn = ['volume 100% x', ...upgrades.map(upgradeRecord)].join(';');
    db = config.services.db;
  }
  return `${db.image} ${db.volumes[0].source}`;
}

const to17 = ['deploy', 2, 'pg:17', 'pg:15'];
const to18 = ['deploy', 3, 'pg:18', 'pg:17'];

test.each([
  ['the upgrade has a new volume', [to17], 'pg:17 hallvi-upgraded-2'],
  ['a later deploy keeps it', [to17, ['deploy', 3, 'pg:17.2']], 'pg:17.2 hallvi-upgraded-2'],
  [
    'a rollback keeps it, and its image',
    [to17, ['rollback', 1, 'pg:15'], ['restart', 1, 'pg:15']],
    'pg:17 hallvi-upgraded-2',
  ],
  ['a second upgrade has another', [to17, to18, ['rollback', 1, 'pg:15']], 'pg:18 hallvi-upgraded-3'],
  ['a commit with the old image asks for the old files', [to17, ['deploy', 3, 'pg:15']], 'pg:15 data'],
  ['or for those between two upgrades', [to17, to18, ['deploy', 4, 'pg:17']], 'pg:17 hallvi-upgraded-2'],
])('%s', (_name, steps, expected) => expect(after(steps)).toBe(expected));

test('a folder of the repository is known again in later releases, whatever its name', () => {
  const folder = (release) => ({ type: 'bind', source: `${release}/my data;1`, target });
  expect(after([to17, ['deploy', 3, 'pg:17']], folder)).toBe('pg:17 hallvi-upgraded-2');
});

test('a database in an unnamed volume is refused', () => {
  expect(() => after([to17], () => ({ type: 'volume', target }))).toThrow('has no named volume or folder');
});
