import { expect, test } from 'vitest';
import { checkScreen } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startFreshServer } from '../support/fresh-server.ts';
import { atStep, fillIn, sayWhat, serverFields, trustServer } from '../support/guided-path.ts';
import { ok } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { makeRepository, startGitServer } from '../support/repository.ts';
import { button, link, region, startOwner } from './owner.ts';

const twoSites = `services:
  books:
    image: local/books
    ports: ["3000:3000"]
    environment: ["KEY=\${API_KEY:?from the catalogue}", "DB=\${DATABASE_URL:?}", "TZ=\${TZ:?}", "MAIL=$MAIL_FROM"]
    volumes: ["covers:/covers"]
  films:
    image: local/films
    ports: ["4000:4000"]
volumes: { covers: }
`;

describeWith(['browser'], 'Adding an application', () => {
  const owner = shared(() => startOwner());
  const read = (path) => ok(owner.hallvi.owner('GET', path));
  const named = async (wanted) => (await read('/overview')).applications.filter(({ name }) => name === wanted);

  async function decideLater(page) {
    await page.getByLabel('Decide later').check();
    await button(page, 'Continue').click();
    await atStep(page, 'Review');
  }

  test('loses nothing and adds nothing twice, when the owner reloads, leaves or goes back', async () => {
    const { folder } = makeRepository({ Dockerfile: 'FROM a\nEXPOSE 80' });
    const page = await owner.open('/applications/new');
    await fillIn(page, { Repository: `${folder}-gone` });
    await button(page, 'Continue').click();
    await page.getByRole('alert').getByText('There is no folder').waitFor();
    await fillIn(page, { Repository: folder });
    await page.reload();
    await link(page, 'Home').click();
    await page.goBack();
    expect(await page.getByLabel('Repository', { exact: true }).inputValue()).toBe(folder);
    await checkScreen(page, 'path-what');
    await button(page, 'Continue').click();
    await atStep(page, 'Where');

    await page.goBack();
    await atStep(page, 'What');
    await sayWhat(page, 'An image', { Image: 'ghcr.io/you/shop:main', 'Its HTTP port': '3000' });
    await decideLater(page);
    await region(page, 'What Hallvi found').getByText('web, on port 3000').waitFor();

    await link(page, 'Add application').click();
    expect(await page.getByLabel('Repository', { exact: true }).inputValue()).toBe('');
    await link(page, 'continue with shop').click();
    await atStep(page, 'Where');
    await link(page, 'What').click();
    await page.reload();
    expect(await page.getByLabel('Its HTTP port').inputValue()).toBe('3000');
    await sayWhat(page, 'A repository', { Repository: folder });

    const [shop, ...twins] = await named('shop');
    expect([shop.repositoryUrl, twins]).toEqual([folder, []]);
    // The image's Compose file would otherwise be laid over each commit.
    expect((await read(`/applications/${shop.id}/deployments`)).recipe).toEqual({});
    expect(page.problems).toEqual([]);
  });

  test('asks which service is the web one, and takes the missing values as variables or secrets', async () => {
    const page = await owner.open('/applications/new');
    await sayWhat(page, 'A Compose file', { 'Compose file': twoSites, Name: 'Library' });
    await decideLater(page);
    await page.getByText('from the catalogue').waitFor();
    await checkScreen(page, 'path-question');
    await fillIn(page, { TZ: 'Europe/Oslo', DATABASE_URL: 'postgres://books:hunter2hunter2@db/books' });
    await page.getByRole('radio', { name: 'books, on port 3000' }).check();
    await button(page, 'Use this').click();
    await region(page, 'What Hallvi found').getByText('kept in covers').waitFor();
    await button(page, 'Generate one').click();
    await button(page, 'Change API_KEY').waitFor();
    await link(page, 'Home').click();
    await page.goBack();
    await button(page, 'Save values').click();
    await page.getByLabel('TZ', { exact: true }).waitFor({ state: 'detached' });
    await page.getByText('Optional: without a value').waitFor();
    await checkScreen(page, 'path-review');

    const [{ id }] = await named('Library');
    expect((await read(`/applications/${id}/variables`)).variables).toMatchObject([
      { name: 'TZ', value: 'Europe/Oslo' },
    ]);
    expect((await read(`/applications/${id}/secrets`)).secrets.map(({ name }) => name)).toEqual([
      'API_KEY',
      'DATABASE_URL',
    ]);
    expect(page.problems).toEqual([]);
  });

  test('takes the token of a private repository, and a branch that can be cleared again', async () => {
    const repository = (await startGitServer({ password: 't0ken-of-ours' })).add('acme/wiki', { 'index.html': 'Wiki' });
    repository.git('branch', 'live');
    const page = await owner.open('/applications/new');
    await sayWhat(page, 'A repository', { Repository: repository.url });
    await decideLater(page);
    await fillIn(page, { 'Access token': 't0ken-of-ours' });
    await checkScreen(page, 'path-private');
    await button(page, 'Test and save token').click();
    await region(page, 'What Hallvi found').waitFor();
    for (const [typed, found] of [
      ['live', 'on live'],
      ['', 'on main'],
    ]) {
      await button(page, 'Branch').click();
      await page.getByRole('combobox', { name: 'Branch' }).fill(typed);
      await button(page, 'Save').click();
      await region(page, 'What Hallvi found').getByText(found).waitFor();
    }
    expect(page.problems).toEqual([]);
  });

  test('starts afresh with another kind of source, and takes no blank for one', async () => {
    const page = await owner.open('/applications/new');
    await sayWhat(page, 'A Compose file', { 'Compose file': twoSites, Name: 'Fickle' });
    await decideLater(page);
    await page.getByRole('radio', { name: 'films, on port 4000' }).check();
    await button(page, 'Use this').click();
    await region(page, 'What Hallvi found').waitFor();
    await button(page, 'Choose a server').click();
    await page.getByLabel('Address').waitFor();

    await link(page, 'What').click();
    await page.getByRole('radio', { name: 'An image' }).check();
    await page.getByText('forgets the Compose file').waitFor();
    await fillIn(page, { Image: ' ' });
    await button(page, 'Continue').click();
    await page.getByRole('alert').getByText('“Image” cannot be empty').waitFor();
    await sayWhat(page, 'An image', { Image: 'nginx', 'Its HTTP port': '80' });
    await decideLater(page);
    await region(page, 'What Hallvi found').getByText('web, on port 80').waitFor();
  });

  test('says where a data folder is kept, and that a pasted file cannot be built', async () => {
    const findings = async (fields) => read(`${(await owner.hallvi.addApplication(fields)).path}/setup/findings`);
    const { folder } = makeRepository({
      'package.json': '{ "scripts": { "start": "node server.js" } }',
      'hallvi.yaml': 'dataFolders: [data]',
    });
    expect((await findings({ repositoryUrl: folder })).release.data).toEqual([
      { service: 'web', path: '/app/data', source: 'a volume of its own' },
    ]);

    const building = (build) => findings({ compose: JSON.stringify({ services: { web: { build, ports: ['80'] } } }) });
    expect((await building('backend')).problem).toContain('“web” is built from backend/Dockerfile');
    for (const build of [{ dockerfile_inline: 'FROM a' }, 'https://git.example/shop.git'])
      expect((await building(build)).problem).toBeNull();
  });

  test('leaves no password in the browser’s storage', async () => {
    const page = await owner.open('/applications/new');
    await page.addInitScript('window.leftInStorage = JSON.stringify({ ...sessionStorage })');
    for (const [kind, typed] of [
      ['A repository', { Repository: 'https://you:hunter2@git.example/shop' }],
      ['A Compose file', { 'Compose file': 'services: { db: { environment: [PASSWORD=hunter2] } }' }],
    ]) {
      await page.getByRole('radio', { name: kind }).check();
      await fillIn(page, typed);
      await page.reload();
      await atStep(page, 'What');
      const stored = await page.evaluate(() => window.leftInStorage);
      expect(stored).toContain('hallvi-ticket');
      expect(stored).not.toContain('hunter2');
    }
  });

  test('lists as unfinished only what has something to deploy', async () => {
    await owner.hallvi.addApplication({ name: 'Commands only' });
    await owner.hallvi.addApplication({ name: 'Waiting', image: 'nginx' });
    const page = await owner.open('/applications/new');
    await link(page, 'continue with Waiting').waitFor();
    expect(await link(page, 'continue with Commands only').count()).toBe(0);
  });

  test('can be found again after a request, and asks which folder of a monorepo to run', async () => {
    const { folder } = makeRepository({ 'apps/api/Dockerfile': 'FROM a\nEXPOSE 81', 'apps/web/index.html': 'Web' });
    const application = await owner.hallvi.addApplication({ repositoryUrl: folder });
    await application.ask('/run true');
    const page = await owner.open(application.path);
    await link(page, 'Continue setting it up').click();
    await page.getByRole('radio', { name: 'The folder apps/api' }).check();
    await button(page, 'Use this').click();
    await region(page, 'What Hallvi found').getByText('web, on port 81').waitFor();
  });

  describeWith(['sshd', 'sudo', 'root'], 'on a fresh server', () => {
    test('shows the key, then each check, and asks before it installs Docker', async () => {
      const { host } = await startFreshServer('passwordless');
      const page = await owner.open('/applications/new');
      await sayWhat(page, 'An image', { Image: 'you/forum' });
      await fillIn(page, serverFields(host));
      await page.reload();
      await button(page, 'Connect').waitFor();
      await checkScreen(page, 'path-where');
      await trustServer(page, host);
      await button(page, 'Install Docker').waitFor();
      await checkScreen(page, 'path-no-docker');
      await button(page, 'Install Docker').click();
      await region(page, 'Approval').waitFor();
      await page.reload();
      await region(page, 'Approval').getByText('usermod').waitFor({ state: 'attached' });
      await checkScreen(page, 'path-install-docker');
      await region(page, 'Approval').scrollIntoViewIfNeeded();
      await button(page, 'Decline').click();
      await button(page, 'Install Docker').waitFor();
      expect(page.problems).toEqual([]);
    });

    test('makes one request of two windows’ Deploy, and holds the source and the server while it waits', async () => {
      const { host } = await startFreshServer('passwordless');
      const application = await owner.hallvi.addApplication({ image: 'nginx', host, permissionMode: 'pi-decides' });
      const path = `/applications/new/${application.id}`;
      const pages = [await owner.open(path), await owner.open(path)];
      // Both are pressed before either window hears of the other.
      const sent = [];
      for (const page of pages) {
        await page.route('**/chats/*/messages', (route) => sent.push(route));
        await button(page, 'Deploy').click();
      }
      await expect.poll(() => sent.length).toBe(2);
      for (const route of sent) await route.continue();
      for (const page of pages) await region(page, 'Approval').waitFor();

      const [page] = pages;
      for (const step of ['What', 'Where', 'Review']) {
        await link(page, step).click();
        await button(page, 'See the deployment').click();
      }
      await button(page, 'Decline').click();
      await button(page, 'Try again').click();
      await expect.poll(() => sent.length).toBe(3);
      await sent[2].continue();
      await region(page, 'Approval').waitFor();
      expect((await application.inspect()).executions.map(({ status }) => status)).toEqual([
        'awaiting-approval',
        'declined',
      ]);
    });
  });
});
