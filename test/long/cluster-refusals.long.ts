import { expect, test } from 'vitest';
import { linkServers, startPrivateNetwork } from '../support/cluster.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { addShop, startVisitors } from '../support/releases.ts';

describeWith(['docker'], 'A server that cannot join', () => {
  test('gets the cause and the fix, nothing changes, and the oldest engine joins once all is put right', async () => {
    const [hallvi, first, second] = await Promise.all([
      startHallvi(),
      startDockerServer({ images: ['local/node:1'] }),
      startDockerServer({ engine: '20.10', images: [] }),
    ]);
    const network = await linkServers(hallvi, { first });
    const { id } = await ok(hallvi.owner('POST', '/servers', { name: 'second', host: second.host }));
    const app = await addShop({ hallvi, server: first });
    await app.must('/deploy');
    const visitors = await startVisitors((await app.item()).address);
    const asRoot = (script) => second.run(script, { asRoot: true });
    const stateOf = (server) =>
      server.run('docker info -f {{.Swarm.LocalNodeState}}; docker ps -a --format {{.Names}}; iptables -S INPUT', {
        asRoot: true,
      });
    async function refused(message, cause) {
      const before = await Promise.all([first, second].map(stateOf));
      expect((await app.ask(message)).failure).toContain(cause);
      expect(await Promise.all([first, second].map(stateOf))).toEqual(before);
    }

    await refused('/cluster add secnod', 'No stored server is called "secnod". Hallvi knows first, second.');
    await refused('/cluster add first', 'own server');
    await refused('/cluster remove second', 'is not in this application’s cluster');
    const elsewhere = await startPrivateNetwork();
    await elsewhere.plugIn(second, '203.0.113.8');
    await refused('/cluster add second', 'second has no private address, only 203.0.113.8');
    await asRoot('ip address add 192.168.77.2/24 dev eth0');
    await refused('/cluster add second', 'cannot reach');
    await asRoot('ip address del 192.168.77.2/24 dev eth0');
    await network.plugIn(second, '192.168.77.2');
    await second.run('docker swarm init --advertise-addr 192.168.77.2');
    await refused('/cluster add second', 'second is in another swarm');
    await second.run('docker swarm leave --force');
    await asRoot('iptables -I INPUT -p udp --dport 4789 -j DROP');
    await refused('/cluster add second', 'Let UDP 4789');
    await asRoot('iptables -D INPUT -p udp --dport 4789 -j DROP');

    await app.must('/cluster add second');
    await app.must('/scale web=2');
    expect((await app.must('/cluster')).result.servers.map(({ replicas }) => replicas)).toEqual([['web'], ['web']]);
    expect((await hallvi.owner('DELETE', `/servers/${id}`)).body.error).toContain('/cluster remove');
    expect(await visitors.stop()).toEqual({ failures: [], versions: ['v1'] });

    // Swarm still calls it ready.
    const states = async () => (await app.must('/cluster')).result.servers.map(({ state }) => state);
    await asRoot('iptables -I INPUT -p udp --dport 4789 -j DROP');
    expect(await states()).toEqual(['ready', 'cut-off']);
    expect(JSON.stringify(await app.ask('/check'))).toContain('Containers on second cannot be reached');
    await asRoot('iptables -D INPUT -p udp --dport 4789 -j DROP');
    expect(await states()).toEqual(['ready', 'ready']);
    expect(JSON.stringify(await app.ask('/check'))).toContain('All 2 servers are ready');

    await first.run('docker swarm leave --force');
    expect((await app.ask('/restart')).failure).toContain('This server has left its swarm');
    await app.must('/scale web=1');
    expect(await app.visit()).toBe('v1');
  });
});
