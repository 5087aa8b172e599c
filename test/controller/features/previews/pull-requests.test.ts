import { hash } from 'node:crypto';
import { createServer as createHttpServer } from 'node:http';
import { createServer } from 'node:net';
import { describe, expect, test } from 'vitest';
import { listOpenPullRequests } from '../../../../controller/providers/github/open-pull-requests.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { connect } from '../../../support/providers/accounts.ts';
import { gitHubError } from '../../../support/providers/github.ts';
import { addGitHubProject } from '../../../support/providers/github-previews.ts';
import { shopFiles } from '../../../support/releases.ts';
import { cloneRepository, startGitServer } from '../../../support/repository.ts';
import { listen, until } from '../../../support/scratch.ts';

/** Its server hangs up, so a preview that is let through fails. */
async function setUp(permissionMode = 'always-ask') {
  const hallvi = await startHallvi();
  const port = await listen(createServer((socket) => socket.destroy()));
  const host = {
    kind: 'ssh',
    address: '127.0.0.1',
    port,
    user: 'deploy',
    hostKeyFingerprint: `SHA256:${'A'.repeat(43)}`,
  };
  const project = await addGitHubProject(hallvi, shopFiles, { host, permissionMode });
  const { app } = project;
  const waiting = async () =>
    (await ok(hallvi.owner('GET', '/overview'))).applications.find(({ id }) => id === app.id).approvals[0];
  return {
    ...project,
    hallvi,
    approval: () => until(waiting),
    /** Answers the next approval, and gives it. */
    async answer(approved) {
      const approval = await until(waiting);
      await ok(app.decide(approval.executionId, { approved }));
      await until(async () => (await waiting())?.executionId !== approval.executionId);
      return approval;
    },
    async requests() {
      const { steps } = await ok(hallvi.owner('GET', `${app.chat}/timeline`));
      return steps.filter(({ kind }) => kind === 'request').map(({ request }) => request.text);
    },
    problem: (pattern) => until(async () => pattern.test((await project.view()).pullRequestProblem ?? 'none')),
  };
}

const short = ({ sha }) => sha.slice(0, 7);
const requestFor = ({ number, sha }) => `/preview refs/pull/${number}/head@${sha}`;

