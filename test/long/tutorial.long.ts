/**
 * Follows docs/tutorial.md. Its code blocks run as they stand, but for the domain, and its screens are used in a browser.
 * A `text` block is what the block before it printed last, and a `json` block is a coding agent's call.
 */
import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { button, link, region } from '../renderer/owner.ts';
import { backupToolImages, bucketKey, bucketUrl, makeBucket } from '../support/backups.ts';
import { screenshot, startBrowser } from '../support/browser.ts';
import { fillIn, sayWhat, serverFields, trustServer } from '../support/guided-path.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { startEntry } from '../support/mcp.ts';
import { describeWith } from '../support/needs.ts';
import { startProcess } from '../support/processes.ts';
import { startDnsServer } from '../support/providers/dns-server.ts';
import { startPebble } from '../support/providers/pebble.ts';
import { startRentableServer } from '../support/providers/rented-server.ts';
import { clearedEnvironment, projectRoot, until } from '../support/scratch.ts';

const domain = 'notes.test';
const tutorial = readFileSync(join(projectRoot, 'docs/tutorial.md'), 'utf8').replaceAll('notes.example.com', domain);

const needsApproval = /\/domain add|\/restore|teardown/;

/** What the reader does on the screens, at the start of the section with that number. */
const onScreen = {
  async 1({ page }) {
    await link(page.getByRole('navigation', { name: 'Hallvi' }), 'Settings').click();
    await link(page, 'Agents').click();
    await button(page, 'Install').click();
    await page.getByText('Installed', { exact: true }).waitFor();
  },
  async 3({ page, host }) {
    await link(page, 'Add application').click();
    await sayWhat(page, 'A repository', { Repository: '~/notes' });
    await page.getByLabel('A new server').check();
    await fillIn(page, serverFields(host));
    await trustServer(page, host);
    await page.getByRole('list', { name: 'Server checks' }).waitFor();
    await page.getByRole('button', { name: /^Continue/ }).click();
    await button(page, 'Deploy').click();
    await approve(page);
    await button(page, 'Continue').click();
    await link(page, 'Open notes').click();
    await link(page, 'Conversation').click();
  },
  async 5({ page }) {
    await link(page, 'Backups').click();
    await button(page, 'Set up backups').click();
    await fillIn(page, {
      'Address of the bucket': bucketUrl,
      'Access key': bucketKey.keyId,
      'Its secret': bucketKey.secret,
    });
    await button(page, 'Propose this plan').click();
    await approve(page);
    await region(page, 'Plan').getByText('restic password').waitFor();
  },
};

describeWith(['docker', 'pebble', 'restic', 'browser'], 'the tutorial', () => {
  test('leads from a repository to HTTPS, with backups and a connected agent', async () => {
    const reader = await equipReader();
    const terminal = openTerminal(reader.hallvi);
    let printed;

    for (const text of tutorial.split(/^## /m).slice(1)) {
      const number = Number.parseInt(text, 10);
      await onScreen[number]?.(reader);
      await untilIdle(reader.hallvi);
      await screenshot(reader.page, `tutorial-${number}`);

      for (const [, language, block] of text.matchAll(/^```(\w+)\n(.*?)^```/gms)) {
        if (language === 'text') expect(printed.slice(-block.length)).toBe(block);
        else if (language === 'json') await callAsAgent(reader.hallvi, JSON.parse(block));
        else printed = await runBlock(block, terminal, reader);
      }
    }

    const [{ id }] = (await ok(reader.hallvi.http('GET', '/api/applications'))).applications;
    const { executions } = await reader.hallvi.application({ id }).inspect();
    expect(executions.map(({ tool }) => tool)).toEqual(
      expect.arrayContaining(['deploy', 'add_domain', 'plan_backups', 'restore', 'rollback', 'teardown']),
    );
    expect(await reader.server.run('docker ps --all --format "{{.Names}}"; docker volume ls -q')).not.toContain(
      'notes',
    );
  });
});

/** All that the tutorial says you need, and a computer that finds the domain and trusts the test authority. */
async function equipReader() {
  const server = await startRentableServer({ images: ['node:24', ...backupToolImages] });
  const [host, hallvi, browser] = await Promise.all([server.owned(), startHallvi(), startBrowser()]);
  await makeBucket().serveOn(server);
  const authority = await startPebble(server);
  const { resolver } = await startDnsServer(() => [`${domain} A ${server.address}`]);
  await ok(hallvi.owner('PUT', '/domains/settings', { ...authority, resolvers: [resolver] }));

  const write = (name, text) => writeFileSync(join(hallvi.home, name), text);
  write('roots.pem', authority.rootCertificates);
  write('.curlrc', `cacert ${hallvi.home}/roots.pem\nresolve ${domain}:443:${server.address}\n`);
  write('.gitconfig', '[user]\nname = Test\nemail = test@example.com\n');
  const page = await browser.openAsOwner(hallvi);
  page.setDefaultTimeout(300_000);
  return { server, host, hallvi, page };
}

/** One shell for the whole tutorial. The first command that fails ends its block, and gives the exit code. */
function openTerminal({ home, stateDir }) {
  const env = clearedEnvironment(home, { HALLVI_STATE_DIR: stateDir });
  const { child, output } = startProcess('bash', [], { env, cwd: home, stdin: null });
  child.stdin.write("exec 2>&1; set -E; trap 'return 2>/dev/null' ERR\n");
  return async (block) => {
    const [start, mark] = [output.stdout.length, randomUUID()];
    child.stdin.write(`block() {\n${block}}\nblock </dev/null\necho "${mark} $?"\n`);
    const ending = new RegExp(`^(.*)${mark} (\\d+)\n`, 's');
    const [, printed, code] = await until(() => ending.exec(output.stdout.slice(start)), block, 600_000);
    return { printed, code: Number(code) };
  };
}

async function runBlock(block, terminal, { page }) {
  const { printed, code } = await terminal(block);
  const waits = needsApproval.test(block);
  expect(code, `${block}\n${printed}`).toBe(waits ? 2 : 0);
  if (waits) {
    await approve(page);
    const outcome = await terminal(`${/hallvi wait \S+/.exec(printed)[0]}\n`);
    expect(outcome.code, outcome.printed).toBe(0);
  }
  return printed;
}

async function approve(page) {
  await button(page, 'Approve').click();
  await button(page, 'Approve').waitFor({ state: 'hidden' });
}

/** Starts the entry that the tutorial has registered, as Claude Code would. */
async function callAsAgent({ home }, call) {
  const { mcpServers } = JSON.parse(readFileSync(join(home, '.claude.json'), 'utf8'));
  const agent = await startEntry(mcpServers.hallvi, home);
  let outcome = (await agent.client.callTool(call, undefined, { timeout: 120_000 })).structuredContent;
  while (outcome.timedOut) outcome = await agent.wait(outcome.handle);
  expect(outcome).toMatchObject({ status: 'completed', result: { release: 2, address: `https://${domain}` } });
}

/** The reader waits for the work that a button has started. */
async function untilIdle(hallvi) {
  const { applications } = await ok(hallvi.http('GET', '/api/applications'));
  for (const item of applications) {
    const inspect = () => hallvi.application(item).inspect();
    await expect.poll(async () => (await inspect()).main.status, { timeout: 600_000, interval: 500 }).toBe('idle');
    expect((await inspect()).executions.filter(({ status }) => status !== 'succeeded')).toEqual([]);
  }
}
