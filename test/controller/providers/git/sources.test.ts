import { mkdirSync, readdirSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createSources } from '../../../../controller/providers/git/sources.ts';
import { addApplication } from '../../../../controller/store/applications.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { cleanUp } from '../../../support/clean-up.ts';
import { describeWith, findProgram } from '../../../support/needs.ts';
import { makeRepository, startGitServer } from '../../../support/repository.ts';
import { clearedEnvironment, filesHolding, freePort, scratchFolder, until } from '../../../support/scratch.ts';
import { startSshServer } from '../../../support/ssh-server.ts';
import { scratchVault } from '../../../support/vault.ts';

const signal = new AbortController().signal;

function open(repositoryUrl, { gitconfig = '', env } = {}) {
  const home = scratchFolder();
  const stateDir = join(home, 'state');
  writeFileSync(join(home, '.gitconfig'), gitconfig);
  const store = openStore(stateDir);
  cleanUp(store.close);
  const environment = clearedEnvironment(home, { GIT_CONFIG_NOSYSTEM: '1', ...env });
  const sources = createSources(stateDir, store, scratchVault(store), environment);
  const application = addApplication(store, { name: 'shop', repositoryUrl, permissionMode: 'bypass', host: null });
  const resolve = (ref) => sources.resolve(application, ref, signal);
  return {
    home,
    stateDir,
    sources,
    application,
    resolve,
    saveToken: (token) => sources.saveToken(application, token, signal),
    exportHead: async () => sources.export(application, (await resolve()).commit, signal),
  };
}

const filesIn = (folder) => readdirSync(folder, { recursive: true }).sort();

describe('choosing a commit', () => {
  test("the remote's own default branch is taken, and a name matches whole", async () => {
    const repository = makeRepository(undefined, { branch: 'master' });
    repository.git('checkout', '-qb', 'changeset-release/master');
    const other = repository.commit({}, 'Version packages');
    repository.git('branch', 'only/main');
    repository.git('checkout', '-q', 'master');
    const { resolve } = open(`${repository.folder}/`);

    const master = { commit: repository.first, branch: 'master', subject: 'Start' };
    expect(await Promise.all([resolve(), resolve('master'), resolve('refs/heads/master')])).toEqual(
      Array(3).fill(master),
    );
    expect(await resolve('changeset-release/master')).toMatchObject({ commit: other, subject: 'Version packages' });
    await expect(resolve('main')).rejects.toThrow(
      'no branch, tag or commit "main". Its branches: changeset-release/master, master, only/main.',
    );
    for (const ref of ['mas*', '--upload-pack=x', 'master~1'])
      await expect(resolve(ref)).rejects.toThrow('has no branch');
  });

  test.each([2, 0])('tags and full or short commits are found over protocol %i', async (protocol) => {
    const repository = (await startGitServer({ protocol })).add('acme/shop');
    const tagged = repository.commit();
    repository.git('tag', '-a', 'v1', '-m', 'One');
    repository.git('tag', 'main');
    const old = repository.commit();
    repository.commit();
    const { resolve } = open(repository.url);

    await resolve();
    expect(await resolve('v1')).toMatchObject({ commit: tagged, branch: null });
    expect((await resolve(old.toUpperCase())).commit).toBe(old);
    expect((await resolve(repository.first.slice(0, 7))).commit).toBe(repository.first);
    await expect(resolve('main')).rejects.toThrow('both a branch and a tag. Write refs/heads/main or refs/tags/main');
    for (const id of ['1234567', '1'.repeat(40)]) await expect(resolve(id)).rejects.toThrow(`or commit "${id}"`);
  });

  test("a page's address chooses its branch, and a force-push is followed", async () => {
    const repository = (await startGitServer()).add('@x/core');
    repository.git('checkout', '-qb', 'release/2');
    const commit = repository.commit();
    repository.git('checkout', '-q', 'main');
    const { resolve } = open(`${repository.url}/tree/release/2/`);
    expect(await resolve()).toMatchObject({ commit, branch: 'release/2' });
    repository.git('branch', '-f', 'release/2', repository.first);
    expect((await resolve()).commit).toBe(repository.first);
  });

  test('a bare repository whose HEAD was never pushed gives its only branch', async () => {
    const repository = makeRepository();
    const bare = join(scratchFolder(), 'shop.git');
    repository.git('init', '-q', '--bare', '-b', 'master', bare);
    const { resolve } = open(`file://${bare}`);
    await expect(resolve()).rejects.toThrow('no commits yet');
    repository.git('push', '-q', bare, 'main');
    expect((await resolve()).branch).toBe('main');
    repository.git('push', '-q', bare, 'main:next');
    await expect(resolve()).rejects.toThrow('no default branch, so name one');
  });

  test('each way of not being a repository names its cause', async () => {
    const { folder } = makeRepository({ 'web/a': '' });
    for (const [url, cause] of [
      [null, 'has no repository'],
      [join(folder, 'absent'), 'There is no folder'],
      [scratchFolder(), 'Run `git init` there'],
      [join(folder, 'web'), `inside the repository ${folder}`],
      [`${(await startGitServer()).url}/a/b`, 'There is no repository at'],
      [`http://127.0.0.1:${await freePort()}/a/b`, 'cannot reach'],
    ])
      await expect(open(url).resolve()).rejects.toThrow(cause);
    await expect(open(folder, { env: { PATH: scratchFolder() } }).resolve()).rejects.toThrow('needs git');
  });

  test('Stop ends git while a server keeps it waiting', async () => {
    const server = await startGitServer();
    let socket;
    server.intercept = (request) => {
      socket = request.socket;
    };
    const { sources, application } = open(`${server.url}/a/b`);
    const stop = new AbortController();
    const resolving = sources.resolve(application, undefined, stop.signal);
    await until(() => socket);
    stop.abort(new Error('Stopped'));
    await expect(resolving).rejects.toThrow('Stopped');
    await until(() => socket.destroyed);
  });
});

