/** Planning the deploy of a commit from a checkout, with real git. No server is called. */
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { aheadNotice } from '../../../../cli/client/checkout.ts';
import { commands } from '../../../../controller/features/index.ts';
import { deploy } from '../../../../controller/features/releases/commands.ts';
import { findSlashCommand, readArgument } from '../../../../controller/operator/slash.ts';
import { createSources } from '../../../../controller/providers/git/sources.ts';
import { addApplication } from '../../../../controller/store/applications.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { cloneRepository, makeRepository } from '../../../support/repository.ts';
import { clearedEnvironment, scratchFolder } from '../../../support/scratch.ts';
import { scratchVault } from '../../../support/vault.ts';

const host = { kind: 'ssh', address: '127.0.0.1', port: 1, user: 'nobody', hostKeyFingerprint: 'SHA256:A' };

function setUp(...cloneOptions) {
  const origin = makeRepository({ Dockerfile: 'FROM a\nEXPOSE 80\n', 'app.js': 'one\n', '.gitignore': 'ignored\n' });
  origin.commit();
  const stateDir = scratchFolder();
  const store = openStore(stateDir);
  cleanUp(store.close);
  const vault = scratchVault(store);
  const application = addApplication(store, {
    name: 'Shop',
    repositoryUrl: origin.folder,
    permissionMode: 'bypass',
    host,
  });
  const sources = createSources(stateDir, store, vault, clearedEnvironment(scratchFolder()));
  const { signal } = new AbortController();
  async function prepare(input) {
    const call = await deploy.prepare(input, { store, vault, sources, application, stop: signal, quit: signal });
    const detail = (start) => call.preview.details.find(({ label }) => label.startsWith(start))?.value;
    return { ...call, release: call.plan.release, detail };
  }
  return { origin, clone: cloneRepository(origin, ...cloneOptions), prepare };
}

test('it asks, with the diff against what is pushed, and names what is left out and what is not committed', async () => {
  const { origin, clone, prepare } = setUp();
  const base = origin.git('rev-parse', 'HEAD');
  clone.commit({ 'app.js': 'two\n' }, 'Say two');
  const commit = clone.commit({ 'a.lock': 'line\n'.repeat(9_000), 'logo.png': '\0\u0001' }, 'Add files');
  origin.commit({ 'theirs.js': 'pushed meanwhile' });
  for (const file of ['app.js', 'new file.js', 'ignored']) writeFileSync(join(clone.folder, file), 'three');

  const { ask, release, detail } = await prepare({ checkout: clone.folder });
  expect(ask).toContain('has not been pushed');
  expect(release).toMatchObject({ commit, branch: 'main', subject: 'Add files', unpushed: { builtOn: undefined } });
  expect(detail('Not pushed')).toMatch(/^\w{7} Add files\n\w{7} Say two$/);
  expect(detail(`Diff against ${base.slice(0, 7)}`)).toMatch(/^diff --git a\/app.js [^@]*@@ -1 \+1 @@\n-one\n\+two$/);
  expect(detail('Left out')).toBe('a.lock (+9000 -0)\nlogo.png (binary or very large)');
  expect(detail('Not committed')).toMatch(/not deployed: app.js, new file.js\.$/);
});

test('a commit that was only shown cannot be deployed by its id, until it is pushed', async () => {
  const { origin, clone, prepare } = setUp();
  const commit = clone.commit({ 'app.js': 'two\n' });
  await prepare({ checkout: clone.folder });
  for (const ref of [commit, commit.slice(0, 8)])
    await expect(prepare({ ref })).rejects.toThrow(/has no branch, tag or commit/);

  clone.git('push', '-q', 'origin', 'HEAD:refs/heads/feature');
  const { ask, release } = await prepare({ checkout: clone.folder });
  expect([ask, release.unpushed]).toEqual([undefined, undefined]);
  origin.git('branch', '-D', 'feature');
  expect((await prepare({ checkout: clone.folder })).ask).toBeDefined();
});

