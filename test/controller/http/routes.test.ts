import { randomUUID } from 'node:crypto';
import { request } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { ownerPrefix } from '../../../controller/contract/route.ts';
import { shared } from '../../support/clean-up.ts';
import { openRoutes, ownerRoutes } from '../../support/declared.ts';
import { passphrase, startCli, startHallvi, waitsFor } from '../../support/hallvi.ts';
import { startModelServer } from '../../support/model-server.ts';
import { filesHolding, scratchFolder, until } from '../../support/scratch.ts';

const hallvi = shared(() => startHallvi());
const refused = (status, cause) => ({ status, body: { error: expect.stringMatching(cause) } });

/** fetch will not let a Host header be set. */
function get(path, headers) {
  return new Promise((resolve, reject) => {
    request(hallvi.url, { path, headers, agent: false }, async (response) =>
      resolve({ status: response.statusCode, text: await text(response) }),
    )
      .on('error', reject)
      .end();
  });
}

describe('the guards', () => {
  test.each(['example.test', 'example.test:4747', '127.0.0.1.example.test', 'localhost.example.test:80'])(
    'refuse the Host %s',
    async (host) => {
      for (const path of ['/', '/api/applications']) {
        expect(await get(path, { host })).toEqual({
          status: 403,
          text: expect.stringMatching(/^Hallvi answers only at/),
        });
      }
    },
  );

  test.each(['localhost:8474', '127.0.0.1:8474', '[::1]:8474'])(
    'let the Host %s in, as through an SSH forward',
    async (host) => {
      expect((await get('/api/applications', { host, origin: `http://${host}` })).status).toBe(200);
    },
  );

  test.each(['https://example.test', 'http://127.0.0.1:1', 'null'])(
    'refuse a request from the page %s',
    async (origin) => {
      const app = await hallvi.addApplication();
      const requestKey = randomUUID();
      const answer = await hallvi.http(
        'POST',
        `/api${app.chat}/messages`,
        { message: '/run true', requestKey },
        { origin },
      );
      expect(answer).toMatchObject(refused(400, /other web pages/));
      expect(await hallvi.http('GET', `/api${app.chat}/requests/${requestKey}`)).toMatchObject({
        status: 404,
        body: { missing: 'request' },
      });
    },
  );

  test('let nothing be cached or framed, and serve no file but the screens', async () => {
    const { headers } = await hallvi.http('GET', '/api/applications');
    expect(headers.get('cache-control')).toBe('no-store');
    expect(headers.get('content-security-policy')).toContain("frame-ancestors 'none'");
    const page = (await get('/')).text;
    for (const path of ['/applications/any', '/assets/../../hallvi.cjs', '/assets/..%2f..%2fhallvi.cjs'])
      expect((await get(path)).text).toBe(page);
  });
});

describe('the owner', () => {
  test('is the only one that any owner route answers', async () => {
    for (const { method, path } of ownerRoutes) {
      const url = ownerPrefix + path.replace(/:\w+/g, randomUUID());
      for (const headers of [{}, { authorization: 'Bearer guess' }, { cookie: `token=${hallvi.token()}` }]) {
        expect([method, path, (await hallvi.http(method, url, undefined, headers)).status]).toEqual([
          method,
          path,
          401,
        ]);
      }
    }
  });

  test('is not needed for reading, sending a request or signing in, and is for everything else', () => {
    expect(openRoutes.filter(({ method }) => method !== 'GET').map(({ path }) => path)).toEqual([
      '/api/applications/:applicationId/chats/:chatId/messages',
      '/api/owner/sessions',
    ]);
  });

  test('hears each change, and Pi’s reply as it is written, on the event stream', async () => {
    const more = Promise.withResolvers();
    await hallvi.connectModel(await startModelServer({ text: ['So far ', more.promise, 'so good.'] }));
    const stream = await fetch(`${hallvi.url}/api/owner/events`, {
      headers: { authorization: `Bearer ${hallvi.token()}` },
    });
    const app = await hallvi.addApplication();
    const sent = await app.send('Hello');

    let heard = '';
    for await (const chunk of stream.body.pipeThrough(new TextDecoderStream())) {
      heard += chunk;
      if (heard.includes('"text":"So far"}')) break;
    }
    const place = { applicationId: app.id, chatId: app.mainChatId };
    expect(heard.match(/(?<=^data: ).*/gm).map((line) => JSON.parse(line))).toEqual(
      expect.arrayContaining([
        { topic: 'application', applicationId: app.id },
        { topic: 'conversation', ...place },
        { topic: 'draft', ...place, text: 'So far' },
      ]),
    );
    more.resolve();
    expect((await sent.until('completed')).answer).toBe('So far so good.');
  });

  test('of a new folder is whoever uses the printed link, once, and a restart makes nobody the owner', async () => {
    const stateDir = join(scratchFolder(), 'state');
    async function serve() {
      const started = startCli(['serve', '--port', '0', '--state-dir', stateDir]);
      const url = await until(() => /running at (\S+)\n/.exec(started.output.stdout)?.[1]);
      const signIn = async (body) => {
        const response = await fetch(`${url}/api/owner/sessions`, { method: 'POST', body: JSON.stringify(body) });
        return { status: response.status, body: await response.json() };
      };
      return { ...started, url, signIn, link: /#setup=(\S+)/.exec(started.output.stdout)?.[1] };
    }

    const first = await serve();
    expect(await first.signIn({ passphrase })).toMatchObject(refused(401, /Open the link/));
    expect(await first.signIn({ link: 'guess', passphrase })).toMatchObject(refused(401, /link/));
    expect(await first.signIn({ link: first.link, passphrase: 'short' })).toMatchObject(refused(400, /at least 8/));
    const { token } = (await first.signIn({ link: first.link, passphrase })).body;
    expect(await first.signIn({ link: first.link, passphrase: 'another passphrase' })).toMatchObject(
      refused(401, /has been used/),
    );
    expect([token, first.link, passphrase].flatMap((secret) => filesHolding(stateDir, secret))).toEqual([]);
    await first.kill('SIGTERM');

    const second = await serve();
    expect(second.link).toBeUndefined();
    expect(
      (await fetch(`${second.url}/api/owner/overview`, { headers: { authorization: `Bearer ${token}` } })).status,
    ).toBe(401);
    expect((await second.signIn({ passphrase })).status).toBe(200);

    const guesses = await Promise.all(
      Array.from({ length: 12 }, (_, at) => second.signIn({ passphrase: `guess number ${at}` })),
    );
    expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(5).fill(401), ...Array(7).fill(429)]);
  });
});

