import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { approvalOf, connect } from '../support/providers/accounts.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { startHetzner } from '../support/providers/hetzner.ts';
import { startPebble } from '../support/providers/pebble.ts';
import { spareLoopbackAddress, startRentableServer } from '../support/providers/rented-server.ts';
import { publicVisitor } from '../support/public-visits.ts';
import { addRepository, addShop, dockerfile } from '../support/releases.ts';
import { story } from '../support/story.ts';

/** Each port answers with its name and the path. It echoes on an upgraded connection, and /headers shows what it was sent. */
const code = `process.on('SIGTERM', () => process.exit());
for (const [name, port] of [['web', 3000], ['api', 4000]])
  require('node:http').createServer((request, response) => request.resume().on('end', () =>
    response.end(request.url === '/headers' ? JSON.stringify(request.headers) : name + ' ' + request.url)))
  .on('upgrade', (_request, socket) => {
    socket.write('HTTP/1.1 101 Switching Protocols\\r\\nConnection: Upgrade\\r\\nUpgrade: websocket\\r\\n\\r\\n');
    socket.on('error', () => {}).pipe(socket);
  }).listen(port);`;

describeWith(['docker', 'pebble', 'browser'], 'routing', () => {
  const world = shared(async () => {
    const server = await startRentableServer({ images: ['local/node:1'] });
    const [hetzner, hallvi] = [await startHetzner({ boot: server.boot }), await startHallvi()];
    const names = ['shop.test', 'www.shop.test', 'api.shop.test', 'blog.test', 'old.test'];
    const records = [...names.map((name) => `${name} A ${server.address}`), `away.test A ${spareLoopbackAddress()}`];
    const { resolver } = await startDnsServer(() => records);
    const settings = { ...(await startPebble(server)), resolvers: [resolver] };
    await ok(hallvi.owner('PUT', '/domains/settings', settings));
    await connect(hallvi, 'hetzner', hetzner);
    const files = { Dockerfile: dockerfile, 'server.cjs': code };
    const shop = await addRepository({ hallvi, server }, files, { name: 'Shop', host: undefined });
    await shop.must('/rent cx23 fsn1');
    await shop.saveRecipe({ port: 3000, endpoints: [{ service: 'web', port: 4000 }] });
    await shop.must('/deploy');
    const { host } = (await ok(hallvi.owner('GET', '/overview'))).applications[0];
    const blog = await addShop({ hallvi, server }, { version: 'blog' }, { name: 'Blog', host });
    return { server, hetzner, hallvi, settings, shop, blog, host, ...publicVisitor({ server, settings }) };
  });
  const servers = () => ok(world.hallvi.owner('GET', '/servers'));
  const inProxyFolder = (script) => world.server.run(`cd /root/.hallvi/proxy; ${script}`, { asRoot: true });
  async function risksOf(application, message) {
    await application.change({ permissionMode: 'always-ask' });
    const request = await application.send(message);
    const { risks } = await approvalOf(world.hallvi, application, request);
    await request.decline();
    await application.change({ permissionMode: 'bypass' });
    return risks.map(({ text }) => text).join('\n');
  }
  const chapter = story();

  chapter('domains, paths and redirects are added and removed one at a time', async () => {
    const { shop, visit, fetchPage } = world;
    await shop.must('/domain add shop.test');
    await shop.must('/domain add https://Shop.test/api/ web:4000 --strip');
    await shop.must('/domain add api.shop.test/v1 web:4000');
    const { evidence } = await shop.must('/domain add www.shop.test --redirect shop.test');
    expect(evidence[0].output).toContain('HTTPS of shop.test/api (passed)');
    expect(evidence[0].output).toContain('HTTPS of www.shop.test (passed): HTTP 308 to https://shop.test/.');

    const urls = ['shop.test/apiary', 'shop.test/api/a?b=1', 'shop.test/api', 'api.shop.test/v1/a'];
    expect(await Promise.all(urls.map(visit))).toEqual(['web /apiary', 'api /a?b=1', 'api /', 'api /v1/a']);
    expect((await fetchPage('api.shop.test/other')).status).toBe(404);
    expect((await fetchPage('www.shop.test/a?b=1')).headers.location).toBe('https://shop.test/a?b=1');
    const forged = { 'x-forwarded-for': '6.6.6.6', 'cf-connecting-ip': '6.6.6.6', 'x-forwarded-proto': 'ftp' };
    expect(JSON.parse((await fetchPage('shop.test/headers', { headers: forged })).body)).toMatchObject({
      host: 'shop.test',
      'x-forwarded-for': '192.0.2.10',
      'x-forwarded-proto': 'https',
      'x-forwarded-host': 'shop.test',
    });

    await shop.must('/domain add api.shop.test/docs --redirect shop.test/guide.html');
    const locations = ['/docs', '/docs?a=1', '/docs/more'].map(
      async (path) => (await fetchPage(`api.shop.test${path}`)).headers.location,
    );
    expect(await Promise.all(locations)).toEqual(
      ['', '?a=1', '/more'].map((rest) => `https://shop.test/guide.html${rest}`),
    );
    expect((await shop.must('/domain')).answer).toContain(
      'api.shop.test/docs redirects to https://shop.test/guide.html.',
    );
    await shop.must('/domain remove api.shop.test/docs');

    const failure = async (message) => (await shop.ask(message)).failure;
    expect(await failure('/domain add shop.test --redirect www.shop.test')).toMatch(/which redirects too/);
    expect(await failure('/domain add shop.test/x apii')).toMatch(/no endpoint "apii". It has: web:3000, web:4000/);
    expect(await failure('/domain remove shop.test/ap')).toMatch(/no domain shop.test\/ap. It has: shop.test, /);
    await shop.must('/domain remove api.shop.test/v1');
    await expect(visit('api.shop.test/v1')).rejects.toThrow();
    expect([await visit('shop.test/api'), (await shop.item()).address]).toEqual(['api /', 'https://shop.test']);
  });

  chapter('a visitor who comes through Cloudflare’s proxy is known by their own address', async () => {
    // One of Cloudflare's addresses, in the server's own namespace only.
    await world.server.run('ip address add 104.16.0.1/32 dev lo', { asRoot: true });
    const options = {
      host: '192.0.2.10',
      localAddress: '104.16.0.1',
      servername: 'shop.test',
      path: '/headers',
      headers: { host: 'shop.test', 'cf-connecting-ip': '198.51.100.7' },
      ca: world.settings.rootCertificates,
    };
    const script = `require('node:https').get(${JSON.stringify(options)}, (answer) => answer.pipe(process.stdout))`;
    const seen = JSON.parse(await text(world.server.spawnBeside([process.execPath, '-e', script]).stdout));
    expect(seen['x-forwarded-for']).toBe('198.51.100.7');
  });

  chapter(
    'the approval says when DNS points elsewhere, and when a release drops an endpoint that has a domain',
    async () => {
      const { shop, server } = world;
      expect(await risksOf(shop, '/domain add away.test')).toMatch(
        new RegExp(`The DNS of away.test points elsewhere: A \\S+ is not this server.*Point it at ${server.address}`),
      );
      await shop.saveRecipe({ port: 3000 });
      expect(await risksOf(shop, '/deploy')).toContain(
        'shop.test/api leads to web:4000, which this release does not have',
      );
      const condition = async () => (await shop.must('/status')).answer.split('\n')[0];
      expect((await shop.must('/deploy')).answer).toContain('shop.test/api leads to web:4000, which this release');
      expect(await condition()).toContain('Endpoint of shop.test/api failed');
      await shop.must('/rollback');
      expect(await condition()).toContain('Checks passed');
      await shop.saveRecipe({ port: 3000, endpoints: [{ service: 'web', port: 4000 }] });
    },
  );

  chapter('nothing done to another application costs a request or a WebSocket', async () => {
    const { shop, blog, answersDuring, upgrade, visit, fetchPage } = world;
    const socket = await upgrade('shop.test');
    const link = (await ok(world.hallvi.owner('GET', `${shop.path}/access`))).privateLink;
    const privately = new Set();
    let done = false;
    const visitingPrivately = (async () => {
      while (!done)
        privately.add(await fetch(link, { headers: { connection: 'close' } }).then((it) => it.text(), String));
    })();
    const work = async () => {
      await blog.must('/deploy');
      await blog.must('/publish blog.test');
      for (let round = 0; round < 5; round++) await blog.must(`/snippet header X-Round ${round}`);
      expect([await visit('blog.test'), (await fetchPage('blog.test')).headers['x-round']]).toEqual(['blog', '4']);
      await blog.must('/unpublish');
    };
    const outcome = await answersDuring('shop.test', work, {}, { body: 'an order' }).finally(() => {
      done = true;
    });
    await visitingPrivately;
    expect(outcome).toEqual({ answers: ['web /'], failures: [] });
    expect([...privately]).toEqual(['web /']);
    socket.write('still here');
    expect(String(await Promise.race([once(socket, 'data'), once(socket, 'close')]))).toBe('still here');
  });

  chapter('a password and a snippet hold through a release and a restart of the containers', async () => {
    const { hallvi, server, shop, fetchPage, visit } = world;
    const password = `it's $ecret {x} "ü"`;
    await ok(hallvi.owner('PUT', `${shop.path}/secrets/DOOR`, { value: password }));
    await shop.must(
      '/snippet @inside remote_ip 192.0.2.10\nheader @inside X-Inside yes\nrespond /robots.txt "Disallow: /"',
    );
    expect((await shop.must('/password ann DOOR')).evidence[0].output).toContain('it asks for the password');
    expect((await shop.ask('/snippet }\nhttp://blog.test {')).failure).toMatch(/braces of the snippet do not match/);
    expect((await shop.ask('/snippet tls internal')).failure).toMatch(/Caddy does not accept it/);
    await shop.must('/deploy', { version: '2' });
    await shop.must('/check');
    await server.run('docker stop -t 0 hallvi-edge');
    expect((await shop.ask('/check')).failure).toContain('The address does not answer');
    await server.run('docker restart -t 0 hallvi-proxy hallvi-edge');
    await expect.poll(() => visit('shop.test').catch(String), { timeout: 60_000 }).toBe('');

    const status = async (url, auth) => (await fetchPage(url, { auth })).status;
    expect([await status('shop.test/api'), await status('shop.test', 'ann:wrong')]).toEqual([401, 401]);
    expect(await status('www.shop.test')).toBe(308);
    const auth = `ann:${password}`;
    const { headers, body } = await fetchPage('shop.test/headers', { auth });
    expect([headers['x-inside'], JSON.parse(body).authorization]).toEqual(['yes', undefined]);
    expect((await fetchPage('shop.test/robots.txt', { auth })).body).toBe('Disallow: /');
    expect(await inProxyFolder('grep -rl ecret . | wc -l')).toBe('0');

    const page = await (await startBrowser()).openAsOwner(hallvi, `${shop.path}/access`);
    await page.getByLabel('Another domain').fill('shop.test/admin');
    await page.setViewportSize({ width: 1_120, height: 1_500 });
    await checkScreen(page, 'access-routes');
    await page.getByRole('button', { name: 'Change password…' }).click();
    await page.getByLabel('Password', { exact: true }).fill('typed on the screen');
    await page.getByRole('button', { name: 'Set password' }).click();
    await expect
      .poll(() => status('shop.test', 'ann:typed on the screen'), { timeout: 90_000, interval: 1_000 })
      .toBe(200);
    await server.run('docker pause $(docker ps -q --filter name=shop-)');
    expect((await shop.ask('/check')).failure).toMatch(/web:3000 does not answer/);
    await server.run('docker unpause $(docker ps -q --filter name=shop-)');
    await shop.must('/password off');
    expect(await visit('shop.test')).toBe('web /');
  });

  chapter('a change that is killed, or loses its server, hides nothing and blocks nothing', async () => {
    const { hallvi, server, blog, visit, fetchPage } = world;
    const access = () => ok(hallvi.owner('GET', `${blog.path}/access`));
    /** Runs `script` in the job's place at its first reload. */
    async function cutOff(message, script) {
      await server.run(
        `printf '%s\\n' '#!/bin/sh' 'case $* in *"caddy reload"*) /usr/bin/docker "$@"; rm /usr/local/bin/docker; ${script} ;; esac' 'exec /usr/bin/docker "$@"' >/usr/local/bin/docker; chmod +x /usr/local/bin/docker`,
        { asRoot: true },
      );
      return blog.ask(message);
    }
    const killJob = 'kill -KILL $(ps -o ppid= -p $PPID); exit';
    expect((await cutOff('/domain add blog.test', killJob)).failure).toContain('may have been made');
    expect([(await access()).domains, await visit('blog.test')]).toEqual([['blog.test'], 'blog']);

    await ok(hallvi.owner('PUT', `${blog.path}/secrets/DOOR`, { value: 'open sesame' }));
    expect((await cutOff('/password bob DOOR', killJob)).failure).toContain('may have been made');
    await blog.must('/domain add blog.test/feed');
    expect([(await access()).site.user, (await fetchPage('blog.test')).status]).toEqual(['bob', 401]);
    await blog.must('/password off');

    const loop = '@plain protocol http\nredir @plain https://{host}{uri} permanent';
    expect((await blog.ask(`/snippet ${loop}`)).failure).toContain('a redirect to itself');
    await blog.must('/snippet off');
    await blog.must('/domain add old.test --redirect blog.test');
    await blog.must('/publish old.test');
    expect(await visit('old.test')).toBe('blog');
    await blog.must('/unpublish');
  });

  chapter('the rented firewall follows publicPorts, and keeps the owner’s own rules', async () => {
    const { hetzner, shop } = world;
    const [firewall] = hetzner.firewalls;
    firewall.rules.push({
      direction: 'in',
      protocol: 'tcp',
      port: '9100',
      source_ips: ['192.0.2.1/32'],
      destination_ips: [],
    });
    const rules = () => firewall.rules.map(({ port, protocol }) => `${port}/${protocol}`).slice(4);
    const endpoints = [{ service: 'web', port: 4000 }];
    await shop.saveRecipe({ service: 'web', port: 3000, endpoints, publicPorts: [27015] });
    const game =
      '  game:\n    image: local/node:1\n    init: true\n    command: node -e "dgram.createSocket(`udp4`).bind(27015)"\n    ports: ["27015:27015/udp"]\n';
    const { answer } = await shop.must('/deploy', { 'compose.yaml': `services:\n  web:\n    build: .\n${game}` });
    expect([answer, rules()]).toEqual([expect.stringContaining('lets in 27015/udp'), ['9100/tcp', '27015/udp']]);
    await shop.must('/rollback');
    expect(rules()).toEqual(['9100/tcp']);

    // This one goes live while Stop cannot reach the server, so no call sees it end.
    const slowStep = `RUN ["node", "-e", "console.log(6 * 7000); setTimeout(() => {}, 8000)"]\n`;
    shop.repository.commit({ Dockerfile: dockerfile + slowStep });
    const request = await shop.send('/deploy');
    await request.printed('42000');
    await world.server.whileOffline(async () => {
      await shop.stop();
      await request.finished();
      const exitCode = () => world.server.run('cat /root/.hallvi/jobs/*/exit 2>&1 || true', { asRoot: true });
      await expect.poll(exitCode, { timeout: 120_000 }).toBe('0');
    });
    await expect.poll(rules, { timeout: 120_000 }).toEqual(['9100/tcp', '27015/udp']);
    await shop.change({ host: { kind: 'local' } });
    const [left] = (await servers()).leftSites;
    expect(left).toMatchObject({ domains: ['shop.test', 'www.shop.test'], ports: [27015] });
    await ok(world.hallvi.owner('DELETE', `/servers/${left.server.id}/sites/${left.stack}`));
    expect([rules(), await world.server.run('docker ps -q --filter publish=27015/udp')]).toEqual([['9100/tcp'], '']);
    await shop.change({ host: world.host });
    await shop.must('/restart');
    await shop.change({ host: { kind: 'local' } });
    await ok(world.hallvi.owner('DELETE', '/connections/hetzner'));
    const page = await (await startBrowser()).openAsOwner(world.hallvi, '/settings/servers');
    await page.getByRole('button', { name: 'Take down…' }).click();
    await page.getByRole('button', { name: 'Take it down' }).click();
    await page.getByText(/firewall may still let in 27015.*Hetzner is not connected/).waitFor({ timeout: 90_000 });
    await checkScreen(page, 'servers-firewall-left');
    expect([rules(), (await servers()).leftSites]).toEqual([['9100/tcp', '27015/udp'], []]);
    await connect(world.hallvi, 'hetzner', hetzner);
    await shop.change({ host: world.host });
    await shop.must('/rollback');
    await shop.must('/publish shop.test www.shop.test');
    expect((await world.fetchPage('shop.test/robots.txt')).body).toBe('Disallow: /');
  });

  chapter('a removed application’s site stays listed, gives way to a new one, and can be taken down', async () => {
    const { hallvi, server, host, shop, blog, visit } = world;
    await ok(hallvi.owner('DELETE', shop.path));
    expect((await servers()).leftSites).toMatchObject([{ domains: ['shop.test', 'www.shop.test'] }]);
    expect(await risksOf(blog, '/publish shop.test')).toContain('left shop.test and www.shop.test on this server');
    await blog.must('/publish shop.test');
    expect([await visit('shop.test'), (await servers()).leftSites]).toEqual(['blog', []]);

    await blog.change({ host: { kind: 'local' } });
    expect(await blog.item()).toMatchObject({ address: null, condition: { tone: 'muted' } });
    await blog.change({ host });
    expect((await blog.item()).address).toBe('https://shop.test');
    await blog.change({ host: { kind: 'local' } });
    const page = await (await startBrowser()).openAsOwner(hallvi, `${blog.path}/access`);
    await page.getByText(`Left on root@${host.address}`).waitFor();
    await page.getByRole('link', { name: 'Home' }).click();
    await page.getByText(/Still public: shop.test. Still billed: server shop-/).waitFor();
    await checkScreen(page, 'home-left-behind');
    await page.getByRole('link', { name: 'See servers' }).click();
    await page.getByText('Still billed').waitFor();
    await checkScreen(page, 'servers');
    await page.getByRole('button', { name: 'Take down…' }).click();
    await page.getByRole('button', { name: 'Take it down' }).click();
    await page.getByRole('heading', { name: 'Still public' }).waitFor({ state: 'detached', timeout: 90_000 });
    await expect(visit('shop.test')).rejects.toThrow();
    expect(await server.run('docker ps -aq --filter name=hallvi-edge')).toBe('');
    expect(page.problems).toEqual([]);
  });

  chapter(
    'sites from before there was an edge are carried over, and those of unknown applications are listed',
    async () => {
      const { hallvi, server, host, blog, settings, visit } = world;
      await blog.change({ host });
      await blog.must('/deploy');
      const stack = await inProxyFolder('basename shop-*.loaded .loaded');
      const tls = `  tls {\n    ca ${settings.acmeDirectory}\n    ca_root /etc/caddy/${stack}.roots\n  }\n`;
      await inProxyFolder(
        `cp _roots ${stack}.roots; printf %s 'old.test, api.shop.test {\n${tls}  import ${stack}\n}' >${stack}.tls.site
      printf %s '-p 80:80 -p 443:443 ' >_public.ports`,
      );
      await blog.must('/restart');
      await expect.poll(() => visit('old.test').catch(String), { timeout: 60_000 }).toBe('web /');
      await ok(hallvi.owner('GET', `${blog.path}/access/ports`));
      expect((await servers()).leftSites).toMatchObject([{ stack, domains: ['old.test', 'api.shop.test'] }]);

      expect(await risksOf(blog, '/publish blog.test')).toContain('The proxy restarts once');
      await blog.must('/publish blog.test');
      expect([await visit('blog.test'), await visit('old.test')]).toEqual(['blog', 'web /']);
      expect(JSON.parse(await visit('api.shop.test/headers'))['x-forwarded-proto']).toBe('https');
      expect(await server.run('docker port hallvi-proxy')).toBe('');
    },
  );
});
