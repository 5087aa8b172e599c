import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { backupToolImages, completed } from '../../support/backups.ts';
import { shared } from '../../support/clean-up.ts';
import { ok, startHallvi } from '../../support/hallvi.ts';
import { describeWith } from '../../support/needs.ts';
import { connect, piCalls } from '../../support/providers/accounts.ts';
import { startCloudflare } from '../../support/providers/cloudflare.ts';
import { startDnsServer } from '../../support/providers/dns-server.ts';
import { startGitHub } from '../../support/providers/github.ts';
import { startHetzner } from '../../support/providers/hetzner.ts';
import { startRentableServer } from '../../support/providers/rented-server.ts';
import { startGitServer } from '../../support/repository.ts';
import { defect } from '../features/handoffs/rig.ts';

const intent = 'Try it';
const dockerfile = 'FROM local/busybox:1\nEXPOSE 80\nSTOPSIGNAL KILL\nCMD ["httpd", "-f"]\n';

/** One real call for each kind of thing that Hallvi does. A function gives an input that differs each time. */
const gated = {
  'a command on the server': ['server_bash', { intent, command: 'true' }],
  'a command in the repository checkout': ['repository_bash', { intent, command: 'true' }],
  'a file change in the repository checkout': [
    'repository_write',
    () => ({ intent, path: 'compose.md', content: randomUUID() }),
  ],
  'a request to Hetzner': ['hetzner_request', { intent, method: 'GET', path: '/servers' }],
  'a request to the DNS provider': ['set_dns_record', () => ({ name: `${randomUUID()}.shop.test` })],
  'connecting a server': ['read_host_key', ({ address, port, user }) => ({ intent, address, port, user })],
  'copying code to it, and its private link': ['deploy', {}],
  'reading its logs': ['read_logs', {}],
  'a public check': ['public_check', {}],
  'a pull request': ['open_pull_request', { title: 'Note it', body: '', paths: ['NOTES.md'] }],
  'a handoff': ['hand_off_defect', defect],
};

const neverAsks = {
  'reading the repository checkout': ['repository_read', { path: 'Dockerfile' }],
  'generating a secret': ['generate_secret', () => ({ name: `KEY_${randomUUID().slice(0, 8)}` })],
  'deployment settings': ['deployment_settings', { mode: 'manual' }],
  'a DNS lookup': ['dns_lookup', { name: 'shop.test' }],
  'reading handoffs': ['list_handoffs', {}],
  'the built-in checks': ['run_checks', {}],
  'its own records': ['save_record', { title: 'A note' }],
  'the check that the server answers': ['application_status', {}],
};

const cards = {
  'where to run': ['ask_where_to_run', { reason: intent }],
  'DNS access': ['ask_for_dns_access', { domain: 'shop.test' }],
  'how to deploy': ['ask_how_to_deploy', { reason: intent }],
  'a secret': ['ask_for_secret', { name: 'API_KEY', reason: intent }],
};

describeWith(['docker', 'sandbox', 'restic'], 'every row of the permission table', () => {
  const world = shared(async () => {
    const server = await startRentableServer({ images: ['local/busybox:1', ...backupToolImages] });
    const [hallvi, cloudflare] = [await startHallvi(), await startCloudflare()];
    const repository = (await startGitServer()).add('acme/shop', { Dockerfile: dockerfile });
    cloudflare.addZone('shop.test');
    const fakes = {
      cloudflare,
      hetzner: await startHetzner(),
      github: await startGitHub({ 'acme/shop': join(repository.folder, '.git') }),
    };
    for (const [provider, fake] of Object.entries(fakes)) await connect(hallvi, provider, fake);
    await ok(
      hallvi.owner('PUT', '/domains/settings', { resolvers: [(await startDnsServer(cloudflare.records)).resolver] }),
    );
    const host = await server.owned();
    const app = await hallvi.addApplication({ host, repositoryUrl: repository.url });
    await (await piCalls(hallvi, app, 'repository_write', { intent, path: 'NOTES.md', content: 'A note\n' })).result();
    return { hallvi, app, host, repository };
  });

  async function make(permissionMode, [tool, input], more) {
    const { hallvi, app, host } = world;
    await app.change({ permissionMode });
    return piCalls(hallvi, app, tool, { ...(typeof input === 'function' ? input(host) : input), ...more });
  }

  async function expectToWait(request) {
    await request.until('waiting-for-approval');
    await request.decline();
    expect(await request.result()).toMatchObject({
      status: 'declined',
      output: expect.stringMatching(/^The owner declined/),
    });
  }
  async function expectToRun(request) {
    const { status, evidence } = await request.finished();
    expect([status, evidence[0].status], evidence[0].summary).toEqual(['completed', 'succeeded']);
  }

  /** For a call that may outlast the usual wait. */
  const expectToSucceed = (request) => completed(request).then(() => expectToRun(request));

  describe.each(Object.entries(gated))('%s', (_name, call) => {
    const ask = { ask: 'The owner should see this.' };
    test('waits in Always ask', async () => expectToWait(await make('always-ask', call)));
    test('waits in Hallvi decides when Pi asks', async () => expectToWait(await make('pi-decides', call, ask)));
    test('otherwise runs there', async () => expectToRun(await make('pi-decides', call)));
    test('runs in Bypass, even when Pi asks', async () => expectToRun(await make('bypass', call, ask)));
  });

  test('Bypass has no exception for replacing a DNS record', async () => {
    for (const value of ['192.0.2.1', '192.0.2.2'])
      await expectToRun(await make('bypass', ['set_dns_record', { name: 'shop.test', value }]));
  });

  test('a backup plan and a restore wait except in Bypass, and a backup never asks', async () => {
    const plan = ['plan_backups', { destination: '/srv/backups' }];
    world.repository.commit({ Dockerfile: `${dockerfile}VOLUME /data\n` });
    await expectToRun(await make('bypass', ['deploy', {}]));
    await expectToSucceed(await make('bypass', plan));
    for (const mode of ['always-ask', 'pi-decides', 'bypass']) await expectToSucceed(await make(mode, ['back_up', {}]));
    for (const mode of ['always-ask', 'pi-decides']) {
      for (const call of [plan, ['restore', { copy: 'latest' }], ['stop_backups', {}]])
        await expectToWait(await make(mode, call));
    }
    for (const call of [
      ['restore', { copy: 'latest' }],
      ['stop_backups', {}],
    ])
      await expectToSucceed(await make('bypass', call));
  }, 400_000);

  describe.each(['always-ask', 'pi-decides', 'bypass'])('in %s', (mode) => {
    test.each(Object.entries(neverAsks))('%s never asks', async (_name, call) => expectToRun(await make(mode, call)));

    test.each(Object.entries(cards))('the card for %s waits for an answer', async (_name, call) => {
      expect((await (await make(mode, call)).finished()).status).toBe('waiting-for-input');
    });
  });
});
