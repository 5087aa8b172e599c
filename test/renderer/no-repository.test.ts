import { expect, test } from 'vitest';
import { checkScreen, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';

const compose = `services:
  blog:
    image: ghost:5
    ports: ["8080:2368"]
    volumes: ["content:/var/lib/ghost/content"]
volumes:
  content:
`;

describeWith(['browser'], 'An application with no repository', () => {
  const rig = shared(async () => {
    const [hallvi, browser] = await Promise.all([startHallvi(), startBrowser()]);
    return { hallvi, browser };
  });
  const button = (page, name) => page.getByRole('button', { name, exact: true });

  async function startAdding(name, kind) {
    const page = await rig.browser.openAsOwner(rig.hallvi);
    await page.getByRole('link', { name: 'Add application' }).first().click();
    await page.getByLabel('Name', { exact: true }).fill(name);
    await page.getByLabel(kind).check();
    return page;
  }

  async function openDeployments(page, name) {
    await button(page, 'Continue').click();
    await page.getByLabel('Decide later').waitFor();
    await page.getByRole('navigation', { name: 'Hallvi' }).getByRole('link', { name }).click();
    await page.getByRole('link', { name: 'Deployments' }).click();
  }

  test('is added from a chosen Compose file, which the owner then edits', async () => {
    const page = await startAdding('Blog', 'A Compose file');
    const choose = (buffer) =>
      page.locator('[type=file]').setInputFiles({ name: 'docker-compose.yml', mimeType: 'text/yaml', buffer });
    await choose(Buffer.from(`# Café\n${compose}`, 'latin1'));
    await page.getByRole('alert').getByText('is not UTF-8 text').waitFor();
    await choose(Buffer.from(`\uFEFF${compose}`, 'utf16le'));
    await expect.poll(() => page.getByLabel('Compose file', { exact: true }).inputValue()).toBe(compose);
    await checkScreen(page, 'add-compose');
    await openDeployments(page, 'Blog');

    await button(page, 'Edit files').click();
    const text = page.getByLabel('compose.yaml', { exact: true });
    await text.fill(compose.replace('    ports', '   ports'));
    await button(page, 'Save').click();
    await page.getByRole('alert').getByText('is not valid YAML').waitFor();
    await text.fill(compose.replace('    ports', '    environment: { MAIL_PASSWORD: s3nd-0ur-mail }\n    ports'));
    await button(page, 'Add a file').click();
    await page.getByLabel('Path').fill('config/routes.yaml');
    await page.getByLabel('config/routes.yaml', { exact: true }).fill('routes: {}');
    await checkScreen(page, 'edit-files');
    await button(page, 'Save').click();
    await page.getByRole('status').getByText('MAIL_PASSWORD').waitFor();
    await checkScreen(page, 'deployments-no-repository');

    const id = /applications\/([^/]+)/.exec(page.url())[1];
    expect((await ok(rig.hallvi.owner('GET', `/applications/${id}/deployments`))).recipe.files).toEqual([
      { path: 'compose.yaml', content: expect.stringContaining(`MAIL_PASSWORD: "\${MAIL_PASSWORD}"`) },
      { path: 'config/routes.yaml', content: 'routes: {}' },
    ]);
    expect(page.problems).toEqual([]);
  });

  test('is added from an image, and given a login to its registry', async () => {
    const page = await startAdding('Shop', 'An image');
    await page.getByLabel('Image', { exact: true }).fill('ghcr.io/you/shop:main');
    await page.getByLabel('Its HTTP port').fill('3000');
    await checkScreen(page, 'add-image');
    await openDeployments(page, 'Shop');
    await button(page, 'Edit files').click();
    expect(await page.getByLabel('compose.yaml', { exact: true }).inputValue()).toMatch(/shop:main.*3000/s);
    await button(page, 'Cancel').click();

    await button(page, 'Registry logins').click();
    await page.getByLabel('Registry', { exact: true }).fill('https://GHCR.io/you');
    await page.getByLabel('User').fill('you');
    await page.getByLabel('Token or password').fill('a-t0ken-of-ours');
    await button(page, 'Save').click();
    await page.getByText('It signs in to ghcr.io.').waitFor();
    await button(page, 'Registry logins').click();
    await checkScreen(page, 'registry-logins');
    await button(page, 'Remove the login to ghcr.io').click();
    await button(page, 'Remove').click();
    await page.getByText('It signs in to').waitFor({ state: 'detached' });
    expect(page.problems).toEqual([]);
  });
});
