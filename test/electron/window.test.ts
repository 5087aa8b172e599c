import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { launchDesktop, startDesktop } from '../support/desktop.ts';
import { startLinuxDesktop } from '../support/linux-desktop.ts';
import { describeWith } from '../support/needs.ts';
import { listen, until } from '../support/scratch.ts';

describeWith(['electron', 'display', 'linuxDesktop', 'browser'], 'the window', () => {
  const rig = shared(async () => {
    const desktop = await startLinuxDesktop();
    return { desktop, hallvi: await startDesktop({ env: desktop.env }) };
  });
  const mainWindow = () => rig.hallvi.electron.windows()[0];
  const renderers = () =>
    rig.hallvi.electron.evaluate(({ app }) => app.getAppMetrics().filter(({ type }) => type === 'Tab'));

  test('its page is sandboxed, and is given the token and nothing else', async () => {
    const { window, electron } = rig.hallvi;
    expect(
      await electron.evaluate(({ BrowserWindow }) =>
        BrowserWindow.getAllWindows()[0].webContents.getLastWebPreferences(),
      ),
    ).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false, webviewTag: false });
    expect(
      await window.evaluate(async () => {
        const script = Object.assign(document.createElement('script'), { textContent: 'globalThis.ran = true' });
        document.head.append(script);
        return {
          bridge: Object.keys(globalThis.hallviDesktop),
          node: [typeof require, typeof process],
          inlineScriptRan: 'ran' in globalThis,
          notifications: await Notification.requestPermission(),
        };
      }),
    ).toEqual({ bridge: ['token'], node: ['undefined', 'undefined'], inlineScriptRan: false, notifications: 'denied' });
  });

  test('its menu leads to Servers, and leaves Ctrl+K to the page', async () => {
    const { window, electron, url } = rig.hallvi;
    await window.getByRole('navigation', { name: 'Hallvi' }).waitFor();
    // From the display, since a key that Playwright sends never meets the menu.
    await rig.desktop.run(
      'xdotool',
      'windowfocus',
      '--sync',
      await rig.desktop.windowTitled('Hallvi'),
      'key',
      'ctrl+k',
    );
    await window.getByRole('dialog').getByRole('combobox').waitFor();
    await window.keyboard.press('Escape');

    await electron.evaluate(({ Menu }) => {
      const items = Menu.getApplicationMenu().items.flatMap(({ submenu }) => submenu.items);
      items.find(({ label }) => label === 'Servers').click();
    });
    await window.waitForURL(`${url}/servers`);
    await window.goto(url);
  });

  test('it never leaves its own pages, and only web links open outside', async () => {
    const { hallvi, desktop } = rig;
    let visits = 0;
    const port = await listen(createServer((_, response) => response.end(`<p>Visit ${++visits}`)));
    const foreign = `http://127.0.0.1:${port}`;

    await hallvi.window.evaluate((url) => {
      for (const other of ['file:///no-such-file', 'no-such-scheme://x']) open(other);
      open(`${url}/opened`);
      document.body.append(Object.assign(document.createElement('iframe'), { src: `${url}/framed` }));
      location.href = `${url}/followed`;
    }, foreign);
    await expect.poll(() => desktop.opened().toSorted()).toEqual([`${foreign}/followed`, `${foreign}/opened`]);
    expect([hallvi.electron.windows().length, visits]).toEqual([1, 0]);
    expect(await hallvi.window.evaluate(() => location.origin)).toBe(hallvi.url);

    // Were a foreign page ever loaded in it, that page would get no token.
    await hallvi.window.goto(foreign);
    expect(await hallvi.window.evaluate(() => globalThis.hallviDesktop.token())).toBeNull();
    await hallvi.window.goto(hallvi.url);
  });

  test('closing it frees the renderer and keeps the controller, and a second launch brings it back', async () => {
    const { hallvi } = rig;
    expect(await renderers()).not.toEqual([]);
    await hallvi.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].close());
    await expect.poll(renderers).toEqual([]);
    expect((await (await hallvi.addApplication()).ask('/run true')).status).toBe('completed');

    const window = await hallvi.windowFrom(async () => expect((await launchDesktop(hallvi).ended).code).toBe(0));
    await window.getByRole('navigation', { name: 'Hallvi' }).waitFor();
  });

  test('attention.page leads from a browser to the same card in the app, and decides nothing', async () => {
    const { hallvi, desktop } = rig;
    const application = await hallvi.addApplication({ name: 'Shop', permissionMode: 'always-ask' });
    const request = await application.send('/run echo linked');
    const { attention } = await request.until('waiting-for-approval');

    const page = await (await startBrowser()).open(hallvi.url + attention.page);
    const link = await page.getByRole('link', { name: 'Show this in the Hallvi app' }).getAttribute('href');
    await checkScreen(page, 'sign-in-desktop');
    // As a browser does it: through the handler that the app registered with the desktop.
    await desktop.run('env', `HOME=${hallvi.home}`, 'gio', 'open', link);

    await mainWindow().waitForURL(hallvi.url + attention.page);
    expect(await mainWindow().getByRole('region', { name: 'Approval' }).locator('pre').textContent()).toBe(
      'echo linked',
    );
    expect((await request.read()).status).toBe('waiting-for-approval');
  });

  test.each(['thrown', 'rejected'])('an error that is %s and not caught is logged, and work goes on', async (how) => {
    const { hallvi, desktop } = rig;
    await hallvi.electron.evaluate((_, how) => {
      setTimeout(() => {
        if (how === 'thrown') throw new Error(`It was ${how}`);
        Promise.reject(new Error(`It was ${how}`));
      });
    }, how);
    await until(() => readFileSync(join(hallvi.stateDir, 'hallvi.log'), 'utf8').includes(`It was ${how}`));
    expect((await (await hallvi.addApplication()).ask('/run true')).status).toBe('completed');
    await desktop.answer('Hallvi hit a fault of its own', 'Keep running');
  });

  test('a crashed page is offered a reload, and work goes on meanwhile', async () => {
    const { hallvi, desktop } = rig;
    const ourPage = ({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].webContents.getOSProcessId();
    process.kill(await hallvi.electron.evaluate(ourPage), 'SIGKILL');
    expect((await (await hallvi.addApplication({ name: 'After' })).ask('/run true')).status).toBe('completed');

    await desktop.answer('Hallvi’s window has stopped', 'Reload');
    // Playwright gives up on a page that has crashed.
    const text = ({ BrowserWindow }) => {
      const { webContents } = BrowserWindow.getAllWindows()[0];
      return webContents.isCrashed() || webContents.isLoading()
        ? ''
        : webContents.executeJavaScript('document.body.innerText');
    };
    await expect.poll(() => hallvi.electron.evaluate(text)).toContain('After');
  });
});
