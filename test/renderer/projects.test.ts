import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { makeRepository } from '../support/repository.ts';
import { startSshServer } from '../support/ssh-server.ts';
import { button, chooseAction, goTo, link, region, startOwner } from './owner.ts';

describeWith(['browser'], 'Projects', () => {
  const owner = shared(startOwner);

  const read = (path) => ok(owner.hallvi.owner('GET', path));
  const put = (path, body) => ok(owner.hallvi.owner('PUT', path, body));
  const valuesOf = async ({ id }) =>
    (await read(`/applications/${id}/variables`)).variables.map(({ name, value, shared }) => [name, value, shared]);
  const sidebar = (page) => page.getByRole('navigation', { name: 'Hallvi' });
  async function choose(page, application, item) {
    await button(page, `Actions for ${application}`).click();
    await page.getByRole('menuitem', { name: item }).click();
    return page.getByRole('dialog');
  }
  async function submit(page, name) {
    await button(page.getByRole('dialog'), name).click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  }

  describeWith(['sshd'], 'with a server that Hallvi does not know', () => {
    test('an environment is added on it, after its key was shown', async () => {
      const { host } = await startSshServer();
      const blog = await owner.hallvi.addApplication({ name: 'Blog', host: null });
      const page = await owner.open('/');
      const dialog = await choose(page, 'Blog', 'Add an environment');
      await dialog.getByLabel('Server').selectOption('A new server…');
      const typed = { Address: host.address, User: host.user, Port: `${host.port}`, 'Key file': host.identityFile };
      for (const [label, text] of Object.entries(typed)) await dialog.getByLabel(label, { exact: true }).fill(text);
      await button(dialog, 'Connect').click();
      await dialog.getByText(host.hostKeyFingerprint).waitFor();
      await checkScreen(page, 'project-environment-new-server');
      await button(dialog, 'Trust this key and add environment').click();
      await button(dialog, 'Deploy').waitFor();
      const staging = (await read('/overview')).applications.find(({ name }) => name === 'Blog-staging');
      expect(staging.host).toMatchObject({ address: host.address, port: host.port });
      for (const { id } of [staging, blog]) await ok(owner.hallvi.owner('DELETE', `/applications/${id}`));
    });
  });

  test('an environment is added in one step, and its variables are compared, shared and overridden', async () => {
    const repository = makeRepository();
    repository.git('branch', 'next');
    const shop = await owner.hallvi.addApplication({ name: 'Shop', host: null, repositoryUrl: repository.folder });
    for (const name of ['SESSION_SECRET', 'MAIL_TOKEN'])
      await put(`${shop.path}/secrets/${name}`, { value: `the-real-${name}` });
    await put(`${shop.path}/variables/LOG_LEVEL`, { value: 'info' });
    await put(`${shop.path}/variables/CURRENCY`, { value: 'EUR' });

    const page = await owner.open('/');
    const dialog = await choose(page, 'Shop', 'Add an environment');
    await dialog.getByLabel('Branch').fill('nxet');
    await button(dialog, 'Add environment').click();
    await dialog.getByRole('alert').getByText('nxet').waitFor();
    await checkScreen(page, 'project-add-environment');
    await dialog.getByLabel('Branch').fill('next');
    await dialog.getByLabel('Mode').selectOption('always-ask');
    await button(dialog, 'Add environment').click();
    await dialog.getByText('got new values: SESSION_SECRET').waitFor();
    await dialog.getByText('that it needs: MAIL_TOKEN').waitFor();
    await checkScreen(page, 'project-environment-added');
    await submit(page, 'Later');

    expect(await region(sidebar(page), 'In Shop').getByRole('link').allInnerTexts()).toEqual(['production', 'staging']);
    await link(sidebar(page), 'Shop').click();
    await page
      .getByRole('listitem', { name: 'staging' })
      .getByText('Deploys next · No server yet · Always ask')
      .waitFor();
    const staging = (await read('/overview')).applications.find(({ name }) => name === 'Shop-staging');
    const projectScreen = page.url();

    await button(page, 'Share LOG_LEVEL').click();
    await submit(page, 'Save variable');
    await link(sidebar(page), 'staging').click();
    await goTo(page, 'Variables');
    await page.getByText('Shared by the project').waitFor();
    expect(await button(page, 'Actions for LOG_LEVEL').count()).toBe(0);
    await button(page, 'Override LOG_LEVEL').click();
    await dialog.getByRole('textbox').fill('debug');
    await submit(page, 'Replace value');
    await page.getByText('Overrides the project’s value').waitFor();

    await link(sidebar(page), 'Shop').click();
    expect(page.url()).toBe(projectScreen);
    await page.getByRole('row', { name: /^LOG_LEVEL differs info Shared debug Overrides/ }).waitFor();
    await page.getByRole('row', { name: 'MAIL_TOKEN differs A secret Not set' }).waitFor();
    expect(await page.content()).not.toContain('the-real-');
    await checkScreen(page, 'project');
    await page.getByLabel('Only differences').check();
    await page.getByRole('rowheader', { name: 'CURRENCY' }).waitFor({ state: 'detached' });

    await page.goBack();
    await chooseAction(page, 'LOG_LEVEL', 'Remove override');
    await submit(page, 'Remove override');
    expect(await valuesOf(staging)).toContainEqual(['LOG_LEVEL', 'info', true]);

    await page.goForward();
    await button(page, 'Unshare LOG_LEVEL').click();
    await submit(page, 'Stop sharing');
    for (const each of [shop, staging]) expect(await valuesOf(each)).toContainEqual(['LOG_LEVEL', 'info', undefined]);

    await button(page, 'Start a preview').click();
    await dialog.getByLabel('Branch, tag or commit').fill('next');
    await button(dialog, 'Start preview').click();
    await dialog.getByRole('alert').getByText('server').waitFor();
    expect(await dialog.getByLabel('Branch, tag or commit').inputValue()).toBe('next');
    expect(page.problems).toEqual([]);
  });

  test('an application becomes a project with limits for previews, and another joins and leaves it', async () => {
    const repositoryUrl = 'https://git.example.com/acme/blog';
    const blog = await owner.hallvi.addApplication({ name: 'Blog', host: null, repositoryUrl });
    await owner.hallvi.addApplication({ name: 'Drafts', host: null, repositoryUrl: `${repositoryUrl}.git` });
    const page = await owner.open(blog.path);
    const dialog = await choose(page, 'Blog', 'Put in a project');
    await submit(page, 'Make the project');

    await button(page, 'Edit settings').click();
    await dialog.getByLabel('Previews at a time').fill('2');
    await dialog.getByLabel('Loosest mode').selectOption('always-ask');
    await dialog.getByLabel('Domain').fill('preview.example.com');
    await dialog.getByLabel('reach the internet').check();
    await button(dialog, 'Save').click();
    await dialog.getByRole('alert').getByText('Give a password').waitFor();
    await checkScreen(page, 'project-settings');
    await dialog.getByLabel('Password').fill('for-reviewers');
    await submit(page, 'Save');
    await page.getByText('Under preview.example.com').waitFor();
    const path = new URL(page.url()).pathname;
    expect(await read(path)).toMatchObject({
      hasPassword: true,
      settings: { count: 2, hours: 72, mode: 'always-ask', routeOut: true, pullRequests: false },
    });

    await button(page, 'Rename').click();
    await dialog.getByLabel('Name').fill('Journal');
    await submit(page, 'Rename');
    await page.getByRole('heading', { name: 'Journal' }).waitFor();

    await link(sidebar(page), 'Drafts').click();
    await choose(page, 'Drafts', 'Put in a project');
    expect(await dialog.getByRole('option').allInnerTexts()).toEqual(['A new one of its own', 'Journal']);
    await dialog.getByLabel('Project').selectOption('Journal');
    await dialog.getByLabel('Drafts is its').fill('review');
    await checkScreen(page, 'project-group');
    await submit(page, 'Group them');
    await link(region(sidebar(page), 'In Journal'), 'review').waitFor();

    await choose(page, 'Drafts', 'Take out of its project');
    await submit(page, 'Take it out');
    await link(sidebar(page), 'Drafts').waitFor();
    await choose(page, 'Blog', 'Take out of its project');
    await dialog.getByText('the project goes').waitFor();
    await submit(page, 'Take it out');
    await page.waitForURL(`**${blog.path}`);
    expect(page.problems).toEqual([]);
  });

  test('a secret is allowed in previews, and the recipe keeps what its form does not change', async () => {
    const wiki = await owner.hallvi.addApplication({
      name: 'Wiki',
      host: null,
      repositoryUrl: makeRepository().folder,
    });
    await put(`${wiki.path}/secrets/MAPS_KEY`, { value: 'a-key-for-the-maps' });
    const page = await owner.open(`${wiki.path}/secrets`);
    const isAllowed = async () => (await read(`${wiki.path}/secrets`)).secrets[0].forPreviews;
    await chooseAction(page, 'MAPS_KEY', 'Allow in previews');
    await submit(page, 'Allow in previews');
    await page.getByText('Previews get it').waitFor();
    expect(await isAllowed()).toBe(true);
    await checkScreen(page, 'secrets-previews');
    await chooseAction(page, 'MAPS_KEY', 'Keep from previews');
    await page.getByText('Previews get it').waitFor({ state: 'detached' });
    expect(await isAllowed()).toBeUndefined();

    const saved = async () => (await read(`${wiki.path}/deployments`)).recipe;
    await put(`${wiki.path}/recipe`, {
      scrub: { command: 'psql -c "UPDATE users SET name = id, email = id"', service: 'db' },
      rehearse: false,
      isolate: true,
      publicPorts: [],
      createVolumes: ['media'],
      guard: { seconds: 60 },
    });
    const before = await saved();
    await link(page, 'Deployments').click();
    await button(page, 'Recipe').click();
    await submit(page, 'Save');
    expect(await saved()).toEqual(before);

    await button(page, 'Recipe').click();
    await page.getByLabel('Scrub command').fill('bin/scrub');
    await page.getByLabel('The service that runs it').fill('');
    await page.getByLabel('Rehearse each release').check();
    await page.getByLabel('It is a second copy').uncheck();
    await checkScreen(page, 'recipe-previews');
    await submit(page, 'Save');
    expect(await saved()).toEqual({ ...before, scrub: 'bin/scrub', rehearse: true, isolate: undefined });
    expect(page.problems).toEqual([]);
  });

  test('during a timed Bypass, a new environment is offered the mode that comes back afterwards', async () => {
    const diary = await owner.hallvi.addApplication({ name: 'Diary', host: null });
    await ok(owner.hallvi.owner('PATCH', diary.path, { permissionMode: 'always-ask' }));
    await ok(owner.hallvi.owner('PATCH', diary.path, { permissionMode: 'bypass', bypassSeconds: 900 }));
    const dialog = await choose(await owner.open('/'), 'Diary', 'Add an environment');
    expect(await dialog.getByLabel('Mode').inputValue()).toBe('always-ask');
  });
});