test('it takes a shallow clone, a worktree, a folder inside one and any ref', async () => {
  const { origin, clone, prepare } = setUp('--depth=1');
  const first = clone.commit({ 'src/a.js': 'a' });
  const worktree = join(scratchFolder(), 'a worktree');
  clone.commit({ 'src/b.js': 'b' });
  clone.git('worktree', 'add', '-q', '-b', 'fix', worktree, first);
  const { release, detail } = await prepare({ checkout: join(worktree, 'src') });
  expect(release).toMatchObject({
    commit: first,
    branch: 'fix',
    unpushed: { builtOn: origin.git('rev-parse', 'HEAD') },
  });
  expect(detail('Not committed')).toBeUndefined();
  expect((await prepare({ checkout: clone.folder, ref: 'HEAD~1' })).release).toMatchObject({
    commit: first,
    branch: null,
  });
});

test('nothing that the checkout configures is run', async () => {
  const { clone, prepare } = setUp();
  const mark = join(scratchFolder(), 'ran');
  const touch = `touch ${mark}; false`;
  clone.commit({ '.gitattributes': '* filter=own diff=own\n', 'app.js': 'two\n' });
  const settings = [
    'core.fsmonitor',
    'core.alternateRefsCommand',
    'core.pager',
    'diff.external',
    'diff.own.textconv',
    'filter.own.clean',
    'filter.own.smudge',
    'uploadpack.packObjectsHook',
    'remote.origin.uploadpack',
  ];
  for (const name of settings) clone.git('config', name, touch);
  clone.git('config', 'remote.origin.promisor', 'true');
  writeFileSync(join(clone.folder, 'app.js'), 'six\n');

  expect((await prepare({ checkout: clone.folder })).detail('Diff')).toContain('+two');
  await expect(prepare({ checkout: clone.folder, ref: 'a'.repeat(40) })).rejects.toThrow(/has no branch/);
  expect(existsSync(mark)).toBe(false);
});

test('a folder that will not do is refused with the cause', async () => {
  const { clone, prepare } = setUp();
  const other = makeRepository({ Dockerfile: 'FROM b' });
  other.commit();
  for (const [input, cause] of [
    [{ checkout: other.folder }, /shares no history/],
    [{ checkout: cloneRepository(other, '--depth=1').folder }, /shares no history/],
    [{ checkout: 'shop' }, /full path/],
    [{ checkout: join(clone.folder, 'gone') }, /no folder at/],
    [{ checkout: scratchFolder() }, /not a git checkout/],
    [{ checkout: clone.folder, ref: '--all' }, /has no branch, tag or commit "--all"/],
  ])
    await expect(prepare(input)).rejects.toThrow(cause);
});

test.each([
  ['/deploy --checkout /work/shop', { checkout: '/work/shop' }],
  [
    '/deploy fix --checkout="/my work/shop" --accept-data-loss',
    { checkout: '/my work/shop', ref: 'fix', acceptDataLoss: true },
  ],
  ['/deploy --checkout /work/shop fix --dry-run', { checkout: '/work/shop', ref: 'fix' }],
  ['/deploy --checkout', undefined],
  ['/deploy --checkout --accept-data-loss', undefined],
])('%s is read as %j', (text, input) => {
  const { command, argument } = findSlashCommand(commands, text);
  expect(readArgument(command, argument).input).toEqual(input);
});

test('a caller is told only of commits on top of what was deployed', async () => {
  const { origin, clone } = setUp();
  const outcomeOf = (input) => ({
    evidence: [{ tool: 'deploy', input }],
    result: { commit: origin.git('rev-parse', 'HEAD') },
  });
  const deployed = outcomeOf('{}');
  expect(await aheadNotice(deployed, clone.folder)).toBeUndefined();
  clone.commit();
  expect(await aheadNotice(deployed, clone.folder)).toContain('has 1 commit that this release lacks');
  expect(await aheadNotice(deployed, makeRepository({ other: '' }).folder)).toBeUndefined();
  expect(await aheadNotice(outcomeOf('{"ref":"v1"}'), clone.folder)).toBeUndefined();
  rmSync(clone.folder, { recursive: true });
  expect(await aheadNotice(deployed, clone.folder)).toBeUndefined();
});