describe('bad input', () => {
  test('to a send is refused with its cause, and the work under way is untouched', async () => {
    const app = await hallvi.addApplication();
    const running = await app.send(`/run ${waitsFor('bad-input')}`);
    const post = (body) => hallvi.http('POST', `/api${app.chat}/messages`, body);

    expect(await post('{"message": "hi",')).toMatchObject(refused(400, /not valid JSON/));
    expect(await post(Buffer.from('{"message":"caf\xe9"}', 'latin1'))).toMatchObject(refused(400, /UTF-8/));
    expect(await post('[]')).toMatchObject(refused(400, /must be a set of named fields/));
    expect(await post({ requestKey: randomUUID() })).toMatchObject(refused(400, /"message" is required/));
    expect(await app.post('x'.repeat(3_000_000))).toMatchObject(refused(413, /larger than 1 MB/));
    expect(await app.post('x'.repeat(5_001))).toMatchObject(
      refused(400, /^Keep this message under 5,000 characters\.$/),
    );
    expect(await app.post(' \n ')).toMatchObject(refused(400, /Write a message/));
    expect(await app.post('hi', { requestKey: 'key-1' })).toMatchObject(refused(400, /must be a UUID/));
    expect(await app.post('hi', { origin: 'owner' })).toMatchObject(refused(400, /"origin"/));
    expect(await app.post('hi', { images: [{}] })).toMatchObject(refused(400, /text only/));

    const longest = await app.send(`/run touch bad-input #${'x'.repeat(4_978)}`);
    expect([(await running.read()).status, (await longest.read()).status]).toEqual(['working', 'queued']);
    await app.stop();
  });

  test('that names nothing is a 404, also for another application’s id', async () => {
    const [app, other] = [await hallvi.addApplication(), await hallvi.addApplication({ permissionMode: 'always-ask' })];
    const { attention, requestKey } = await other.ask('/run true');
    const read = (path) => hallvi.http('GET', `/api${path}`);
    expect(await read(`/applications/${randomUUID()}/inspection`)).toMatchObject(refused(404, /no such application/));
    expect(await read(`${app.path}/chats/${other.mainChatId}/requests/${requestKey}`)).toMatchObject(
      refused(404, /no such conversation/),
    );
    expect(await read(`${app.path}/executions/${attention.executionId}`)).toMatchObject(
      refused(404, /no such execution/),
    );
    expect(await app.decide(attention.executionId, { approved: true })).toMatchObject(
      refused(404, /no such execution/),
    );
    expect(await read(`${app.chat}/requests/not-a-key`)).toMatchObject(refused(400, /UUID/));
    expect(await read('/applications/%E0%A4%A/inspection')).toMatchObject(refused(404, /no such application/));
    expect(await read('/nothing')).toMatchObject(refused(404, /no route/));
    expect(await other.decide(attention.executionId, { approved: 'yes' })).toMatchObject(refused(400, /"approved"/));
  });

  const ssh = {
    kind: 'ssh',
    address: '127.0.0.1',
    port: 1,
    user: 'deploy',
    hostKeyFingerprint: `SHA256:${'A'.repeat(43)}`,
  };

  test.each([
    [{ name: '' }, /"name"/],
    [{ name: 'two\nlines' }, /one line/],
    [{ permissionMode: 'yolo' }, /"permissionMode"/],
    [{ host: { ...ssh, address: '-oProxyCommand=id' } }, /host name, an IP address/],
    [{ host: { ...ssh, user: '-F' } }, /"host.user"/],
    [{ host: { ...ssh, port: 70_000 } }, /"host.port"/],
    [{ host: { ...ssh, hostKeyFingerprint: 'aa:bb' } }, /SHA256/],
    [{ host: { ...ssh, identityFile: '~/.ssh/missing' } }, /no key file at ~\/.ssh\/missing/],
  ])('in a new application, %j, is refused with its cause', async (fields, cause) => {
    expect(await hallvi.owner('POST', '/applications', { name: 'New', ...fields })).toMatchObject(refused(400, cause));
  });

  test('that takes an application’s name again is a conflict', async () => {
    await hallvi.addApplication({ name: 'Shop' });
    expect(await hallvi.owner('POST', '/applications', { name: ' shop ' })).toMatchObject(
      refused(409, /already exists/),
    );
  });
});
