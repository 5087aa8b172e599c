import { expect, test } from 'vitest';
import { button, goTo, link, region, startOwner } from '../renderer/owner.ts';
import { startBackupServer } from '../support/backups.ts';
import { checkScreen } from '../support/browser.ts';
import { describeWith } from '../support/needs.ts';
import { addCustomers, visit } from '../support/previews.ts';

describeWith(['browser', 'docker'], 'A project’s screen', () => {
  test('takes the owner from staging and a preview with data to a promotion, and ends the preview', async () => {
    const [{ hallvi, open }, server] = await Promise.all([
      startOwner(),
      startBackupServer(['local/busybox:1', 'local/postgres:1']),
    ]);
    const shop = await addCustomers({ hallvi, server }, {}, { name: 'Shop' });
    const { result: first } = await shop.must('/deploy');
    await shop.addRows();
    await shop.must(`/backup plan ${server.home}/backups`);
    const staged = shop.push('next', { 'index.html': 'v2' });
    shop.push('feature/larger-basket', { 'index.html': 'v3' });

    const page = await open(shop.path);
    page.setDefaultTimeout(90_000);
    const dialog = page.getByRole('dialog');
    const sidebar = page.getByRole('navigation', { name: 'Hallvi' });
    const row = (name) => page.getByRole('listitem', { name });
    async function approve() {
      await button(region(page, 'Approval'), 'Approve').click();
      await region(page, 'Approval').waitFor({ state: 'detached' });
    }
    async function dismiss(text) {
      await page.getByRole('status').getByText(text).waitFor();
      await button(page, 'Dismiss').click();
    }
    async function checkAtEachWidth(name) {
      const usual = page.viewportSize();
      await page.setViewportSize({ width: 390, height: 1_500 });
      await checkScreen(page, `${name}-phone`);
      const spilling = (all) => all.filter((each) => each.scrollWidth > each.clientWidth).length;
      expect(await page.locator('main, .page').evaluateAll(spilling)).toBe(0);
      await page.setViewportSize({ ...usual, height: 1_200 });
      await checkScreen(page, name);
      await page.setViewportSize(usual);
    }

    await button(page, 'Actions for Shop').click();
    await page.getByRole('menuitem', { name: 'Add an environment' }).click();
    await dialog.getByLabel('Branch').fill('next');
    await button(dialog, 'Add environment').click();
    await button(dialog, 'Deploy').click();
    await region(page, 'Running release').waitFor();
    await link(sidebar, 'Shop').click();
    await row('staging').getByText(staged.slice(0, 7)).waitFor();

    await link(sidebar, 'production').click();
    await goTo(page, 'Variables');
    await button(page, 'Actions for DB_PASSWORD').click();
    await page.getByRole('menuitem', { name: 'Rotate' }).waitFor();
    await page.keyboard.press('Escape');
    await checkAtEachWidth('secrets-in-project');
    await link(sidebar, 'Shop').click();

    await button(page, 'Start a preview').click();
    await dialog.getByLabel('Branch, tag or commit').fill('feature/larger-basket');
    await dialog.getByLabel('Fill it from the newest backup').check();
    await checkScreen(page, 'project-start-preview');
    await button(dialog, 'Start preview').click();
    await region(page, 'Approval').getByText('This copies the data of Shop').waitFor();
    await checkScreen(page, 'project-approval');
    await approve();
    await dismiss('It has no route out.');
    const preview = row('feature/larger-basket');
    await preview.getByText('Checks passed').waitFor();
    await preview.getByText('No route out.').waitFor();
    expect(await visit(await preview.getByRole('link', { name: /^http/ }).getAttribute('href'))).toBe('v3');

    const updated = shop.push('feature/larger-basket', { 'index.html': 'v4' });
    await button(page, 'Update feature/larger-basket').click();
    await button(dialog, 'Update preview').click();
    await dismiss('The preview is the application');
    await preview.getByText(updated.slice(0, 7)).waitFor();

    await button(page, 'Refresh data staging').click();
    await button(dialog, 'Replace its data').click();
    await dismiss('It has the data of the newest backup of Shop');
    await row('staging').getByText('No route out.').waitFor();
    await checkAtEachWidth('project-previews');
    await button(page, 'Withdraw consent').click();
    await button(dialog, 'Withdraw consent').click();
    await page.getByText('The next copy of it asks for your consent').waitFor();

    await shop.change({ permissionMode: 'always-ask' });
    await button(page, 'Promote staging').click();
    await checkScreen(page, 'project-promote');
    await button(dialog, 'Promote to production').click();
    await approve();
    await row('production').getByText(staged.slice(0, 7)).waitFor();
    expect(await visit(first.address)).toBe('v2');
    await button(page, 'Dismiss').waitFor();
    await checkScreen(page, 'project-promoted');
    await button(page, 'Dismiss').click();

    shop.push('broken', { Dockerfile: 'FROM local/busybox:1\nRUN echo "The basket does not compile" && false\n' });
    await button(page, 'Start a preview').click();
    await dialog.getByLabel('Branch, tag or commit').fill('broken');
    await button(dialog, 'Start preview').click();
    await approve();
    await page.getByRole('alert').getByText('The preview did not start').waitFor();
    await page.locator('.output').getByText('The basket does not compile').waitFor();
    await checkScreen(page, 'project-failed');
    await button(page, 'Dismiss').click();

    await link(preview, 'feature/larger-basket').click();
    await region(page, 'Preview').getByText('A preview of feature/larger-basket').waitFor();
    expect(await link(page, 'Backups').count()).toBe(0);
    await checkAtEachWidth('preview');
    await link(page, 'Overview').click();
    await region(page, 'Services').getByRole('listitem').first().waitFor();
    await checkScreen(page, 'preview-overview');
    await goTo(page, 'Variables');
    await button(page, 'Replace DB_PASSWORD').waitFor();
    expect(await page.getByRole('button', { name: /^Rotate|in previews/ }).count()).toBe(0);
    await link(page, 'Deployments').click();
    await button(page, 'Restart').click();
    expect(await button(page, 'Deploy').count()).toBe(0);
    await region(page, 'Approval').waitFor();

    await link(sidebar, /^Home/).click();
    await region(page, 'Needs you').getByText('Shop-feature-larger-basket').waitFor();
    expect(await region(page, 'Applications').getByRole('listitem').count()).toBe(2);
    await checkAtEachWidth('home-project');
    await link(page, '1 preview').click();
    await button(region(page, 'Needs you'), 'Review').click();
    await button(dialog, 'Decline').click();

    await link(preview, 'feature/larger-basket').click();
    await link(page, 'Deployments').click();
    await region(page, 'Running release').waitFor();
    await checkScreen(page, 'preview-deployments');
    await button(page, 'End preview').click();
    await button(dialog, 'End preview').click();
    await approve();
    await dismiss('Nothing of it is left on the server.');
    await preview.waitFor({ state: 'detached' });
    expect(await server.run('docker ps -a --format "{{.Names}}"')).not.toContain('basket');
    expect(page.problems).toEqual([]);
  });
});