describe('exporting a commit', () => {
  test("it is the commit's files exactly, whatever the owner's git settings and umask", async () => {
    const repository = makeRepository({
      'start.sh': { executable: 'echo hi\n' },
      'ü b/c': 'kept\n',
      link: { link: 'start.sh' },
      '.gitattributes': 'start.sh export-ignore',
    });
    writeFileSync(join(repository.folder, '.env'), 'never committed');
    writeFileSync(join(repository.folder, 'ü b/c'), 'not committed yet');
    const gitconfig = '[core]\nautocrlf = true\nsymlinks = false\n';
    const { exportHead, stateDir } = open(repository.folder, { gitconfig, env: { GIT_DIR: '/nonexistent' } });
    const umask = process.umask(0o077);
    const { folder, dispose } = await exportHead().finally(() => process.umask(umask));

    expect(filesIn(folder)).toEqual(['.gitattributes', 'link', 'start.sh', 'ü b', 'ü b/c']);
    expect(readFileSync(join(folder, 'ü b/c'), 'utf8')).toBe('kept\n');
    expect(readlinkSync(join(folder, 'link'))).toBe('start.sh');
    const modes = ['.', 'start.sh', 'ü b', 'ü b/c'].map((path) => statSync(join(folder, path)).mode & 0o777);
    expect(modes).toEqual([0o755, 0o755, 0o755, 0o644]);
    await dispose();
    expect(filesIn(join(stateDir, 'exports'))).toEqual([]);
  });

  test('nested submodules come at their pinned commits, and the token goes to its own host only', async () => {
    const [own, other] = await Promise.all([startGitServer({ password: 'own-token' }), startGitServer()]);
    const icons = other.add('someone/icons', { icon: 'svg' });
    const theme = own.add('acme/theme', { style: 'pinned' });
    const pinned = theme.addSubmodule('icons', icons.url, icons.first);
    theme.commit({ style: 'newer' });
    const shop = own.add('acme/shop');
    shop.addSubmodule('web/my theme', '../theme', pinned);
    const { exportHead, saveToken, stateDir } = open(shop.url);
    await saveToken('own-token');

    other.password = 'something else';
    await expect(exportHead()).rejects.toThrow(/submodule icons could not be fetched.*is private/);
    expect(other.passwords).toEqual([]);
    expect(filesIn(join(stateDir, 'exports'))).toEqual([]);

    other.password = undefined;
    const { folder } = await exportHead();
    expect(readFileSync(join(folder, 'web/my theme/style'), 'utf8')).toBe('pinned');
    expect(readFileSync(join(folder, 'web/my theme/icons/icon'), 'utf8')).toBe('svg');
    expect(filesIn(folder).filter((path) => /\.git$/.test(path))).toEqual([]);
  });

  test('a submodule that was never pushed, or that names a folder on this computer, is refused', async () => {
    const server = await startGitServer();
    const shop = server.add('acme/shop');
    server.add('acme/theme');
    const { exportHead } = open(shop.url);
    shop.addSubmodule('theme', '../theme', '1'.repeat(40));
    await expect(exportHead()).rejects.toThrow('may not have been pushed');
    const local = makeRepository();
    shop.addSubmodule('theme', local.folder, local.first);
    await expect(exportHead()).rejects.toThrow('names a folder on this computer');
  });
});

