import { existsSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { startHallvi } from '../support/hallvi.ts';
import { bash, call, startModelServer } from '../support/model-server.ts';
import { describeWith } from '../support/needs.ts';
import { startSshServer } from '../support/ssh-server.ts';
import { button } from './owner.ts';

function write(folder, name, text) {
  const file = join(folder, name);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}

// With SCREENSHOTS=1 this saves test-results/readme-light.png, which is docs/screenshot.png.
describeWith(['browser', 'sshd'], 'the README’s screen', () => {
  test('an agent asks why uploads fail, and Pi deletes nothing until the owner approves', async () => {
    const [server, hallvi, browser] = await Promise.all([
      startSshServer(),
      startHallvi(),
      startBrowser({ viewport: { width: 1_180, height: 860 }, deviceScaleFactor: 2 }),
    ]);
    write(hallvi.home, '.ssh/config', 'Host shop-1\n HostName 127.0.0.1\n');
    write(server.home, 'shop/app.log', 'POST /uploads 500 ENOSPC: no space left on device\n');
    const oldExport = write(server.home, 'shop/exports/orders-2025.csv', '');
    truncateSync(oldExport, 38 * 2 ** 30);

    await hallvi.connectModel(
      await startModelServer(
        bash('tail -n 50 shop/app.log', { intent: 'Read the latest errors' }),
        bash('ls -lhS shop/exports', { intent: 'Find what fills the disk' }),
        call('save_record', { title: 'The disk is full', status: 'warning', nextStep: 'Delete old exports.' }),
        {
          text: 'Uploads fail with `ENOSPC`: the disk is full. Last year’s order exports take **38 GB**.',
          ...bash("find shop/exports -name 'orders-2025*.csv' -print -delete\ndf -h .", {
            intent: 'Delete last year’s order exports',
            ask: 'The exports cannot be brought back.',
          }),
        },
        'There is room again.',
      ),
    );
    const host = { ...server.host, address: 'shop-1' };
    const shop = await hallvi.addApplication({ name: 'Shop', host, permissionMode: 'pi-decides' });
    for (const name of ['Plausible', 'Team wiki']) await hallvi.addApplication({ name, host });
    const request = await shop.send('Image uploads answer 500 in production. Find out why.', { origin: 'mcp' });

    const page = await browser.openAsOwner(hallvi, (await request.until('waiting-for-approval')).attention.page);
    // Inter, where it is installed, is closer to a desktop's own font than a server's default is.
    await page.evaluate(() => document.documentElement.style.setProperty('--font', 'Inter, system-ui'));
    await page.getByRole('button', { name: 'Approve', disabled: false }).waitFor();
    await checkScreen(page, 'readme');
    expect(existsSync(oldExport)).toBe(true);
    await button(page, 'Approve').click();
    await request.until('completed');
    expect(existsSync(oldExport)).toBe(false);
  });
});
