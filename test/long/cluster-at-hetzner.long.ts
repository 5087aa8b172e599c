import { expect } from 'vitest';
import { shared } from '../support/clean-up.ts';
import { startPrivateNetwork } from '../support/cluster.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { approvalOf, connect, spendingOf } from '../support/providers/accounts.ts';
import { hetznerError, startHetzner } from '../support/providers/hetzner.ts';
import { farLocation, serverTypes } from '../support/providers/hetzner-catalog.ts';
import { innerAddress, startRentableServer } from '../support/providers/rented-server.ts';
import { until } from '../support/scratch.ts';
import { story } from '../support/story.ts';

describeWith(['docker'], 'a cluster at Hetzner', () => {
  const world = shared(async () => {
    const [hallvi, lan, first, second] = await Promise.all([
      startHallvi(),
      startPrivateNetwork(),
      startRentableServer({ images: [] }),
      startRentableServer({ images: [] }),
    ]);
    const hetzner = await startHetzner({
      boot: (...order) => (hetzner.servers.length === 1 ? first : second).boot(...order),
      // As over DHCP, the address comes some time after Hetzner has reported it.
      plugIn({ public_net }, address) {
        setTimeout(() => lan.plugIn(public_net.ipv4.ip === first.address ? first : second, address), 4_000);
      },
    });
    await connect(hallvi, 'hetzner', hetzner);
    const [app, other] = await Promise.all(
      ['shop', 'other'].map((name) => hallvi.addApplication({ name, host: undefined })),
    );
    for (const each of [app, other]) expect((await each.ask('/rent cx23 fsn1')).status).toBe('completed');
    return { hallvi, hetzner, app, other, first, second };
  });
  const play = story(400_000);
  // A controller that a test has restarted ends with that test, so each starts its own.
  const chapter = (title, body) => play(title, () => world.hallvi.restart().then(body));

  const storedServers = async () => (await ok(world.hallvi.owner('GET', '/servers'))).servers;
  const swarmAddressOf = (server) => server.run('docker info -f {{.Swarm.NodeAddr}}');
  async function must(message) {
    const outcome = await world.app.ask(message);
    expect(outcome.status, outcome.failure).toBe('completed');
    return outcome;
  }
  /** Gives the failure of a request that must change nothing at Hetzner. */
  async function refused(message, app = world.app) {
    const changes = () => world.hetzner.seen(/^(?!GET)/).length;
    const before = changes();
    const { failure } = await app.ask(message);
    expect(changes()).toBe(before);
    return failure;
  }
  async function whileChanged(server, fields, body) {
    const before = { ...server };
    Object.assign(server, fields);
    await body();
    Object.assign(server, before);
  }

  chapter('what could not join is refused before anything is ordered or created', async () => {
    const { hallvi, hetzner, first, second } = world;
    await whileChanged(hetzner.servers[1], { location: farLocation }, async () =>
      expect(await refused(`/cluster add ${second.address}`)).toMatch(/in ash \(us-east\).*--rent TYPE fsn1/),
    );
    expect(await refused('/cluster add --rent cx23 ash')).toContain('Choose a server in eu-central');
    expect(await refused('/cluster add cx99 --rent')).toContain('no cx99 to rent in fsn1');
    const arm = serverTypes.find(({ architecture }) => architecture === 'arm');
    await whileChanged(hetzner.servers[0], { server_type: arm }, async () =>
      expect(await refused('/cluster add --rent cx23')).toContain('Choose an arm type'),
    );
    const elsewhere = await hallvi.addApplication({ host: second.host });
    expect(await refused('/cluster add --rent cx23', elsewhere)).toContain('was not rented from Hetzner');

    await first.run(`docker swarm init --advertise-addr ${innerAddress}`);
    expect(await refused('/cluster add --rent cx23')).toContain('is in another swarm');
    await first.run('docker swarm leave --force');
  });

  chapter('a network of the owner’s that both are on is used as it is', async () => {
    const { hallvi, hetzner, app, second } = world;
    const { id } = hetzner.addNetwork({ name: 'office', ip_range: '10.5.0.0/16', subnets: [] });
    for (const [at, { private_net }] of hetzner.servers.entries())
      private_net.push({ network: id, ip: `10.5.0.${at + 2}` });
    await app.change({ permissionMode: 'pi-decides' });
    const request = await app.send(`/cluster add ${second.address}`);
    const { steps, details } = await approvalOf(hallvi, app, request);
    expect(details[0].value).toContain('office, 10.5.0.0/16');
    expect(steps.join()).not.toContain('Create');
    await request.decline();
    await request.finished();
    for (const list of [hetzner.networks, ...hetzner.servers.map(({ private_net }) => private_net)]) list.pop();
  });

  chapter('two rented servers get one network, through a crash, a failure and a lost reply', async () => {
    const { hallvi, hetzner, app, first, second } = world;
    await app.change({ permissionMode: 'pi-decides' });
    const request = await app.send(`/cluster add ${second.address}`);
    expect((await approvalOf(hallvi, app, request)).steps[0]).toContain('Create the private network');
    expect(hetzner.networks).toEqual([]);

    hetzner.spoil(/POST \/networks/, 'hang');
    hetzner.spoil(/attach_to_network/, hetznerError(423, 'locked'));
    await request.approve();
    await until(() => hetzner.networks.length > 0, 'a network', 100_000);
    await hallvi.restart();
    await app.continue();
    expect((await request.until('failed')).failure).toMatch(/locked.*the next try uses it/);

    await app.change({ permissionMode: 'bypass' });
    hetzner.networks[0].name = 'renamed';
    hetzner.spoil(/attach_to_network/, 'reply lost');
    await must(`/cluster add ${second.address}`);
    expect(hetzner.seen(/POST \/networks/)).toHaveLength(1);
    expect(hetzner.networks[0].subnets).toMatchObject([{ type: 'cloud', network_zone: 'eu-central' }]);
    expect(await Promise.all([first, second].map(swarmAddressOf))).toEqual(
      hetzner.servers.map(({ private_net }) => private_net[0].ip),
    );
  });

  chapter('a server that leaves is said to be billed still', async () => {
    const { hallvi, hetzner, other, second } = world;
    expect(JSON.stringify(await must(`/cluster remove ${second.address}`))).toContain(
      'still rented from Hetzner, and billed. Delete it on the Servers screen.',
    );
    // Its machine stands for the next one that is rented.
    await other.change({ host: { kind: 'local' } });
    hetzner.servers.pop();
    await second.run('ip address flush dev eth1', { asRoot: true });
    const { id } = (await storedServers()).find(({ host }) => host.address === second.address);
    await ok(hallvi.owner('DELETE', `/servers/${id}`));
  });

  chapter('a rental that is cut off is finished by the same request, on the same server', async () => {
    const { hallvi, hetzner, app, first, second } = world;
    const orders = hetzner.seen(/POST \/servers$/).length;
    hetzner.spoil(/POST \/servers$/, hetznerError(412, 'resource_unavailable'));
    expect((await app.ask('/cluster add --rent cx33')).failure).toContain('Nothing was rented.');

    await app.change({ permissionMode: 'pi-decides' });
    const request = await app.send('/cluster add --rent CX33 hel1');
    expect((await approvalOf(hallvi, app, request)).intent).toContain('for 8.60 USD a month');
    hetzner.spoil(/POST \/servers$/, 'hang');
    await request.approve();
    await until(() => hetzner.servers[1]?.public_net.ipv4.ip === second.address, 'the order', 100_000);
    await hallvi.restart();
    await app.continue();
    expect((await request.until('failed')).failure).toContain('may be rented and billed, but is not ready');

    await app.change({ permissionMode: 'bypass', name: 'renamed' });
    hetzner.spoil(/attach_to_network/, hetznerError(423, 'locked'));
    expect((await app.ask('/cluster add --rent cx33 hel1')).failure).toContain('is rented and billed, but not ready');
    const finished = await must('/cluster add --rent cx33 hel1');
    expect(finished.evidence[0].intent).toContain('rented already');

    const rented = hetzner.servers[1];
    expect(hetzner.seen(/POST \/servers$/)).toHaveLength(orders + 2);
    expect(hetzner.networks).toHaveLength(1);
    expect(await swarmAddressOf(second)).toBe(rented.private_net[0].ip);
    expect((await app.inspect()).application.host.address).toBe(first.address);
    expect((await storedServers()).find(({ name }) => name === rented.name)).toMatchObject({
      clusterOf: expect.any(String),
      applications: [],
      costs: [{ resource: `servers/${rented.id}`, price: { amount: 8.6 } }],
    });
    expect((await spendingOf(hallvi, app)).costs).toHaveLength(2);
    expect(hetzner.firewalls.at(-1).applied_to).toEqual([{ type: 'server', server: { id: rented.id } }]);
    for (const { rules } of hetzner.firewalls)
      expect(rules.map(({ protocol, port }) => port ?? protocol)).toEqual(['22', '80', '443', 'icmp']);
  });

  chapter('once it has joined, the request rents a further server, also when it comes as typed input', async () => {
    const { hallvi, hetzner, app } = world;
    await app.change({ permissionMode: 'pi-decides' });
    const request = await app.send(undefined, { command: 'rent_for_cluster', input: { serverType: 'cx23' } });
    const { intent, steps } = await approvalOf(hallvi, app, request);
    expect(intent).toContain('Rent a cx23 server from Hetzner, for 4.60 USD a month');
    expect(steps.join('\n')).not.toMatch(new RegExp(`${hetzner.servers[1].name}|Create the private network`));
    await request.decline();
    await request.finished();
  });

  chapter('a cluster that has lost its quorum rents nothing', async () => {
    const { first, second } = world;
    await first.run(`docker node promote ${await second.run('docker info -f {{.Swarm.NodeID}}')}`);
    await until(async () => (await first.run('docker node ls')).includes('Reachable'), 'a second manager', 60_000);
    await second.destroy();
    const answers = () => first.run('timeout 10 docker node ls').then(Boolean, () => false);
    await until(async () => !(await answers()), 'the quorum to be lost', 100_000);
    expect(await refused('/cluster add --rent cx23')).toContain('lost its quorum');
  });
});
