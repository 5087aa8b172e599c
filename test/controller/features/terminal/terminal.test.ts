import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { drawOutput } from '../../../../renderer/terminal/drawing.ts';
import { button, goTo, link, messageBox } from '../../../renderer/owner.ts';
import { terminalOn } from '../../../renderer/terminal.ts';
import { checkScreen, startBrowser } from '../../../support/browser.ts';
import { cleanUp, shared } from '../../../support/clean-up.ts';
import { startDesktop } from '../../../support/desktop.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { describeWith, findProgram } from '../../../support/needs.ts';
import { filesHolding, until } from '../../../support/scratch.ts';
import { startSshServer } from '../../../support/ssh-server.ts';

describe('a flood that waits to be drawn', () => {
  const flood = Buffer.from(`${'y\r\n'.repeat(1_000_000)}^C\r\n$ `);
  async function drawn(key) {
    const pieces = [];
    let press;
    const terminal = {
      onData(listener) {
        press = listener;
        return { dispose() {} };
      },
      write(bytes, done) {
        if (pieces.push(bytes) === 3) press(key);
        setImmediate(done);
      },
    };
    const chunks = [0, 1, 2, 3, 4, 5, 6].map((at) => flood.subarray(at * 500_000, (at + 1) * 500_000));
    await drawOutput(ReadableStream.from(chunks), terminal);
    await until(() => Buffer.concat(pieces).includes('$ '));
    return Buffer.concat(pieces);
  }

  test('is drawn whole', async () => expect((await drawn('a')).equals(flood)).toBe(true));

  test('is skipped up to its end after Ctrl-C', async () => {
    const bytes = await drawn('\x03');
    expect(bytes.length).toBeLessThan(600_000);
    expect(bytes.subarray(-300_000).equals(flood.subarray(-300_000))).toBe(true);
  });
});

/** A process that has ended may wait a while to be collected. */
const isRunning = (pid) => existsSync(`/proc/${pid}/cwd`);

