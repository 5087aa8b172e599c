import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startHallvi, waitsFor } from '../support/hallvi.ts';
import { startAdapter } from '../support/mcp.ts';
import { bash, call, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { until } from '../support/scratch.ts';
import { openApp } from './app-host.ts';

describeWith(['browser'], 'the MCP Apps panel', () => {
  const rig = shared(async () => {
    const [hallvi, model] = [await startHallvi(), await startModelServer()];
    await hallvi.connectModel(model);
    const shop = await hallvi.addApplication({ name: 'shop', repositoryUrl: 'https://github.com/acme/shop' });
    const wiki = await hallvi.addApplication({ name: 'wiki <i>', permissionMode: 'always-ask' });
    model.script(
      {
        text: 'I’ll look at the disk first.',
        ...bash('echo "/dev/sda1  38G  15G  41% /"', { intent: 'Check the disk' }),
      },
      call('save_record', { title: 'Disk has room', status: 'verified', checks: [{ name: 'Disk', passed: true }] }),
      'The disk is **41%** full. <img src=x onerror=alert(1)> See [the guide](https://example.com/guide).',
    );
    await shop.ask('How full is the disk?');
    const waiting = await wiki.send('/run rm -r ~/old-uploads');
    await waiting.finished();
    return {
      hallvi,
      shop,
      wiki,
      waiting,
      browser: await startBrowser(),
      agent: await startAdapter(hallvi.url),
    };
  });

  async function openPanel({ agent = rig.agent, ...options } = {}) {
    const app = await openApp(rig.browser, agent.client, 'hallvi_open', options);
    await app.panel.getByRole('heading', { name: 'shop' }).waitFor();
    return { ...app, calls: (name) => app.calls(`hallvi_${name}`) };
  }

  test('the overview shows each condition and what needs the owner, and offers no way to decide', async () => {
    const { panel, heard, check } = await openPanel();
    expect(heard.slice(0, 2)).toMatchObject([
      {
        method: 'ui/initialize',
        params: { protocolVersion: '2026-01-26', appInfo: { name: 'hallvi' }, appCapabilities: {} },
      },
      { method: 'ui/notifications/initialized' },
    ]);
    expect(await panel.getByRole('listitem').first().innerText()).toMatch(/shop\s+acme\/shop\s+Checks passed/);
    expect(await panel.getByRole('region', { name: 'wiki <i> needs your approval' }).innerText()).toContain(
      'Run a command · This computer',
    );
    expect(await panel.getByRole('button', { name: /approve|decline|continue|stop/i }).count()).toBe(0);
    await check('panel-overview');
  });

  test('an http address is copied, or shown to be copied where the host forbids that', async () => {
    const address = `${rig.hallvi.url}/applications/${rig.wiki.id}?chat=${rig.wiki.mainChatId}`;
    const { page, button, sent } = await openPanel();
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await button('Copy address').last().click();
    await button('Copied').waitFor();
    expect([await page.evaluate(() => navigator.clipboard.readText()), sent('ui/open-link')]).toEqual([address, []]);

    const strict = await openPanel({ allow: '' });
    await strict.button('Copy address').last().click();
    expect(await strict.panel.getByLabel('Address to copy').inputValue()).toBe(address);
  });

  test('an https address is opened through the host, whose theme wins over the system’s', async () => {
    const agent = await startAdapter(rig.hallvi.url, '--ui-url', 'https://hallvi.example');
    const { page, button, sent, inFrame } = await openPanel({ agent, theme: 'dark' });
    await button('Open').first().click();
    await expect.poll(() => sent('ui/open-link')).toEqual([{ url: 'https://hallvi.example/' }]);

    const isLight = () => inFrame(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) > 128);
    expect(await isLight()).toBe(false);
    await page.emulateMedia({ colorScheme: 'dark' });
    await page.evaluate(() =>
      globalThis.tell({ method: 'ui/notifications/host-context-changed', params: { theme: 'light' } }),
    );
    await expect.poll(isLight).toBe(true);
  });

  test('the operator tab shows the turns as text, sends a request and follows it', async () => {
    const { panel, button, sent, later, check } = await openPanel();
    await button('Ask Pi about shop').click();
    await panel.getByText('<img src=x onerror=alert(1)>').waitFor();
    await panel.getByRole('link', { name: 'the guide' }).click();
    await expect.poll(() => sent('ui/open-link')).toEqual([{ url: 'https://example.com/guide' }]);

    await panel.getByLabel('Request').fill(`/run ${waitsFor('panel')}`);
    await panel.getByLabel('Request').press('Enter');
    await later(panel.getByText('started', { exact: true }));
    expect([await panel.getByLabel('Request').inputValue(), await panel.getByText(/^MCP · /).count()]).toEqual(['', 1]);
    await check('panel-operator');
    writeFileSync(join(rig.hallvi.home, 'panel'), '');
    await later(panel.getByRole('article').last().getByText('Done', { exact: true }));
  });

  test('a send whose answer is lost keeps the text, and sending again runs it once', async () => {
    let lost = false;
    async function through({ name }, pass) {
      const result = await pass();
      if (name !== 'hallvi_exec' || lost) return result;
      lost = true;
      return { isError: true, content: [] };
    }
    const { panel, button, calls } = await openPanel({ through });
    await button('Operator').click();
    await panel.getByLabel('Request').fill('/run echo only-once');
    await button('Send').click();
    await panel.getByRole('alert').waitFor();
    await button('Send').click();
    await expect.poll(() => panel.getByLabel('Request').inputValue()).toBe('');
    const [first, second] = calls('exec');
    expect(second).toEqual(first);
  });

  test('it reads every 1.5 seconds while Pi works, every 8 otherwise, and not while hidden or torn down', async () => {
    let standing = { status: 'idle', waitingFor: null };
    const through = ({ name }, pass) =>
      name === 'hallvi_conversation' ? { structuredContent: { ...standing, turns: [] } } : pass();
    const { page, button, heard, calls, inFrame } = await openPanel({ through });
    await inFrame(() => {
      globalThis.pauses = [];
      const { setTimeout: real } = globalThis;
      globalThis.setTimeout = (work, ms, ...more) => {
        globalThis.pauses.push(ms);
        return real(work, ms, ...more);
      };
    });
    const paused = (ms) => until(() => inFrame((ms) => globalThis.pauses.includes(ms), ms));
    const setHidden = (value) =>
      inFrame((value) => {
        Object.defineProperty(document, 'hidden', { value, configurable: true });
        document.dispatchEvent(new Event('visibilitychange'));
      }, value);
    /** Messages arrive in order, so all that the panel sent before answering this have been heard. */
    async function askHostQuestion(method) {
      const id = `host-${heard.length}`;
      await page.evaluate((message) => globalThis.tell(message), { id, method, params: {} });
      await until(() => heard.some((message) => message.id === id && message.result));
    }
    async function expectNoReads() {
      await askHostQuestion('ping');
      const before = calls('conversation').length;
      await page.clock.fastForward(30_000);
      await askHostQuestion('ping');
      expect(calls('conversation')).toHaveLength(before);
    }

    await button('Operator').click();
    await paused(8_000);
    expect(await inFrame(() => globalThis.pauses.includes(1_500))).toBe(false);
    await setHidden(true);
    await expectNoReads();
    standing = { status: 'working', waitingFor: null };
    await setHidden(false);
    await paused(1_500);
    await askHostQuestion('ui/resource-teardown');
    await button('Operator').waitFor({ state: 'detached' });
    await expectNoReads();
  });

  test('a failed read is shown as one, and a decision made in Hallvi clears the wait', async () => {
    let failing = false;
    const failure = {
      isError: true,
      structuredContent: { error: { code: 'unreachable', message: 'Nothing answered.' } },
    };
    const { panel, later } = await openPanel({ through: (_, pass) => (failing ? failure : pass()) });
    failing = true;
    await later(panel.getByText('Nothing answered. What is shown may be out of date.'));
    failing = false;
    await rig.waiting.decline();
    await later(panel.locator('main:not(:has(.panel.waiting, .problem))'));
  });
});
