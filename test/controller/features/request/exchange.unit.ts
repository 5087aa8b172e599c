import { createServer } from 'node:http';
import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { limits } from '../../../../controller/contract/limits.ts';
import { bytesRead, shownAnswer } from '../../../../controller/features/request/answer.ts';
import { exchange } from '../../../../controller/features/request/exchange.ts';
import { isRead, requestInput } from '../../../../controller/features/request/input.ts';
import { outgoingRequest } from '../../../../controller/features/request/outgoing.ts';
import { createRedactor } from '../../../../controller/vault/redactor.ts';
import { listen } from '../../../support/scratch.ts';

const secret = 'plum-Orchard-91-quiet-harbour';
const { hold, redact } = createRedactor();
hold('MAIL_LOGIN', secret);

async function send(handler, input = {}, signal = new AbortController().signal) {
  const port = await listen(createServer(handler));
  const request = outgoingRequest(requestInput.parse({ method: 'GET', path: '/', ...input }), {
    url: 'http://127.0.0.1:20001',
  });
  return shownAnswer(await exchange(connect(port, '127.0.0.1'), request, { mostBytes: bytesRead, signal }), redact);
}
const echo = async (request, response) =>
  response.end(
    JSON.stringify({ method: request.method, url: request.url, headers: request.headers, body: await text(request) }),
  );
const received = async (input) => JSON.parse((await send(echo, input)).body);

test('it sends the method, headers and body that it is given', async () =>
  expect(
    await received({ method: 'put', headers: ['X-Marker:  a: b', 'user-agent: mine'], body: '{"é":1}' }),
  ).toMatchObject({
    method: 'PUT',
    headers: { host: '127.0.0.1:20001', 'x-marker': 'a: b', 'user-agent': 'mine', 'content-type': 'application/json' },
    body: '{"é":1}',
  }));

test.each([
  ['//other.test/a', '//other.test/a'],
  ['/a b/é?q=%20&r=1#part', '/a%20b/%C3%A9?q=%20&r=1'],
  ['/a HTTP/1.1\r\nX-More: 1', '/a%20HTTP/1.1%0D%0AX-More:%201'],
])('the path %j stays a path', async (path, url) => expect(await received({ path })).toMatchObject({ url }));

test('a redirect is a result, and is not followed', async () => {
  let visits = 0;
  const answer = await send((_, response) => response.writeHead(302, { location: `/again/${++visits}` }).end());
  expect([answer, visits]).toMatchObject([{ status: 302, headers: { location: '/again/1' }, body: '' }, 1]);
});

test('secrets, credentials and cookies are hidden', async () => {
  const headers = {
    'set-cookie': ['id=abc; HttpOnly', 'old=; Max-Age=0'],
    'x-api-key': 'k3y-0f-m1ne',
    'x-login': secret,
  };
  expect(await send((_, response) => response.writeHead(200, headers).end(`as ${secret}`))).toMatchObject({
    headers: {
      'set-cookie': 'id=[redacted]; HttpOnly, old=; Max-Age=0',
      'x-api-key': '[redacted]',
      'x-login': '[redacted MAIL_LOGIN]',
    },
    body: 'as [redacted MAIL_LOGIN]',
  });
});

test('a body with no end is cut, and shows no part of a secret at the cut', async () => {
  const start = '. '.repeat(limits.responseCharacters / 2 - 5);
  const answer = await send((_, response) => {
    const more = () => response.write('more '.repeat(10_000), (error) => error || more());
    response.write(start + secret, more);
  });
  expect(answer).toMatchObject({ body: `${start}[redacted `, bodyTruncated: true });
});

test('a stream gives what had come when the time was up, and one that breaks off says so too', async () => {
  const streaming = send((_, response) => response.write('data: 1\n\n'), {}, AbortSignal.timeout(1_000));
  const broken = send((_, response) => response.write('half', () => response.destroy()));
  expect(await streaming).toMatchObject({ status: 200, body: 'data: 1\n\n', bodyTruncated: true });
  expect(await broken).toMatchObject({ status: 200, body: 'half', bodyTruncated: true });
});

test('a body that is not text is left out, and HEAD has an empty one', async () => {
  const zipped = (_, response) => response.end(gzipSync(secret));
  expect((await send(zipped)).body).toBeNull();
  expect(await send(zipped, { method: 'HEAD' })).toEqual({ status: 200, headers: expect.any(Object), body: '' });
});

test('it rejects when no answer comes', async () => {
  await expect(send((request) => request.socket.destroy())).rejects.toThrow('socket hang up');
  await expect(send(() => {}, {}, AbortSignal.timeout(50))).rejects.toThrow('aborted');
});

test.each([
  [{ method: 'get', path: '/orders?method=card', headers: ['Accept: */*'] }, true],
  [{ method: 'HEAD', path: '/?_method=GET', body: '' }, true],
  [{ method: 'POST', path: '/?_method=GET' }, false],
  [{ method: 'GET', path: '/posts/1?force=1&%5Fmethod=delete' }, false],
  [{ method: 'GET', path: '/', headers: ['X-HTTP-Method-Override: DELETE'] }, false],
  [{ method: 'GET', path: '/', headers: [' x-http-method:put'] }, false],
  [{ method: 'GET', path: '/graphql', body: 'mutation { empty }' }, false],
  [{ path: 5, headers: 'a' }, false],
])('whether %j only reads: %s', (given, reads) => expect(isRead(given)).toBe(reads));
