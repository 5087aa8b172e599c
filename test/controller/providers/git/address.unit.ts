import { expect, test } from 'vitest';
import { overHttp, parseRepositoryAddress, submoduleAddress } from '../../../../controller/providers/git/address.ts';

const parse = (text) => parseRepositoryAddress(text, '/home/ann');

test.each([
  'ssh://git@host:22222/U/R.git',
  'ssh://forgejo@[2001:db8::1]:2222/U/R',
  'git@github.com:acme/shop.git',
  'gitolite@host:/srv/shop',
  'my-alias:shop.git',
  'https://tangled.sh/@x/core',
  'https://git.sr.ht/~ann/shop',
  'https://acme@dev.azure.com/acme/My%20Shop/_git/shop',
  'https://gitlab.com/acme/tree/shop',
  'http://git.internal:3000/a/b/c.git',
  'git://host/shop',
  '/srv/my shop',
])('%s reaches git as it is', (text) => {
  expect(parse(text)).toEqual({ kind: expect.any(String), url: text });
});

test.each([
  [' https://github.com/acme/shop/ ', 'https://github.com/acme/shop'],
  ['HTTPS://GitHub.com/acme/shop?tab=readme-ov-file#install', 'https://github.com/acme/shop'],
  ['github.com/acme/shop', 'https://github.com/acme/shop'],
  ['acme/shop.js', 'https://github.com/acme/shop.js'],
  ['gh repo clone acme/shop', 'https://github.com/acme/shop'],
  ['git clone git@host:acme/shop.git/', 'git@host:acme/shop.git'],
  ['git+ssh://git@host/shop', 'ssh://git@host/shop'],
  ['<https://host/a/b>', 'https://host/a/b'],
  ['"~/code/my shop/"', '/home/ann/code/my shop'],
  ['/srv/my\\ shop', '/srv/my shop'],
  ['file:///srv/my%20shop', '/srv/my shop'],
  ['https://github.com/acme/shop/tree/release/2.x', 'https://github.com/acme/shop', 'release/2.x'],
  ['https://gitlab.com/a/b/c/-/tree/fix%23one?ref_type=heads', 'https://gitlab.com/a/b/c', 'fix#one'],
  ['https://codeberg.org/acme/shop/src/branch/next/', 'https://codeberg.org/acme/shop', 'next'],
])('%s means %s', (text, url, ref) => {
  expect(parse(text)).toEqual({ kind: expect.any(String), url, ref });
});

test.each(['shop', './shop', '../shop', '--upload-pack=x:y', 'ext::sh -c x', 'ssh://-oX/y', 'ftp://host/x'])(
  '%s is refused with the forms that work',
  (text) => expect(() => parse(text)).toThrow(/https:\/\/ or SSH address, or the full path/),
);

test.each([
  ['https://host/acme/shop.git', '../theme.git', 'https://host/acme/theme.git'],
  ['git@host:acme/shop', '../../other/theme', 'git@host:other/theme'],
  ['ssh://git@host:22222/acme/shop', './theme', 'ssh://git@host:22222/acme/shop/theme'],
  ['/srv/shop', '../theme', '/srv/theme'],
])('in %s the submodule %s is %s', (parent, written, url) => {
  expect(submoduleAddress(parse(parent), written).url).toBe(url);
});

test("only an SSH submodule on a token's own host is fetched with that token", () => {
  const urls = ['git@host:a/b.git', 'ssh://git@host:2222/a/b.git', 'git@host.evil:a/b.git'];
  expect(urls.map((url) => overHttp(parse(url), 'https://host').url)).toEqual([
    'https://host/a/b.git',
    'https://host/a/b.git',
    'git@host.evil:a/b.git',
  ]);
});
