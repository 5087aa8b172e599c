import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connectFakeHub, defect, handoffsOf } from '../controller/features/handoffs/rig.ts';
import { checkScreen } from '../support/browser.ts';
import { cleanUp, shared } from '../support/clean-up.ts';
import { startDesktop } from '../support/desktop.ts';
import { waitsFor } from '../support/hallvi.ts';
import { startLinuxDesktop } from '../support/linux-desktop.ts';
import { bash, call, passesTest, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { projectRoot } from '../support/scratch.ts';
import { addSite } from '../support/watching.ts';

describeWith(['electron', 'display', 'linuxDesktop'], 'the tray, on a real panel and notification server', () => {
  const rig = shared(async () => {
    const desktop = await startLinuxDesktop();
    const [tray, notifications] = await Promise.all([desktop.startPanel(), desktop.startNotifications()]);
    const hallvi = await startDesktop({ env: desktop.env });
    const model = await startModelServer(passesTest);
    await hallvi.connectModel(model);
    await hallvi.owner('POST', '/model/test', {});
    return { desktop, tray, notifications, hallvi, model };
  });

  async function addApplication(name, permissionMode = 'always-ask') {
    const application = await rig.hallvi.addApplication({ name, permissionMode });
    cleanUp(() => application.stop());
    return application;
  }

  /** The panel must be given that very picture. Its bytes are ARGB, and Electron's are BGRA. */
  async function expectIcon(name) {
    const file = join(projectRoot, 'electron', 'icons', `${name}.png`);
    const read = ({ nativeImage }, path) => nativeImage.createFromPath(path).toBitmap().toString('base64');
    const wanted = Buffer.from(await rig.hallvi.electron.evaluate(read, file), 'base64').swap32();
    expect(wanted.length).toBeGreaterThan(0);
    // The two round a half-transparent edge differently.
    const matches = (shown) => wanted.every((byte, at) => wanted[at - (at % 4)] < 255 || byte === shown[at]);
    await expect.poll(async () => matches(await rig.tray.icon()), { message: `icon ${name}` }).toBe(true);
  }

  const isWhollyOnShow = (locator) =>
    locator.evaluate((element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return top >= 0 && bottom <= innerHeight;
    });

  test('the icon and the menu follow idle, working and the count of what needs the owner', async () => {
    const { tray, hallvi } = rig;
    const always = ['Open Hallvi', 'Open in browser', 'Servers', 'Settings', 'Quit Hallvi'];
    expect(await tray.labels()).toEqual(['Nothing needs you', ...always]);
    await expectIcon('idle');

    await (await addApplication('Shop', 'bypass')).send(`/run ${waitsFor('go')}`);
    await expectIcon('working');
    await (await addApplication('Blog')).ask('/run true');
    await expectIcon('waiting-1');
    await (await addApplication('Wiki')).ask('/run true');
    await expectIcon('waiting-2');
    writeFileSync(join(hallvi.home, 'go'), '');

    await expect
      .poll(async () => (await tray.labels()).toSorted())
      .toEqual(
        [
          '2 things need you',
          'Blog: Review “Run a command”',
          'Wiki: Review “Run a command”',
          ...['Shop', 'Blog', 'Wiki'].map((name) => `${name}: New application`),
          ...always,
        ].toSorted(),
      );
  });

  test('two clicks take the owner from the tray to approved, with the whole command on show', async () => {
    const { tray, hallvi, notifications } = rig;
    const command = `${Array.from({ length: 12 }, (_, line) => `echo step ${line}`).join('\n')}\ntouch ~/approved`;
    const request = await (await addApplication('Mail')).send(`/run ${command}`);

    const small = await hallvi.windowFrom(() => tray.choose('Mail: Review “Run a command”'));
    const approve = small.getByRole('button', { name: 'Approve', disabled: false });
    expect(await small.locator('pre').textContent()).toBe(command);
    await expect.poll(() => isWhollyOnShow(approve)).toBe(true);
    expect(await isWhollyOnShow(small.locator('pre'))).toBe(true);
    await checkScreen(small, 'small-window');
    await small.keyboard.press('Enter');
    expect(existsSync(join(hallvi.home, 'approved'))).toBe(false);

    await Promise.all([small.waitForEvent('close'), approve.click().catch(() => {})]);
    await request.until('completed');
    expect(existsSync(join(hallvi.home, 'approved'))).toBe(true);
    await expectIcon('idle');
    await expect.poll(notifications.showing).toBe(0);
  });

  test('a command longer than the screen has to be scrolled past to reach Approve', async () => {
    await (await addApplication('Long')).send(`/run ${'echo line\n'.repeat(200)}echo last`);
    const small = await rig.hallvi.windowFrom(() => rig.tray.choose('Long: Review “Run a command”'));
    const approve = small.getByRole('button', { name: 'Approve', disabled: false });
    expect(await isWhollyOnShow(approve)).toBe(false);
    expect(await small.evaluate(() => outerHeight <= screen.availHeight)).toBe(true);
    expect(await small.locator('pre').evaluate((pre) => pre.scrollHeight <= pre.clientHeight)).toBe(true);
  });

  test('a notification opens its approval, and a decision made elsewhere clears it everywhere', async () => {
    const { tray, hallvi, notifications } = rig;
    await expect.poll(notifications.showing).toBe(0);
    const application = await addApplication('Forum');
    const first = await application.send('/run echo first');
    await expect.poll(notifications.showing).toBe(1);
    await expect.poll(() => notifications.sent().at(-1)?.title).toBe('Forum needs you');

    const small = await hallvi.windowFrom(notifications.click);
    expect(await small.locator('pre').textContent()).toBe('echo first');
    const second = await application.send('/run echo second');
    // The next approval must not take the place of the one that the owner was reading.
    await Promise.all([small.waitForEvent('close'), first.decline()]);
    await expect.poll(() => notifications.sent().filter(({ title }) => title.startsWith('Forum')).length).toBe(2);

    await second.decline();
    await expect.poll(notifications.showing).toBe(0);
    await expect.poll(async () => (await tray.labels())[0]).toBe('Nothing needs you');
  });

  test('a question from Pi is answered in the small window', async () => {
    const { tray, hallvi, model } = rig;
    model.script(call('ask_for_secret', { name: 'SMTP_KEY', reason: 'Mail needs it' }), 'Asked.', 'Thanks.');
    await (await addApplication('News')).ask('Set up mail');

    const small = await hallvi.windowFrom(() => tray.choose('News: Answer “Mail needs it”'));
    await small.getByLabel('SMTP_KEY').fill('a-long-mail-key');
    await Promise.all([small.waitForEvent('close'), small.keyboard.press('Enter').catch(() => {})]);
    await expect.poll(() => JSON.stringify(model.requests.at(-1))).toContain('stored the secret SMTP_KEY');
  });

  test('what a model wrote stays one line of text, and holds no secret', async () => {
    const { tray, notifications, model } = rig;
    const application = await addApplication('R&D_lab');
    await application.putSecret('TOKEN', 'hunter2-hunter2');
    model.script(bash('true', { intent: '<a href="x">Use</a>\n\u202Ehunter2-hunter2' }));
    await application.ask('Go');

    await expect.poll(() => notifications.sent().at(-1).title).toBe('R&D_lab needs you');
    const [, label] = await tray.labels();
    expect(label).toMatch(/^R&D_lab: Review “<a href="x">Use<\/a> \S/);
    const { body } = notifications.sent().at(-1);
    expect(body).toMatch(/^Review “&lt;a href="x"&gt;Use&lt;\/a&gt; \S/);
    expect(label + body).not.toMatch(/hunter2|\u202E/);
  });

  test('a handoff whose agent stops notifies without its words, and opens its screen', async () => {
    const { tray, hallvi, notifications, model } = rig;
    const [hub, application] = [await connectFakeHub(hallvi), await hallvi.addApplication({ name: 'Store' })];
    cleanUp(() => hallvi.owner('DELETE', application.path));
    const { newest, look } = handoffsOf(hallvi, application);
    model.script(call('hand_off_defect', { ...defect, to: hub.to }), 'Handed off.');
    await application.ask('Why does it fail?');
    const handoff = await newest();
    hub.say(handoff.sessionId, 'All done.');
    await look(handoff);

    const body = `Its agent has stopped: “${defect.title}”`;
    await expect
      .poll(() => notifications.sent().filter(({ title }) => title.includes('Store')))
      .toEqual([{ title: 'A handoff of Store needs you', body }]);
    await expectIcon('waiting-1');
    await tray.choose(`Store: ${body}`);
    await hallvi.window.getByText('Yours to judge').waitFor();

    model.script(call('save_record', { title: 'Checkout', status: 'failed' }), 'It fails.');
    await application.ask('Look');
    await expectIcon('trouble');
  });

  test('trouble shows in the icon and notifies, and Settings can silence each kind of notification', async () => {
    const { tray, hallvi, notifications, model } = rig;
    await tray.choose('Settings');
    await hallvi.window.getByRole('link', { name: 'Desktop' }).click();
    await hallvi.window.getByLabel('waits for me').click();
    await hallvi.window.getByRole('checkbox', { name: 'waits for me', checked: false }).waitFor();
    await checkScreen(hallvi.window, 'settings-desktop');

    const before = notifications.sent().length;
    const application = await addApplication('Photos');
    const silent = await application.send('/run true');
    await expectIcon('waiting-1');
    await silent.decline();
    model.script(call('save_record', { title: 'The disk is full', status: 'failed' }), 'It is full.');
    await application.ask('Look');

    await expectIcon('trouble');
    await expect
      .poll(() => notifications.sent().slice(before))
      .toEqual([{ title: 'Photos is in trouble', body: 'The disk is full · just now' }]);
    await tray.choose('Photos: The disk is full · just now');
    await hallvi.window.getByRole('heading', { name: 'Photos', exact: true }).waitFor();
  });

  test('Open in browser hands the browser a link that signs in once', async () => {
    const { tray, desktop, hallvi } = rig;
    await tray.choose('Open in browser');
    await expect.poll(desktop.opened).toEqual([expect.stringContaining(`${hallvi.url}/#link=`)]);
    const signIn = () => hallvi.http('POST', '/api/owner/sessions', { link: desktop.opened()[0].split('=')[1] });
    expect([(await signIn()).status, (await signIn()).status]).toEqual([200, 401]);
  });
});

describeWith(['electron', 'display', 'linuxDesktop'], 'quitting from the tray', () => {
  test('it asks first during work, and the next start offers Continue and does not tell an outage again', async () => {
    const desktop = await startLinuxDesktop();
    const [tray, notifications] = await Promise.all([desktop.startPanel(), desktop.startNotifications()]);
    const hallvi = await startDesktop({ env: desktop.env });
    const { site, app } = await addSite(hallvi, { name: 'Blog' });
    const told = () => notifications.sent().flatMap(({ title }) => (title.startsWith('Blog') ? title : []));
    site.status = 502;
    await app.check(4);
    await expect.poll(tray.labels).toContain('1 thing needs you');
    await expect.poll(told).toEqual(['Blog is down']);

    const request = await (await hallvi.addApplication({ name: 'Shop' })).send(`/run ${waitsFor('go')}; echo done`);
    await request.printed('started');

    await tray.choose('Quit Hallvi');
    await desktop.answer('Quit and interrupt this work?', 'Keep running');
    expect((await request.read()).status).toBe('working');
    await tray.choose('Quit Hallvi');
    await desktop.answer('Quit and interrupt this work?', 'Quit');
    expect(await hallvi.exited).toEqual([0, null]);

    const again = await startDesktop(hallvi);
    writeFileSync(join(hallvi.home, 'go'), '');
    const small = await again.windowFrom(() => tray.choose('Shop: Continue or stop interrupted work'));
    const proceed = small.getByRole('button', { name: 'Continue' });
    await Promise.all([small.waitForEvent('close'), proceed.click().catch(() => {})]);
    expect((await request.until('completed')).evidence).toMatchObject([{ output: 'started\ndone\n' }]);
    site.status = 200;
    expect((await again.cli(['exec', 'Blog', '/check'])).code).toBe(0);
    await expect.poll(told).toEqual(['Blog is down', 'Blog has recovered']);

    await tray.choose('Quit Hallvi');
    expect(await again.exited).toEqual([0, null]);
  });
});

describeWith(['electron', 'display', 'linuxDesktop'], 'a desktop that shows no notifications', () => {
  test('the tray and Settings say so with the fix, until one is shown again', async () => {
    const desktop = await startLinuxDesktop();
    const tray = await desktop.startPanel();
    const hallvi = await startDesktop({ env: desktop.env });
    const application = await hallvi.addApplication({ permissionMode: 'always-ask' });
    const unseen = await application.send('/run true');

    const warning = 'Notifications are not being shown…';
    await tray.choose(warning);
    await hallvi.window.getByText('start a notification service').waitFor();
    await checkScreen(hallvi.window, 'settings-desktop-no-notifications');

    await desktop.startNotifications();
    await unseen.decline();
    await application.send('/run true');
    await expect.poll(tray.labels).not.toContain(warning);
    expect((await hallvi.owner('GET', '/desktop')).body.settings.notificationProblem).toBeNull();
  });
});
