import { Agent } from 'node:https';
import { expect } from 'vitest';
import { pressAndConfirm } from '../../../renderer/confirm.ts';
import { checkScreen, startBrowser } from '../../../support/browser.ts';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { call, startModelServer } from '../../../support/model-server.ts';
import { describeWith } from '../../../support/needs.ts';
import { approvalOf, connect } from '../../../support/providers/accounts.ts';
import { startCloudflare } from '../../../support/providers/cloudflare.ts';
import { startDnsServer } from '../../../support/providers/dns-server.ts';
import { startHetzner } from '../../../support/providers/hetzner.ts';
import { startPebble } from '../../../support/providers/pebble.ts';
import { startRentableServer } from '../../../support/providers/rented-server.ts';
import { publicVisitor } from '../../../support/public-visits.ts';
import { addShop } from '../../../support/releases.ts';
import { story } from '../../../support/story.ts';

// Each test goes on from where the one before it left the server.
describeWith(['docker', 'pebble', 'browser'], 'from a token to a domain with HTTPS', () => {
  const world = shared(async () => {
    const server = await startRentableServer({ images: ['local/node:1'] });
    const [hetzner, cloudflare, hallvi] = [
      await startHetzner({ boot: server.boot }),
      await startCloudflare(),
      await startHallvi(),
    ];
    cloudflare.addZone('xn--gtz-sna.test');
    const byHand = [];
    const { resolver } = await startDnsServer(() => [...cloudflare.records(), ...byHand]);
    const settings = { ...(await startPebble(server)), resolvers: [resolver] };
    await ok(hallvi.owner('PUT', '/domains/settings', settings));
    const shop = await addShop({ hallvi, server }, {}, { name: 'Shop', host: undefined, permissionMode: 'pi-decides' });
    const blog = await addShop({ hallvi, server }, { version: 'blog' }, { name: 'Blog', host: undefined });
    return { server, hetzner, cloudflare, hallvi, byHand, settings, shop, blog };
  });
  const domain = 'shop.xn--gtz-sna.test';

  const visit = (name) => publicVisitor(world).visit(name);
  const answersDuring = (...args) => publicVisitor(world).answersDuring(...args);

  const chapter = story();

  chapter(
    'Pi rents, deploys, sets DNS, publishes and checks, and the owner approves what costs or exposes',
    async () => {
      const { hallvi, hetzner, cloudflare, server, shop } = world;
      await connect(hallvi, 'hetzner', hetzner);
      await connect(hallvi, 'cloudflare', cloudflare);
      const model = await startModelServer(
        call('rent_server', { serverType: 'cx23', location: 'fsn1' }),
        call('deploy', {}),
        call('set_dns_record', { name: 'https://Shop.Götz.test/' }),
        call('publish', { domains: ['Shop.Götz.test.'] }),
        call('public_check', {}),
        'It is live.',
      );
      await hallvi.connectModel(model);
      const request = await shop.send('Put the shop on shop.götz.test');

      expect((await approvalOf(hallvi, shop, request)).reason).toContain('4.60 USD');
      await request.approve();
      for (const calls of [2, 3]) await request.until(({ evidence }) => evidence.length >= calls);
      expect((await approvalOf(hallvi, shop, request)).intent).toBe(`Publish it at https://${domain}`);
      await expect(visit(domain)).rejects.toThrow();
      await request.approve();

      const { evidence } = await request.until('completed');
      expect(evidence.map(({ status, summary }) => (status === 'succeeded' ? status : summary))).toEqual(
        Array(5).fill('succeeded'),
      );
      expect(evidence.at(-1).output.split('\n')).toEqual([
        `DNS of ${domain} (passed): A ${server.address}.`,
        expect.stringContaining(`Certificate of ${domain} (passed): For ${domain}, from Pebble`),
        `HTTPS of ${domain} (passed): HTTP 200 from /.`,
        `HTTP redirect of ${domain} (passed): HTTP 308 to https://${domain}/.`,
        'Open ports (passed): 80 (hallvi-edge), 443 (hallvi-edge).',
      ]);
      expect(await visit(domain)).toBe('v1');
      // That visit is in the traffic, and none of Hallvi's own.
      const bots = async () => (await ok(hallvi.http('GET', `/api${shop.path}/traffic/history`))).bots;
      await expect.poll(bots).toEqual([{ key: 'Unnamed', count: 1, visitors: 0 }]);
      expect(await shop.item()).toMatchObject({ address: `https://${domain}`, condition: { tone: 'live' } });
      const sent = JSON.stringify(model.requests);
      expect([sent.includes(hetzner.token), sent.includes(cloudflare.token)]).toEqual([false, false]);
      await shop.change({ permissionMode: 'bypass' });
    },
    180_000,
  );

  chapter('a release of a published application drops no request', async () => {
    const agent = new Agent({ keepAlive: true });
    const deploy = async () =>
      expect((await world.shop.must('/deploy', { version: 'v2' })).answer).toContain(`address is https://${domain}.`);
    expect(await answersDuring(domain, deploy, { agent })).toEqual({ answers: ['v1', 'v2'], failures: [] });
    agent.destroy();
  });

  chapter(
    'another application is published, fails to be, and is made private while the first keeps serving',
    async () => {
      const { hallvi, server, byHand, blog } = world;
      const { host } = (await ok(hallvi.owner('GET', '/overview'))).applications[0];
      await blog.change({ host });
      expect((await blog.ask('/publish blog.test')).failure).toMatch(/Deploy the application first/);
      await blog.must('/deploy');
      expect((await blog.ask('/publish blog.test')).failure).toMatch(/blog.test has no DNS record yet/);
      expect((await blog.ask(`/publish ${domain}`)).failure).toMatch(/is the domain of Shop/);

      byHand.push(...['blog.test', 'www.blog.test', 'refused.test'].map((name) => `${name} A ${server.address}`));
      const proxy = () => server.run(`docker inspect -f '{{.State.StartedAt}}' hallvi-proxy`);
      const started = await proxy();
      const { answers, failures } = await answersDuring(domain, async () => {
        expect((await blog.ask('/publish refused.test')).failure).toMatch(
          /Certificate of refused.test \(failed\): Caddy could not obtain one: .*rejectedIdentifier/,
        );
        await blog.must('/publish blog.test, www.blog.test');
        expect([await visit('blog.test'), await visit('www.blog.test')]).toEqual(['blog', 'blog']);
        await blog.must('/unpublish');
      });
      expect([answers, failures, await proxy()]).toEqual([['v2'], [], started]);
      await expect(visit('blog.test')).rejects.toThrow();
      expect(await blog.visit()).toBe('blog');
    },
    180_000,
  );

  chapter('a change that Caddy rejects is not made', async () => {
    const { blog, shop } = world;
    expect((await shop.ask('/snippet heder X-Shop yes')).failure).toMatch(
      /as they were. Caddy does not accept it: .*heder/s,
    );
    expect([await visit(domain), await blog.visit()]).toEqual(['v2', 'blog']);
  });

  chapter('the public check names the step that is wrong', async () => {
    const { hallvi, server, byHand, settings, cloudflare, shop } = world;
    const failure = async () => (await shop.ask('/check-public')).failure;

    byHand.push(`${domain} AAAA 2001:db8::1`);
    expect(await failure()).toMatch(/DNS of \S+ \(failed\): AAAA 2001:db8::1 is not this server. Remove that record/);
    expect((await shop.item()).condition).toMatchObject({ tone: 'bad', text: `Public check: DNS of ${domain} failed` });
    byHand.pop();
    const records = cloudflare.zones[0].records.splice(0);
    expect(await failure()).toContain(`It has no address. Point it at ${server.address}`);
    cloudflare.zones[0].records.push(...records);

    await ok(hallvi.owner('PUT', '/domains/settings', { ...settings, rootCertificates: '' }));
    expect(await failure()).toMatch(/Certificate of \S+ \(failed\): Browsers will not trust it/);
    await ok(hallvi.owner('PUT', '/domains/settings', settings));

    await server.run(`docker stop $(docker ps -q --filter label=com.docker.compose.service=web --filter name=shop)`);
    expect(await failure()).toMatch(/HTTPS of \S+ \(failed\): HTTP 502/);
    await shop.must('/restart');
  });

  chapter(
    'a port that the internet can reach is pointed out, and the Access screen says who reaches each',
    async () => {
      const { hallvi, server, shop } = world;
      await server.run(
        `docker run -d --name database -p 25432:1 -p 26379:2 -p 127.0.0.1:29000:3 local/node:1 sleep 600`,
      );
      await server.expose(25_432);
      expect((await shop.must('/check-public')).answer).toMatch(
        /Open ports \(warning\): .* not need 25432 \(database\), which anyone/,
      );

      const page = await (await startBrowser()).openAsOwner(hallvi, `${shop.path}/access`);
      const row = (name) => page.getByRole('listitem').filter({ hasText: name }).first().innerText();
      expect(await row(`https://${domain}`)).toContain('Anyone on the internet');
      expect(await row('http://127.0.0.1')).toContain('Only this computer');
      expect(await row('25432/tcp')).toMatch(/database\s+Anyone: it answered/);
      expect(await row('26379/tcp')).toContain('Blocked from outside');
      expect(await row('29000/tcp')).toContain('Only the server itself');
      await page.setViewportSize({ width: 1_120, height: 1_150 });
      await checkScreen(page, 'access');

      await page.getByLabel('Another domain').fill('my_shop.test');
      await page.getByRole('button', { name: 'Publish' }).click();
      await page.getByText('has an underscore').waitFor();
      await pressAndConfirm(page, 'Make private');
      await page.getByText('It is private, at http://127.0.0.1').first().waitFor();
      expect(page.problems).toEqual([]);
    },
  );

  chapter('the last to go private closes 80 and 443, and a program that then holds one is left alone', async () => {
    const { server, shop, blog } = world;
    expect(await server.run('docker ps --format {{.Ports}} --filter name=hallvi-')).toMatch(/^\s*$/);
    expect([await shop.visit(), await blog.visit()]).toEqual(['v2', 'blog']);

    await server.run('docker run -d --name old-site -p 80:1 local/node:1 sleep 600');
    const proxyId = await server.run('docker ps -q --filter name=hallvi-proxy');
    const { status, evidence } = await shop.ask(`/publish ${domain}`);
    expect([status, evidence[0].output]).toEqual([
      'failed',
      expect.stringContaining('Another program on the server is using port 80 or 443'),
    ]);
    expect(await server.run('docker ps -q --filter name=hallvi-proxy')).toBe(proxyId);
    expect(await shop.visit()).toBe('v2');
  });
});
