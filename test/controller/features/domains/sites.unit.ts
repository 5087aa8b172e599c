import { describe, expect, test } from 'vitest';
import { domainFor, domainPathInput, sitePasswordInput, snippetInput } from '../../../../controller/contract/sites.ts';
import { judgeDns } from '../../../../controller/features/domains/dns-check.ts';
import { judgeAnswer } from '../../../../controller/features/domains/domain-check.ts';

test.each([
  ['example.com', { name: 'example.com' }],
  [' HTTPS://Götz.example./API/v1/ ', { name: 'xn--gtz-sna.example', path: '/API/v1' }],
  ['<example.com/.well-known/*>', { name: 'example.com', path: '/.well-known' }],
])('%s is a domain and a path', (typed, read) => {
  expect(domainPathInput.parse(typed)).toEqual(read);
});

test.each([
  'a.test/x y',
  'a.test/{x}',
  'a.test/../b',
  'a.test/a//b',
  'a.test/?q',
  'a.test/x\n}',
  'a.test:81/x',
  '/api',
])('%j is refused', (typed) => {
  expect(domainPathInput.safeParse(typed).success).toBe(false);
});

test('the longest path that matches whole segments answers', () => {
  const domains = [{ name: 'a.test' }, { name: 'a.test', path: '/api' }, { name: 'a.test', path: '/api/v2' }];
  const answering = (path) => domains.indexOf(domainFor(domains, { name: 'a.test', path }));
  expect(['', '/apiary', '/API', '/api/v1', '/api/v2/x'].map(answering)).toEqual([0, 0, 1, 1, 2]);
});

test.each([
  ['header {\r\n  X-Host {host}\r\n}', true],
  ['respond "}" 200 # }', true],
  ['respond <<HTML\n  a { b }\n }\n  HTML 200', true],
  ['}\nhttp://other.test {', false],
  ['header {\n', false],
])('the braces of %j match: %s', (snippet, matches) => {
  expect(snippetInput.safeParse(snippet).success).toBe(matches);
});

test.each(['short', ' padded password', 'two\nlines of it', 'ü'.repeat(37)])('%j cannot be a password', (password) => {
  expect(sitePasswordInput.safeParse(password).success).toBe(false);
});

describe('behind Cloudflare’s proxy', () => {
  const server = { addresses: ['203.0.113.7'], outside: '203.0.113.7', sshFailed: false };
  const dns = (...values) => judgeDns({ records: values.map((value) => ({ type: 'A', value })) }, server, {});
  const visit = { domain: 'a.test', route: { name: 'a.test' }, stack: 'shop-1', throughCloudflare: true };
  const judge = (answer) => judgeAnswer(visit, '/', { status: 200, location: '', stack: '', ...answer }, 500);

  test('DNS passes only if every address is Cloudflare’s', () => {
    expect(dns('104.21.3.4', '2606:4700:3030::1')).toMatchObject({ status: 'passed', throughCloudflare: true });
    expect(dns('104.21.3.4', '104.32.0.1').status).toBe('failed');
  });

  test('only an answer from this application’s site passes', () => {
    expect([{ stack: 'shop-1' }, { stack: 'blog-2' }, {}].map((it) => judge(it).status)).toEqual([
      'passed',
      'failed',
      'failed',
    ]);
  });

  test('the redirect loop of its Flexible mode is named', () => {
    expect(judge({ status: 308, location: 'https://a.test/' }).fix).toContain('Full (strict)');
  });
});

test('a site that should ask for a password fails its check if it does not', () => {
  const visit = { domain: 'a.test', route: { name: 'a.test' }, site: { user: 'ann' } };
  expect([401, 200].map((status) => judgeAnswer(visit, '/', { status, location: '' }, 500).status)).toEqual([
    'passed',
    'failed',
  ]);
});

test('a path that answers 404 is not taken to work', () => {
  const judge = (status) =>
    judgeAnswer({ domain: 'a.test', route: { name: 'a.test', path: '/api' } }, '/api', { status, location: '' }, 500);
  expect([judge(404).status, judge(401).status, judge(200).status]).toEqual(['warning', 'passed', 'passed']);
});
