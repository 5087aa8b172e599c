import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { addSite, startSite } from '../support/watching.ts';
import { button, goTo, link, region, startOwner } from './owner.ts';

/** A day that no test could wait for, with a night asleep and a short outage. */
function writeYesterday(hallvi, applicationId) {
  const db = new Database(join(hallvi.stateDir, 'hallvi.db'));
  const add = db.prepare('INSERT INTO samples VALUES (?, ?, ?, 1, ?, 1, ?, 1, ?, 1, ?, 1)');
  db.transaction(() => {
    for (let ago = 5; ago < 1_440; ago++) {
      if (ago > 600 && ago < 900) continue;
      const wave = Math.sin(ago / 70) + Math.sin(ago / 13) / 3;
      const at = (Math.floor(Date.now() / 60_000) - ago) * 60;
      add.run(applicationId, at, ago > 300 && ago < 312 ? 0 : 100, 90 + 30 * wave, 22 + 12 * wave, 58 + 4 * wave, 41);
    }
  })();
  db.close();
}

describeWith(['browser'], 'the Overview', () => {
  test('says whether it is well, charts the day with its gaps, and hands an outage to Pi', async () => {
    const { hallvi, open } = await startOwner();
    await hallvi.connectModel(await startModelServer('The database was restarting.'));
    const { site, app } = await addSite(hallvi, { name: 'Shop', host: { kind: 'local' } });
    writeYesterday(hallvi, app.id);
    const page = await open(`${app.path}/overview`);
    await goTo(page, 'Alerts');
    await button(page, 'Check settings').click();
    await page.getByLabel('Seconds between checks').fill('900');
    await button(page, 'Save').click();
    await page.getByText('Every 900 seconds').waitFor();
    await checkScreen(page, 'alerts');
    await link(page, 'Overview').click();
    await region(page, 'Checks').getByText('Checked every 15 min').waitFor();
    await page.getByRole('listitem', { name: 'Address' }).getByText('Passed').waitFor();

    const uptime = page.getByRole('slider', { name: 'Uptime over time' });
    await uptime.press('End');
    for (let tens = 0; tens < 5; tens++) await uptime.press('PageDown');
    expect(await uptime.getAttribute('aria-valuetext')).toMatch(/Not observed$/);
    await uptime.press('Home');
    expect(await uptime.getAttribute('aria-valuetext')).toMatch(/Up 100%, Down 0%$/);

    site.status = 502;
    await app.check(2);
    await button(page, 'Check now').click();
    await region(page, 'Incident').getByRole('heading', { name: 'The address answers HTTP 502' }).waitFor();
    await checkScreen(page, 'overview-outage');
    await link(page.getByRole('navigation', { name: 'Hallvi' }), /Trouble$/).waitFor();
    await button(page, 'Investigate').click();
    await page.getByText('The database was restarting.').waitFor();

    site.status = 200;
    await app.check();
    await link(page, 'Overview').click();
    await region(page, 'Past incidents').getByText('recovered after').waitFor();
    await checkScreen(page, 'overview-well');

    const hook = await startSite();
    await goTo(page, 'Webhook');
    await page.getByLabel('Webhook address').fill(`${hook.url}/topic`);
    await checkScreen(page, 'settings-webhook');
    await button(page, 'Send a test and save').click();
    await page.getByText(`Notifications go to ntfy at ${new URL(hook.url).host}`).waitFor();
    expect(page.problems).toEqual([]);
  });
});