describeWith(['gitLfs'], 'Git LFS', () => {
  test('a release gets the files and not their pointers', async () => {
    const repository = makeRepository();
    repository.git('lfs', 'install', '--local');
    repository.commit({ '.gitattributes': '*.bin filter=lfs -text\n', 'model.bin': 'large' });
    expect(repository.git('show', 'HEAD:model.bin')).toContain('oid sha256:');
    const { folder } = await open(repository.folder).exportHead();
    expect(readFileSync(join(folder, 'model.bin'), 'utf8')).toBe('large');
  });
});

describe('private repositories', () => {
  const token = 'a-token-with-$pecial"marks';

  test("the owner's credential helper is used", async () => {
    const server = await startGitServer({ password: 'from-the-helper' });
    const { url, first } = server.add('acme/shop');
    const { resolve, home } = open(url, { gitconfig: '[credential]\nhelper = store\n' });
    await expect(resolve()).rejects.toThrow('is private or does not exist');
    writeFileSync(join(home, '.git-credentials'), `${server.url.replace('//', '//ann:from-the-helper@')}\n`);
    expect((await resolve()).commit).toBe(first);
  });

  test('a token is tried before it is kept, and is in no command line and no file', async () => {
    const { url } = (await startGitServer({ password: token })).add('acme/shop');
    const programs = scratchFolder();
    const recorder = `#!/bin/sh\necho "$@" >>${programs}/argv\nexec ${findProgram('git')} "$@"\n`;
    writeFileSync(join(programs, 'git'), recorder, { mode: 0o755 });
    const { saveToken, exportHead, sources, application, home } = open(url, {
      gitconfig: '[credential]\nhelper = store\n',
      env: { PATH: `${programs}:${process.env.PATH}` },
    });

    await saveToken(`ann:${token}`);
    await expect(saveToken('mistyped')).rejects.toThrow('refused the access token');
    expect(filesIn((await exportHead()).folder)).toEqual(['README.md']);
    expect(readFileSync(join(programs, 'argv'), 'utf8')).toContain(' fetch ');
    expect([programs, home].flatMap((folder) => filesHolding(folder, 'a-token-with'))).toEqual([]);

    sources.removeToken(application.id);
    await expect(exportHead()).rejects.toThrow('is private');
  });

  test('a token follows neither a redirect nor a change of repository to another host', async () => {
    const [own, other] = await Promise.all([startGitServer({ password: token }), startGitServer({ password: 'x' })]);
    const { saveToken, resolve, sources, application } = open(own.add('acme/shop').url);
    await saveToken(token);
    own.intercept = (request, response) => response.writeHead(302, { location: other.url + request.url }).end();
    await expect(resolve()).rejects.toThrow();
    const moved = { ...application, repositoryUrl: `${other.url}/acme/shop` };
    await expect(sources.resolve(moved, undefined, signal)).rejects.toThrow('is private');
    expect(other.requests).toBeGreaterThan(1);
    expect(other.passwords).toEqual([]);
  });
});

describeWith(['sshd'], 'a repository over SSH', () => {
  test("an odd port, a user other than git and scp style work, with the owner's SSH configuration", async () => {
    const server = await startSshServer();
    const { user, port, identityFile } = server.host;
    const { folder, first } = makeRepository();
    const { home, resolve, sources, application } = open(`ssh://${user}@127.0.0.1:${port}${folder}`);
    mkdirSync(join(home, '.ssh'));
    const configure = (key) =>
      writeFileSync(
        join(home, '.ssh/config'),
        `IdentitiesOnly yes\nIdentityFile ${key}\nUserKnownHostsFile ${home}/known\nHost forge\nHostName 127.0.0.1\nPort ${port}\n`,
      );

    configure(join(server.folder, 'host'));
    await expect(resolve()).rejects.toThrow('does not know the host key');
    writeFileSync(join(home, 'known'), `[127.0.0.1]:${port} ${readFileSync(join(server.folder, 'host.pub'))}`);
    await expect(resolve()).rejects.toThrow('refused your SSH keys');
    configure(identityFile);
    expect((await resolve()).commit).toBe(first);
    const scpStyle = { ...application, repositoryUrl: `${user}@forge:${folder}` };
    expect((await sources.head(scpStyle, signal)).commit).toBe(first);
  });
});
