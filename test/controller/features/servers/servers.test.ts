import { expect, test } from 'vitest';
import { addApplication } from '../../../../controller/store/applications.ts';
import { saveCost } from '../../../../controller/store/costs.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { connect } from '../../../support/providers/accounts.ts';
import { startHetzner } from '../../../support/providers/hetzner.ts';
import { freePort } from '../../../support/scratch.ts';

/** Nothing listens there. */
const hostAt = async (key = 'A') => ({
  kind: 'ssh',
  address: '127.0.0.1',
  port: await freePort(),
  user: 'root',
  hostKeyFingerprint: `SHA256:${key.repeat(43)}`,
});
const refusal = async (asking) => (await asking).body.error;

test('a server is stored once, is named, takes its applications to a new address, and outlives them', async () => {
  const hallvi = await startHallvi();
  const host = await hostAt();
  const [shop, blog] = [
    await hallvi.addApplication({ name: 'Shop', host }),
    await hallvi.addApplication({ name: 'Blog', host }),
  ];
  const list = async () => (await ok(hallvi.owner('GET', '/servers'))).servers;
  const { id } = await ok(hallvi.owner('POST', '/servers', { name: 'one', host, privateAddress: '10.0.0.2' }));
  expect(await list()).toMatchObject([
    { id, name: 'one', privateAddress: '10.0.0.2', applications: [{ name: 'Shop' }, { name: 'Blog' }] },
  ]);

  const other = await hostAt('B');
  expect(await refusal(hallvi.owner('POST', '/servers', { name: 'ONE', host: other }))).toMatch(/already exists/);
  expect(await refusal(hallvi.owner('PATCH', `/servers/${id}`, { host: other }))).toMatch(/another server/);
  expect(await refusal(hallvi.owner('DELETE', `/servers/${id}`))).toMatch(/server of Shop and Blog/);
  const moved = await hostAt();
  await ok(hallvi.owner('PATCH', `/servers/${id}`, { host: moved }));
  expect((await ok(hallvi.owner('GET', '/overview'))).applications).toMatchObject([{ host: moved }, { host: moved }]);

  for (const { path } of [shop, blog]) await ok(hallvi.owner('DELETE', path));
  expect(await list()).toMatchObject([{ id, name: 'one', applications: [] }]);
  await ok(hallvi.owner('DELETE', `/servers/${id}`));
  expect(await list()).toEqual([]);
});

test('a rented server is listed as billed until it is deleted, which takes its address and no application', async () => {
  const [hallvi, hetzner] = [await startHallvi(), await startHetzner()];
  const serverId = String(hetzner.addServer({ name: 'shop' }).id);
  await connect(hallvi, 'hetzner', hetzner);
  await hallvi.process.kill('SIGTERM');
  const store = openStore(hallvi.stateDir);
  const host = { ...(await hostAt()), provider: 'hetzner', serverId };
  const shop = addApplication(store, { name: 'Shop', repositoryUrl: null, permissionMode: 'bypass', host });
  for (const resource of [`servers/${serverId}`, 'volumes/7'])
    saveCost(store, shop.id, { resource, description: resource, price: null });
  store.close();
  await hallvi.start();

  const list = () => ok(hallvi.owner('GET', '/servers'));
  const destroy = (address) => hallvi.owner('POST', `/servers/${shop.serverId}/destroy`, { address });
  expect(await refusal(destroy('127.0.0.1'))).toMatch(/server of Shop/);
  await ok(hallvi.owner('DELETE', `/applications/${shop.id}`));
  expect(await list()).toMatchObject({
    servers: [{ applications: [], costs: [{ resource: `servers/${serverId}` }] }],
    leftCosts: [{ resource: 'volumes/7' }],
  });
  expect(await refusal(destroy('127.0.0.2'))).toMatch(/Type the server’s address/);
  hetzner.servers[0].public_net.ipv4.ip = '127.0.0.3';
  expect(await refusal(destroy('127.0.0.1'))).toMatch(/Nothing was deleted/);
  expect(hetzner.seen(/^DELETE/)).toEqual([]);

  hetzner.servers[0].public_net.ipv4.ip = '127.0.0.1';
  await ok(destroy('127.0.0.1'));
  expect(hetzner.servers).toEqual([]);
  expect(await list()).toMatchObject({ servers: [], leftCosts: [{ resource: 'volumes/7' }] });
});