describeWith(['sshd', 'browser', 'script', 'busybox'], 'the terminal', () => {
  const world = shared(async () => {
    const [hallvi, server, browser] = await Promise.all([startHallvi(), startSshServer(), startBrowser()]);
    const app = await hallvi.addApplication({ name: 'shop', host: server.host, permissionMode: 'always-ask' });
    const page = await browser.openAsOwner(hallvi, `${app.path}/terminal`);
    return { hallvi, server, app, page, terminal: terminalOn(page) };
  });

  const unread = [];

  /** A terminal with no screen. Nothing reads what it prints. */
  async function openUnread(app) {
    const { hallvi } = world;
    const closing = new AbortController();
    cleanUp(() => closing.abort());
    const response = await fetch(`${hallvi.url}/api/owner${app.path}/terminals`, {
      method: 'POST',
      headers: { authorization: `Bearer ${hallvi.token()}` },
      body: JSON.stringify({ columns: 80, rows: 24 }),
      signal: closing.signal,
    });
    // Node closes the connection of an unread response once nothing refers to it.
    unread.push(response);
    const route = `/terminals/${response.headers.get('terminal-id')}`;
    const enter = (line) => ok(hallvi.owner('POST', `${route}/input`, { bytes: btoa(`${line}\r`) }));
    return { response, route, enter, close: () => closing.abort() };
  }

  /** Has a shell wait for a command, and gives both process ids. */
  async function occupy(enter, home) {
    const file = join(home, `pids-${performance.now()}`);
    await enter(`sh -c 'echo $PPID $$ >${file}; exec sleep 600'`);
    const pids = await until(() => existsSync(file) && readFileSync(file, 'utf8').match(/\d+/g));
    expect(pids.map(isRunning)).toEqual([true, true]);
    return pids;
  }
  const expectToEnd = (pids) => expect.poll(() => pids.filter(isRunning)).toEqual([]);

  test('loads on first use, asks nobody, takes UTF-8 and colours, and keeps nothing', async () => {
    const { page, terminal, hallvi, app } = world;
    const urls = [];
    let token;
    page.on('request', (request) => {
      urls.push(request.url());
      token ??= request.headers().authorization?.replace('Bearer ', '');
    });
    await checkScreen(page, 'terminal-closed');
    await terminal.open();
    expect(urls.filter((url) => /emulator.*\.js/.test(url))).toHaveLength(1);

    await terminal.enter(
      String.raw`word=żółw日本; printf '%s has %s \033[38;2;0;0;200mletters\033[0m\n' $word ${'$'}{#word}`,
    );
    await terminal.sees(/^żółw日本 has 6 letters/m);
    const style = await terminal
      .rows()
      .getByText('letters', { exact: true })
      .evaluate((span) => [getComputedStyle(span).color, getComputedStyle(span).whiteSpace]);
    expect(style).toEqual(['rgb(0, 0, 200)', 'pre']);
    await terminal.enter('ls --color /usr; uptime');
    await terminal.sees(/load average/);
    await checkScreen(page, 'terminal');

    expect(page.problems).toEqual([]);
    expect([token.length > 30, urls.filter((url) => url.includes(token))]).toEqual([true, []]);
    expect(await page.context().cookies()).toEqual([]);
    expect([filesHolding(hallvi.stateDir, 'żółw'), (await app.inspect()).executions]).toEqual([[], []]);
  });

  test('a full-screen program follows a resize, and so does stty', async () => {
    const { page, terminal, server } = world;
    const size = async (name) => {
      await terminal.enter(`echo ${name} $(stty size)`);
      return (await until(async () => new RegExp(`${name} (\\d+) (\\d+)`).exec(await terminal.screen())))
        .slice(1)
        .map(Number);
    };
    const [rows, columns] = await size('before');
    expect(rows).toBe(await terminal.rows().count());

    await terminal.enter('busybox vi note');
    await expect.poll(() => terminal.rows().last().textContent()).toContain('note 1/1');
    expect(await terminal.screen()).not.toContain('before');
    await page.setViewportSize({ width: 900, height: 560 });
    await expect.poll(() => terminal.rows().count()).toBeLessThan(rows);
    await page.keyboard.type('iwritten in vi');
    await page.keyboard.press('Escape');
    await expect.poll(() => terminal.rows().last().textContent()).toMatch(/^-.note.\[Modified/);
    await terminal.enter(':wq');
    await terminal.sees(/before/);
    expect(readFileSync(join(server.home, 'note'), 'utf8')).toBe('written in vi\n');

    const after = await size('after');
    expect(after[0]).toBe(await terminal.rows().count());
    expect(after[1]).toBeLessThan(columns);
  });

  test('Ctrl-C ends a command that floods it, and a long paste arrives whole', async () => {
    const { page, terminal, server } = world;
    await terminal.enter('yes "$(seq -s " " 20)"');
    await terminal.sees(/19 20\n1 2/);
    await page.keyboard.press('Control+c');
    await terminal.enter('echo status $?');
    await terminal.sees(/status 130/);

    const pasted = Array.from({ length: 5_000 }, (_, index) => `line ${index} of a pasted file\n`).join('');
    await terminal.enter('clear; echo ready $?; cat >pasted');
    await terminal.sees(/ready 0/);
    await page.getByLabel('Terminal input').evaluate((input, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData('text/plain', text);
      input.dispatchEvent(new ClipboardEvent('paste', { clipboardData }));
    }, pasted);
    await page.keyboard.press('Control+d');
    const file = join(server.home, 'pasted');
    await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8') === pasted).toBe(true);
  });

  test('a selection joins the draft unsent, the shell outlasts the visit, and Close ends it', async () => {
    const { page, terminal, app, server } = world;
    await link(page, 'Conversation').click();
    await messageBox(page).fill('Why this?');
    await goTo(page, 'Terminal');
    await terminal.enter('clear; echo disk $((99 + 1))% full');
    await terminal.sees(/^disk 100% full/);
    const { x, y } = await terminal.rows().first().boundingBox();
    await page.mouse.click(x + 20, y + 5, { clickCount: 3 });
    await button(page, 'Add selection to message').click();
    await expect
      .poll(() => messageBox(page).inputValue())
      .toBe('Why this?\n\nFrom the terminal:\n```\ndisk 100% full\n```\n');
    expect(await page.getByText('disk 100% full').and(page.locator(':not(textarea)')).count()).toBe(0);
    expect((await app.inspect()).executions).toEqual([]);

    await goTo(page, 'Terminal');
    const pids = await occupy(terminal.enter, server.home);
    await page.keyboard.press('Shift+Tab');
    await page.keyboard.press('Enter');
    await button(page, 'Open a shell').waitFor();
    await expectToEnd(pids);
  });

  test('it says when the connection drops, and why it cannot connect', async () => {
    const { page, terminal, server } = world;
    await terminal.open();
    server.offline = true;
    server.cutConnections();
    await page.getByText('The shell has ended').waitFor();
    await button(page, 'Open a new shell').click();
    await page.getByRole('alert').getByText(`:${server.host.port}`).waitFor();
    server.offline = false;
  });

  test('a flood waits for its reader, and jobs do not wait for the flood', async () => {
    const { hallvi, server } = world;
    const app = await hallvi.addApplication({ host: server.host });
    const { enter, response } = await openUnread(app);
    const copy = join(server.home, 'flood');
    await enter('yes "$(seq -s " " 1000)" | head -c 100000000 | tee flood');
    const printed = () => statSync(copy, { throwIfNoEntry: false })?.size ?? 0;
    const stalledAt = await until(async () => {
      const before = printed();
      await sleep(300);
      return printed() === before && before;
    });
    expect((await app.ask('/run true')).status).toBe('completed');
    expect(printed()).toBeLessThan(50_000_000);
    response.body.pipeTo(new WritableStream()).catch(() => {});
    await expect.poll(printed).toBeGreaterThan(stalledAt + 1_000_000);
  });

  describeWith(['root', 'fish'], 'for a user whose shell is fish', () => {
    test('it opens at its size, and resizes', async () => {
      const { hallvi } = world;
      const server = await startSshServer({ account: { shell: findProgram('fish') } });
      const { enter, route } = await openUnread(await hallvi.addApplication({ host: server.host }));
      const file = join(server.home, 'sizes');
      const sizes = () => existsSync(file) && readFileSync(file, 'utf8');
      await enter('stty size >>sizes');
      await expect.poll(sizes).toBe('24 80\n');
      await ok(hallvi.owner('PUT', `${route}/size`, { columns: 132, rows: 43 }));
      await enter('stty size >>sizes');
      await expect.poll(sizes).toBe('24 80\n43 132\n');
    });
  });

  test('it ends with its application, there is a limit, and no shell outlives a killed Hallvi', async () => {
    const { hallvi, server, app } = world;
    const [local, removed] = [await hallvi.addApplication({ name: 'here' }), await hallvi.addApplication()];
    const pids = [
      ...(await occupy((await openUnread(app)).enter, server.home)),
      ...(await occupy((await openUnread(local)).enter, hallvi.home)),
    ];
    const third = await openUnread(removed);
    const itsPids = await occupy(third.enter, hallvi.home);
    const { response } = await openUnread(app);
    expect([response.status, (await response.json()).error]).toEqual([429, expect.stringContaining('shop, here')]);

    await ok(hallvi.owner('DELETE', removed.path));
    await expectToEnd(itsPids);
    expect((await hallvi.owner('POST', `${third.route}/input`, { bytes: '' })).status).toBe(404);

    expect(pids.filter(isRunning)).toEqual(pids);
    await hallvi.process.kill('SIGKILL');
    await expectToEnd(pids);
  });
});

describeWith(['electron', 'display', 'script'], 'the terminal in the desktop window', () => {
  test('runs a shell on this computer, at the window’s size, and keeps it when the menu shows another screen', async () => {
    const hallvi = await startDesktop();
    const app = await hallvi.addApplication();
    const { window, electron } = hallvi;
    await window.goto(`${hallvi.url}${app.path}/terminal`);
    const terminal = terminalOn(window);
    await terminal.open();
    const rows = await terminal.rows().count();
    // A loop in the terminal's own shell can miss Ctrl-C, and that shell drops what is typed while it handles one.
    await terminal.enter(`sh -c 'trap "echo STOP""PED; exit" INT; while :; do sleep 0.1; echo é $(stty size); done'`);
    await terminal.sees(`é ${rows} `);
    await electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].setSize(900, 600));
    await expect.poll(() => terminal.rows().count()).toBeLessThan(rows);
    await terminal.sees(`é ${await terminal.rows().count()} `);
    await electron.evaluate(({ Menu }) => Menu.getApplicationMenu().items[0].submenu.items[0].click());
    await window.getByRole('navigation', { name: 'Settings', exact: true }).waitFor();
    await window.goBack();
    await terminal.sees('é ');
    await window.locator('.xterm-helper-textarea:focus').waitFor({ state: 'attached' });
    await window.keyboard.press('Control+c');
    await terminal.sees('STOPPED');
    await terminal.enter('exit');
    await window.getByText('The shell has ended').waitFor();
  });
});
