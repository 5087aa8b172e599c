import { expect, test } from 'vitest';
import { describeWith } from '../support/needs.ts';
import { startSshServer } from '../support/ssh-server.ts';
import { addSite, watched } from '../support/watching.ts';
import { link, region, startOwner } from './owner.ts';

describeWith(['browser', 'sshd'], 'what a server says of its applications', () => {
  test('its answer is not their uptime, and none of them is green once it does not answer', async () => {
    const [{ hallvi, open }, server] = await Promise.all([startOwner(), startSshServer()]);
    const { app } = await addSite(hallvi, { name: 'Shop', host: server.host });
    await watched(hallvi, await hallvi.addApplication({ name: 'Wiki', host: server.host })).check();
    await app.check();
    const page = await open('/');
    const row = (name) => region(page, 'Applications').getByRole('listitem').filter({ hasText: name });
    await row('Shop').getByText('100% up').waitFor();
    expect(await row('Wiki').getByText('% up').count()).toBe(0);

    expect((await app.condition()).tone).toBe('live');
    server.offline = true;
    server.cutConnections();
    await link(page, 'Servers').click();
    await page.getByText('Not known now').waitFor();
    expect(await page.getByRole('main').locator('.status.good').count()).toBe(0);
  });
});
