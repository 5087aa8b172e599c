import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { explainedExitCode } from '../../controller/contract/desktop.ts';
import { findRunning, isStillRunning, restartSignal } from '../../controller/service/entry.ts';
import { cleanUp, shared } from '../support/clean-up.ts';
import { attachTo, desktopPlace, launchDesktop, startDesktop } from '../support/desktop.ts';
import { startHallvi, waitsFor } from '../support/hallvi.ts';
import { startLinuxDesktop } from '../support/linux-desktop.ts';
import { describeWith } from '../support/needs.ts';
import { listen, scratchFolder, until } from '../support/scratch.ts';

describeWith(['electron', 'display', 'linuxDesktop'], 'starting and stopping the desktop app', () => {
  const desktop = shared(() => startLinuxDesktop());
  const answers = async (url) => (await fetch(`${url}/api/desktop`)).json();

  test('on a taken port it offers a free one, and keeps that', async () => {
    const place = await desktopPlace({ env: desktop.env, port: await listen(createServer()) });
    const app = launchDesktop(place, '--hidden');
    await desktop.answer('Hallvi’s port is taken', 'Use a free port');

    const url = await app.running();
    expect(app.output.stderr).toContain(`Port ${place.port} is already in use`);
    expect(await answers(url)).toEqual({ running: true });
    expect(readFileSync(join(place.stateDir, 'port'), 'utf8').trim()).toBe(new URL(url).port);
  });

  test('its window shows before the controller starts, and loads nothing from whatever has its port', async () => {
    let visits = 0;
    const other = createServer((_, response) => response.end(`<p>Visit ${++visits}`));
    const place = await desktopPlace({ env: desktop.env, port: await listen(other) });
    const app = launchDesktop(place, '--remote-debugging-port=0', 'hallvi://open/settings/desktop');
    const window = await attachTo(app);
    const shown = () => getComputedStyle(document.getElementById('root'), '::before').content;
    await expect.poll(() => window.evaluate(shown)).toContain('Starting Hallvi');

    await desktop.answer('Hallvi’s port is taken', 'Use a free port');
    const url = await app.running();
    const successor = await until(() =>
      window
        .context()
        .pages()
        .find((page) => page.url().startsWith(url)),
    );
    await successor.getByRole('checkbox', { name: 'Start at login' }).waitFor();
    expect([window.isClosed(), visits]).toEqual([true, 0]);
  });

  test('a link that comes while it starts is shown in the window that is already open', async () => {
    const other = createServer();
    const place = await desktopPlace({ env: desktop.env, port: await listen(other) });
    const window = await attachTo(launchDesktop(place, '--remote-debugging-port=0'));
    expect((await launchDesktop(place, 'hallvi://open/settings/desktop').ended).code).toBe(0);

    other.close();
    await desktop.answer('Hallvi’s port is taken', 'Try again');
    await window.getByRole('checkbox', { name: 'Start at login' }).waitFor();
    expect(window.context().pages()).toHaveLength(1);
  });

  test('it can be stopped while it starts', async () => {
    const app = launchDesktop(await desktopPlace({ env: desktop.env }));
    await until(() => desktop.windowTitled('^Hallvi$'));
    await app.kill('SIGTERM');
    expect(app.child.exitCode).toBe(0);
  });

  test('it can open the page of a headless controller on its state, or take its place', async () => {
    const headless = await startHallvi();
    const { id } = await headless.addApplication();
    const place = await desktopPlace({ env: desktop.env, home: headless.home });

    const visitor = launchDesktop(place, '--hidden');
    await desktop.answer('Hallvi is already running', 'Open its page');
    await until(() => !visitor.isRunning());
    await expect.poll(desktop.opened).toContain(`${headless.url}/`);
    expect(await answers(headless.url)).toEqual({ running: false });

    const successor = launchDesktop(place, '--hidden');
    await desktop.answer('Hallvi is already running', 'Take its place');
    expect((await headless.process.ended).code).toBe(0);
    const listed = await headless.cli(['apps', '--json', '--controller', await successor.running()]);
    expect(listed.json.applications).toMatchObject([{ id }]);
  });

  test('a database from a newer release is named, shown and left as it is', async () => {
    const place = await desktopPlace({ env: desktop.env });
    const file = join(place.stateDir, 'hallvi.db');
    mkdirSync(place.stateDir);
    new Database(file).exec('PRAGMA user_version = 9999').close();
    const before = readFileSync(file);

    const app = launchDesktop(place);
    await desktop.answer('This Hallvi is older than its data', 'Show the folder');
    await expect.poll(desktop.opened).toContain(place.stateDir);
    await desktop.answer('This Hallvi is older than its data', 'Quit');
    expect(await app.ended).toMatchObject({
      code: explainedExitCode,
      stderr: expect.stringContaining('Install the newer version'),
    });
    expect(readFileSync(file).equals(before)).toBe(true);
  });

  test('an emptied database beside its key is named, and the app starts once it is put back', async () => {
    const headless = await startHallvi();
    const { id } = await headless.addApplication();
    await headless.process.kill('SIGTERM');
    const file = join(headless.stateDir, 'hallvi.db');
    const whole = readFileSync(file);
    writeFileSync(file, '');

    const app = launchDesktop(await desktopPlace({ env: desktop.env, home: headless.home }), '--hidden');
    await until(() => app.output.stderr.includes('hallvi.db is empty'));
    expect(readFileSync(file)).toHaveLength(0);
    writeFileSync(file, whole);
    await desktop.answer('Hallvi cannot open its data', 'Try again');
    const listed = await headless.cli(['apps', '--json', '--controller', await app.running()]);
    expect(listed.json.applications).toMatchObject([{ id }]);
  });

  test('the stop signal ends it at once without asking, and the restart signal lets work finish first', async () => {
    const hallvi = await startDesktop({ env: desktop.env });
    const application = await hallvi.addApplication();
    const finishing = await application.send(`/run ${waitsFor('go')}`);
    await finishing.printed('started');
    hallvi.child.kill(restartSignal);
    await until(() => findRunning(hallvi.stateDir).finishing);
    writeFileSync(join(hallvi.home, 'go'), '');
    expect(await hallvi.exited).toEqual([0, null]);

    const again = launchDesktop(hallvi);
    await again.running();
    expect((await finishing.read()).status).toBe('completed');
    await (await application.send(`/run ${waitsFor('never')}`)).printed('started');
    // Even the owner's own question, left unanswered, must not hold it up.
    const window = await until(() => desktop.windowTitled('^Hallvi$'));
    // A key pressed while the page loads is lost.
    await until(async () => {
      await desktop.run('xdotool', 'windowfocus', window, 'key', 'ctrl+q', 'sleep', '0.3');
      return desktop.windowTitled('Quit and interrupt this work?');
    });
    await again.kill('SIGTERM');
    expect(again.child.exitCode).toBe(0);
    expect(readFileSync(join(hallvi.stateDir, 'hallvi.log'), 'utf8').match(/Hallvi stopped/g)).toHaveLength(2);
  });

  test('start at login writes an entry that starts this Hallvi with no window, whatever its folder is called', async () => {
    const home = join(scratchFolder(), 'Ann’s "100%" $HOME');
    mkdirSync(home);
    const hallvi = await startDesktop({ env: desktop.env, home });
    const entry = join(home, '.config/autostart/hallvi.desktop');
    await hallvi.window.goto(`${hallvi.url}/settings/desktop`);
    const setting = (checked) => hallvi.window.getByRole('checkbox', { name: 'Start at login', checked });
    await setting(false).click();
    await setting(true).click();
    await setting(false).waitFor();
    expect(existsSync(entry)).toBe(false);
    await setting(false).click();
    await setting(true).waitFor();
    await hallvi.electron.close();

    await desktop.run('sh', '-c', 'gio launch "$0" >"$1" 2>&1', entry, join(home, 'printed'));
    const running = await until(() => findRunning(hallvi.stateDir));
    cleanUp(() => process.kill(running.pid) && until(() => !isStillRunning(running)));
    await until(() => readFileSync(join(home, 'printed'), 'utf8').includes(`running at ${hallvi.url}`));
    expect(await desktop.windowTitled('Hallvi')).toBe('');
  });
});
