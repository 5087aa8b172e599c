import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { screenshot } from '../support/browser.ts';
import { startDesktop } from '../support/desktop.ts';
import { fillIn, sayWhat, serverFields, trustServer } from '../support/guided-path.ts';
import { bash, passesTest, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { startSshServer } from '../support/ssh-server.ts';

describeWith(['electron', 'display', 'sshd'], 'the desktop app', () => {
  test('an agent asks, the owner approves in the window, Pi works on the server, and evidence comes back', async () => {
    const server = await startSshServer();
    const command = 'echo "checked $((6 * 7))" | tee -a ~/proof\ndf -h . | tail -1';
    const model = await startModelServer(
      passesTest,
      {
        text: 'I will leave a marker and look at the disk.',
        ...bash(command, { intent: 'Write a marker and check free space', ask: 'It writes a file.' }),
      },
      ({ messages }) => `The server printed **${/checked \d+/.exec(messages.at(-1).content)[0]}**.`,
    );
    const { window, cli, url } = await startDesktop();
    const click = (name) => window.getByRole('button', { name, exact: true }).click();

    await window.getByRole('link', { name: 'Add your first application' }).click();
    await sayWhat(window, 'Nothing yet', { Name: 'Shop' });
    await fillIn(window, serverFields(server.host));
    await trustServer(window, server.host);
    await screenshot(window, 'desktop-add-application');
    // Until the server has been checked, the button of that name may yet become Install Docker.
    await window.getByRole('button', { name: /^Continue/, disabled: false }).click();
    await window.getByRole('link', { name: 'Open Shop' }).click();
    await window.getByRole('heading', { name: 'Shop', exact: true }).waitFor();
    const [{ id }] = (await cli(['apps', '--json'])).json.applications;

    const builtIn = await cli(['exec', id, '/run uname', '--json']);
    expect(builtIn.code).toBe(2);
    await click('Approve');
    await window.getByText('Exit 0').waitFor();
    expect(await cli(['wait', builtIn.json.handle, '--json'])).toMatchObject({
      code: 0,
      json: { evidence: [{ exitCode: 0 }] },
    });

    await window.getByRole('link', { name: 'Connect a model' }).click();
    await window.getByLabel('OpenAI-compatible URL').check();
    await window.getByLabel('Base URL').fill(model.url);
    await window.getByLabel('Model', { exact: true }).fill('scripted');
    await click('Save and test');
    await window.getByText('scripted answered').waitFor();
    await screenshot(window, 'desktop-model');

    const asked = await cli(['exec', id, 'Prove that you can reach the server.', '--json']);
    expect(asked).toMatchObject({ code: 2, json: { status: 'waiting-for-approval' } });
    expect(asked.json.attention.page).toBe(`${url}/applications/${id}?chat=${asked.json.chatId}`);
    expect(existsSync(join(server.home, 'proof'))).toBe(false);

    await window.getByRole('link', { name: 'Shop' }).first().click();
    expect(await window.getByRole('region', { name: 'Approval' }).locator('pre').textContent()).toBe(command);
    await window.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
    await screenshot(window, 'desktop-approval');
    await click('Approve');
    await window.getByRole('region', { name: 'Approval' }).waitFor({ state: 'detached' });

    const waited = await cli(['wait', asked.json.handle, '--json']);
    expect(waited).toMatchObject({
      code: 0,
      json: {
        answer: 'The server printed **checked 42**.',
        evidence: [
          { tool: 'server_bash', status: 'succeeded', exitCode: 0, output: expect.stringContaining('checked 42\n') },
        ],
      },
    });
    expect(readFileSync(join(server.home, 'proof'), 'utf8')).toBe('checked 42\n');
    await window.locator('strong', { hasText: 'checked 42' }).waitFor();
    await screenshot(window, 'desktop-answer');
  });
});
