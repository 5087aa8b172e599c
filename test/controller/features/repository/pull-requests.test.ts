import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { repositoryAt } from '../../../../controller/providers/github/pull-requests.ts';
import { shared } from '../../../support/clean-up.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { connect, piCalls } from '../../../support/providers/accounts.ts';
import { gitHubError, startGitHub } from '../../../support/providers/github.ts';
import { startGitServer } from '../../../support/repository.ts';

describe('a pull request', () => {
  const hallvi = shared(() => startHallvi());
  const remote = shared(() => startGitServer());

  /** An application whose copy Pi has changed with `script`. */
  async function setUp(script = 'echo "FROM busybox" >Dockerfile') {
    const name = `acme/${randomUUID()}`;
    const files = { 'app.js': 'one\r\ntwo\r\n', 'old.txt': 'old\n', 'start.sh': 'exec app\n' };
    const repository = remote.add(name, files, { branch: 'trunk' });
    const github = await startGitHub({ [name]: join(repository.folder, '.git') });
    await connect(hallvi, 'github', github);
    const app = await hallvi.addApplication({ repositoryUrl: repository.url });
    const changed = await (
      await piCalls(hallvi, app, 'repository_bash', { intent: 'Change files', command: script })
    ).result();
    expect(changed.status).toBe('succeeded');
    const propose = (input) =>
      piCalls(hallvi, app, 'open_pull_request', {
        title: 'Add a Dockerfile',
        body: 'To deploy it.',
        paths: ['Dockerfile'],
        ...input,
      });
    return { repository, github, app, propose, result: async (input) => (await propose(input)).result() };
  }

  test('holds exactly the diff that was approved, on a new branch, and leaves the deployed one alone', async () => {
    const { repository, github, app, propose } = await setUp(
      `mkdir ops; echo "FROM büsybox" >'ops/Docker file'; printf 'one\\r\\nhealth\\r\\n' >app.js; rm old.txt; chmod +x start.sh; echo x >scratch.log`,
    );
    await app.change({ permissionMode: 'always-ask' });
    const request = await propose({ paths: ['./ops/Docker file', 'app.js', 'old.txt', 'start.sh'] });
    const { command, details } = await request.approval();
    for (const part of [
      '-two\r\n+health\r\n',
      '--- a/old.txt\n+++ /dev/null',
      '+FROM büsybox',
      'start.sh is made executable',
    ])
      expect(command).toContain(part);
    expect(details).toContainEqual({ label: 'Proposed for', value: 'trunk' });
    expect(github.seen(/repos/)).toEqual([]);

    const pushedMeanwhile = repository.commit({ 'new.txt': 'new\n' });
    await request.approve();
    expect((await request.result()).summary).toContain(`Opened ${github.pulls[0].html_url}`);
    const [{ head, base }] = github.pulls;
    expect([base, repository.git('rev-parse', 'trunk'), repository.git('rev-parse', `${head}^`)]).toEqual([
      'trunk',
      pushedMeanwhile,
      repository.first,
    ]);
    expect(repository.git('diff', '--name-status', `trunk...${head}`)).toBe(
      'M\tapp.js\nD\told.txt\nA\tops/Docker file\nM\tstart.sh',
    );
    expect(repository.git('show', `${head}:app.js`)).toBe('one\r\nhealth');
    expect(repository.git('ls-tree', head, 'start.sh')).toMatch(/^100755/);
  });

  test('is opened once through lost replies, a rate limit and retries, and not again once closed', async () => {
    const { repository, github, app, result } = await setUp();
    github.spoil(/POST .*trees/, gitHubError(403, 'You have exceeded a secondary rate limit', { 'retry-after': '0' }));
    github.spoil(/POST .*refs/, 'reply lost');
    github.spoil(/POST .*pulls/, gitHubError(502, 'Server Error'));
    expect((await result()).status).toBe('interrupted');

    repository.commit({ 'meanwhile.txt': 'new\n' });
    github.spoil(/POST .*pulls/, 'reply lost');
    expect((await result()).summary).toMatch(/^Opened/);
    expect((await result({ title: 'Other words' })).summary).toContain(
      `already proposed in ${github.pulls[0].html_url}`,
    );
    repository.commit({ 'new.txt': 'new\n' });
    await (await piCalls(hallvi, app, 'repository_reset', { intent: 'Catch up' })).result();
    const again = { intent: 'Change it again', command: 'cat new.txt && echo "FROM busybox" >Dockerfile' };
    await (await piCalls(hallvi, app, 'repository_bash', again)).result();
    expect((await result()).summary).toContain('already proposed in');
    github.pulls[0].state = 'closed';
    expect(await result()).toMatchObject({ status: 'failed', summary: expect.stringContaining('closed or merged') });
    expect([github.pulls.length, repository.git('branch').split('\n').length]).toEqual([1, 2]);
  });

  test('brings along no commit that the branch lacks, and undoes none that it has gained', async () => {
    const { repository, github, app, result } = await setUp('true');
    repository.commit({ 'unseen.js': 'unseen\n' });
    const command = 'cat unseen.js && echo FROM busybox >Dockerfile && echo mine >app.js';
    await (await piCalls(hallvi, app, 'repository_bash', { intent: 'Change files', command })).result();
    repository.git('reset', '--hard', repository.first);
    expect((await result()).summary).toMatch(/^Opened/);
    expect(repository.git('diff', '--name-only', `trunk...${github.pulls[0].head}`)).toBe('Dockerfile');

    repository.commit({ 'app.js': 'theirs\n' });
    expect((await result({ paths: ['app.js'] })).summary).toMatch(/app.js is different on trunk.*repository_reset/);
  });

  test('is refused, before GitHub hears of it, for a secret, a link, a path outside or no change', async () => {
    const { github, app, result } = await setUp(
      'echo "ENV PASSWORD=x-sesame-open-42" >Dockerfile; ln -s app.js link; printf "\\0" >blob',
    );
    await app.putSecret('KEY', 'sesame-open-42');
    for (const [path, reason] of [
      ['Dockerfile', /holds the value of the secret KEY/],
      ['link', /is a link/],
      ['../note.json', /outside the repository checkout/],
      ['blob', /not UTF-8 text/],
      ['app.js', /None of those files differs/],
      ['missing', /does not exist/],
    ])
      expect((await result({ paths: [path] })).summary).toMatch(reason);
    expect(github.seen(/repos/)).toEqual([]);
  });

  test('waits in Hallvi decides when it changes a workflow, and says what a read-only token lacks', async () => {
    const { github, app, propose } = await setUp(
      'mkdir -p .github/workflows; echo "on: push" >.github/workflows/ci.yml',
    );
    await connect(hallvi, 'github', github, github.readOnlyToken);
    await app.change({ permissionMode: 'pi-decides' });
    const request = await propose({ paths: ['.github/workflows/ci.yml'] });
    expect((await request.approval()).reason).toMatch(/with the repository’s secrets/);
    await request.approve();
    expect((await request.result()).summary).toMatch(/needs write access to this repository’s contents/);
  });
});

test('a repository is recognised in each spelling, and only on the connection’s host', () => {
  const at = (address) => repositoryAt({ baseUrl: 'https://api.github.com' }, address);
  for (const address of [
    'https://www.GitHub.com/acme/shop.js',
    'git@github.com:acme/shop.js.git',
    'ssh://git@ssh.github.com:443/acme/shop.js',
  ])
    expect(at(address)).toBe('acme/shop.js');
  for (const address of ['https://gitlab.com/acme/shop', '/home/me/shop'])
    expect(() => at(address)).toThrow(/not a repository on github.com/);
});