describe('previews of pull requests', () => {
  test('each head is asked for once, one at a time, and the approval stays with the commit that was seen', async () => {
    const { hallvi, open, push, turnOn, says, approval, answer, requests, polled, commentsOn } = await setUp();
    const [older, newer] = [open('older'), open('newer')];
    const [first, firstShort] = [requestFor(newer), short(newer)];
    await turnOn();
    await says(newer, 'yet to approve', firstShort);
    await says(older, 'once its other work is done');

    push(newer, { version: 'v2' });
    await polled();
    push(newer, { version: 'v3' });
    await polled();
    expect(await requests()).toEqual([first]);
    expect((await answer(false)).intent).toBe(`Start a preview of refs/pull/2/head (${firstShort})`);

    expect((await approval()).details).toContainEqual({
      label: 'Pull request',
      value: '#1 of acme/shop, from the branch older',
    });
    await answer(true);
    await says(older, 'Preview failed', short(older));
    await answer(false);
    await says(newer, 'Preview declined', short(newer));

    await hallvi.restart();
    await polled();
    expect(await requests()).toEqual([first, requestFor(older), requestFor(newer)]);
    expect([commentsOn(older).length, commentsOn(newer).length]).toEqual([1, 1]);
    expect(commentsOn(older)[0].body).not.toContain('127.0.0.1');
  });

  test('one waits for room, and for a deployment of production', async () => {
    const { repository, open, turnOn, says, approval, answer, requests, watch, polled } = await setUp();
    const pulls = [open('one'), open('two')];
    await turnOn({ count: 0 });
    await says(pulls[1], 'when there is room');
    expect(await requests()).toEqual([]);

    await turnOn({ count: 1 });
    await approval();
    const commit = repository.commit({ version: 'v2' });
    await watch({ mode: 'automatic' });
    await polled();
    await answer(false);
    await answer(false);
    await approval();
    expect(await requests()).toEqual([requestFor(pulls[1]), `/deploy ${commit}`, requestFor(pulls[0])]);
  });

  test('a closed one is told so, and turning them off starts no more and stops the polling', async () => {
    const { app, github, open, turnOn, change, says, requests, commentsOn, hallvi } = await setUp();
    const [closed, merged, left] = [open('closed'), open('merged'), open('left')];
    await turnOn({ count: 0 });
    await says(left, 'when there is room');
    closed.state = 'closed';
    Object.assign(merged, { state: 'closed', merged_at: new Date().toISOString() });
    await says(closed, 'The pull request was closed');
    await says(merged, 'The pull request was merged');
    closed.state = 'open';
    await says(closed, 'when there is room');
    expect(commentsOn(closed)).toHaveLength(1);

    await ok(change({ pullRequests: false, count: 5 }));
    await says(left, 'Previews turned off');
    await says(closed, 'Previews turned off');
    await app.ask('/preview');
    const asked = github.requests.length;
    await hallvi.restart('SIGTERM');
    await app.ask('/preview');
    expect([await requests(), github.requests.length]).toEqual([['/preview', '/preview'], asked]);
  });

  test('a fork’s waits to be asked for, and then for the owner, in Bypass and by any name', async () => {
    const { hallvi, app, repository, open, push, turnOn, says, answer, requests } = await setUp('bypass');
    await app.putSecret('MAIL_TOKEN', 'live-token-of-the-mail-service');
    await ok(hallvi.owner('PUT', `${app.path}/secrets/MAIL_TOKEN/previews`, { allowed: true }));
    const pull = open('main', { fork: 'stranger/shop', title: '@everyone <img src=x>' });
    const deleted = open('[x](https://example.test)', { fork: 'gone/shop', isForkDeleted: true });
    await turnOn();
    await says(pull, 'comes from a fork', requestFor(pull));
    expect(await says(deleted, 'comes from a fork')).not.toContain('example.test');
    expect(await requests()).toEqual([]);

    async function asksAbout(words) {
      await (await app.send(`/preview ${words}`)).until('waiting-for-approval');
      const { reason, secrets } = await answer(false);
      expect(secrets).toEqual([]);
      return reason;
    }
    const checkout = cloneRepository(repository);
    checkout.git('fetch', '-q', 'origin', 'refs/pull/1/head:theirs');
    for (const words of ['refs/pull/1/head', pull.sha, short(pull), `theirs --checkout ${checkout.folder}`])
      expect(await asksAbout(words)).toContain(
        `Commit ${short(pull)} of pull request #1 comes from a fork: stranger/shop.`,
      );
    expect(await asksAbout('refs/pull/2/head')).toContain('comes from a fork: gone.');

    const failure = async (message) => (await app.ask(message)).failure;
    expect(await failure('/preview refs/pull/1/head --data')).toContain('never gets your data');
    expect(await failure(`/preview ${pull.sha} --data`)).toContain('never gets your data');
    expect(await failure('/preview refs/pull/9/head')).toContain('acme/shop has no pull request #9');
    checkout.git('update-ref', 'refs/pull/1/head', 'main');
    expect(await failure(`/preview refs/pull/1/head --checkout ${checkout.folder}`)).toContain('that name alone');

    const earlier = { ...pull };
    await (await app.send(requestFor(pull))).approve();
    await says(pull, 'Preview failed', short(pull));
    push(pull);
    expect(await failure(requestFor(earlier))).toContain(`is ${short(pull)}, not ${short(earlier)}`);
    await says(pull, 'comes from a fork', requestFor(pull));
    expect(await asksAbout(earlier.sha)).toContain('may come from anyone’s fork');

    await app.change({ permissionMode: 'always-ask' });
    repository.commit({ version: 'v2' });
    await app.send(`/preview ${repository.first}`);
    expect(await answer(false)).toMatchObject({
      secrets: ['MAIL_TOKEN'],
      reason: expect.stringContaining('Always ask'),
    });
  });

  test('a fork’s commit is not deployed without the owner either, and its preview gets no registry login', async () => {
    const { hallvi, app, repository, open, answer } = await setUp('bypass');
    await ok(
      hallvi.owner('POST', `${app.path}/registries`, {
        registry: 'registry.test',
        user: 'ci',
        password: 'the-registry-password',
      }),
    );
    const pull = open('main', { fork: 'stranger/shop' });
    async function approvalOf(message) {
      await (await app.send(message)).until('waiting-for-approval');
      return answer(false);
    }
    expect((await approvalOf(`/deploy ${pull.sha}`)).reason).toContain('may come from anyone’s fork');
    const signsIn = async (message) => JSON.stringify(await approvalOf(message)).includes('registry.test, as ci');
    expect(await signsIn('/preview refs/pull/1/head')).toBe(false);

    repository.commit({ version: 'v2' });
    expect((await app.ask(`/deploy ${repository.first}`)).failure).toContain('Send the commit');
    await app.change({ permissionMode: 'always-ask' });
    expect(await signsIn('/preview main')).toBe(true);
  });

  test('a fork cannot have a submodule of its choice fetched', async () => {
    const { app, repository, open, approval } = await setUp('bypass');
    const elsewhere = await startGitServer();
    const library = elsewhere.add('library');
    repository.git('checkout', '-q', '--detach');
    const sha = repository.addSubmodule('library', library.url, library.first);
    repository.git('checkout', '-q', 'main');
    open('theirs', { fork: 'stranger/shop', sha });
    for (const message of [
      '/preview refs/pull/1/head',
      `/preview ${sha}`,
      `/deploy ${sha}`,
      `/deploy --dry-run ${sha}`,
    ])
      expect((await app.ask(message)).failure).toContain('a .gitmodules of its own');
    expect(elsewhere.requests).toBe(0);

    repository.addSubmodule('library', library.url, library.first);
    open('later', { fork: 'stranger/shop' });
    await app.send('/preview refs/pull/2/head');
    expect((await approval()).reason).toContain('comes from a fork');
  });

  test('there is one comment through a lost answer, a crash, a copied marker and a deletion', async () => {
    const { hallvi, github, open, push, turnOn, says, commentsOn, polled } = await setUp();
    const lost = open('lost', { fork: 'stranger/shop' });
    github.spoil(/POST .*comments/, 'reply lost');
    await turnOn();
    const copied = await says(lost, 'comes from a fork');
    await until(() => github.seen(/PATCH .*comments/).length > 0);
    expect(commentsOn(lost)).toHaveLength(1);

    github.spoil(/POST .*comments/, 'hang');
    const busy = open('busy', { fork: 'stranger/shop' });
    for (let count = 0; count < 120; count++) github.addComment(busy.number, copied, { login: 'stranger' });
    await says(busy, busy.sha);
    await hallvi.restart();
    await says(busy, push(busy));
    expect(commentsOn(busy).filter(({ body }) => body === copied)).toHaveLength(120);
    expect(commentsOn(busy)).toHaveLength(121);

    github.comments.shift();
    await polled();
    expect(commentsOn(lost)).toEqual([]);
    await says(lost, push(lost));
    expect(commentsOn(lost)).toHaveLength(1);
  });

  test('a problem with GitHub shows until it is over, and a refused comment stops no preview', async () => {
    const { hallvi, github, open, turnOn, says, approval, problem, polled } = await setUp();
    await connect(hallvi, 'github', github, github.readOnlyToken);
    const [locked, pull] = [open('locked', { locked: true }), open('fix')];
    await turnOn();
    await approval();
    await problem(/could not comment on pull request #\d.*needs write access/);

    await connect(hallvi, 'github', github);
    await says(pull, 'yet to approve');
    await problem(/#1.*is locked/);
    locked.locked = false;
    await problem(/^none$/);

    github.spoil(/GET .*pulls$/, gitHubError(401, 'Bad credentials'));
    await problem(/could not read the pull requests.*expired or was revoked/);
    await problem(/^none$/);

    const reset = Math.ceil(Date.now() / 1_000) + 2;
    const headers = { 'x-ratelimit-remaining': '0', 'x-ratelimit-reset': reset };
    github.spoil(/GET .*pulls$/, gitHubError(403, 'API rate limit exceeded', headers));
    await problem(/rate limit exceeded. Try again after/);
    await polled(1);
    expect(Date.now()).toBeGreaterThanOrEqual(reset * 1_000);
    await problem(/^none$/);

    github.spoil(/GET .*pulls$/, { status: 200, body: [] });
    await polled(3);
    expect(github.seen(/PATCH/).filter(({ body }) => body.body.includes('ended'))).toEqual([]);
  });

  test('turning them on is refused without GitHub, with the cause and the fix', async () => {
    const { hallvi, app, repository, change, view } = await setUp();
    const refusal = async () => (await change({ pullRequests: true })).body.error;
    await app.change({ repositoryUrl: repository.folder });
    expect(await refusal()).toMatch(/is not a repository on 127.0.0.1.*Give the application its GitHub address/);
    await ok(hallvi.owner('DELETE', '/connections/github'));
    expect(await refusal()).toBe('GitHub is not connected. The owner connects it in Settings.');
    await app.change({ repositoryUrl: null });
    expect(await refusal()).toContain('has no repository');
    expect((await view()).settings.pullRequests).toBe(false);
  });

  test('every page of pull requests is read, and only a changed one is sent again', async () => {
    const { github, repository, open } = await setUp();
    const add = (count) => Array.from({ length: count }, () => open('fix', { sha: repository.first }));
    const statuses = [];
    const withEtags = createHttpServer(async ({ url, headers: { authorization, ...headers } }, response) => {
      const body = await (await fetch(github.url + url, { headers: { authorization } })).text();
      const etag = `W/"${hash('sha256', body)}"`;
      statuses.push(headers['if-none-match'] === etag ? 304 : 200);
      response.writeHead(statuses.at(-1), { etag }).end(body);
    });
    const baseUrl = `http://127.0.0.1:${await listen(withEtags)}`;
    const api = { title: 'GitHub', baseUrl, token: github.token, signal: new AbortController().signal };
    let pages = [];
    async function read() {
      pages = await listOpenPullRequests(api, 'acme/shop', pages);
      return [pages.flatMap(({ pulls }) => pulls).length, ...statuses.splice(0)];
    }

    const [oldest] = add(101);
    expect(await read()).toEqual([101, 200, 200]);
    expect(await read()).toEqual([101, 304, 304]);
    oldest.state = 'closed';
    expect(await read()).toEqual([100, 304, 200]);
    oldest.state = 'open';
    expect(await read()).toEqual([101, 304, 200]);
  });
});
