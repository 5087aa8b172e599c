import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { button, link, region, startOwner } from '../renderer/owner.ts';
import { notes } from '../support/adoption.ts';
import { checkScreen, screenshot, startBrowser } from '../support/browser.ts';
import { shared } from '../support/clean-up.ts';
import { startByHand } from '../support/compose-by-hand.ts';
import { startDockerServer } from '../support/docker-server.ts';
import { atStep, fillIn, sayWhat, serverFields, trustServer } from '../support/guided-path.ts';
import { ok, startHallvi } from '../support/hallvi.ts';
import { describeWith } from '../support/needs.ts';
import { connect } from '../support/providers/accounts.ts';
import { startHetzner } from '../support/providers/hetzner.ts';
import { startRentableServer } from '../support/providers/rented-server.ts';
import { startRegistry } from '../support/registry.ts';
import { makeRepository } from '../support/repository.ts';

/** It answers with its GREETING, and does not start without one. */
const greeter = `FROM local/busybox:1
EXPOSE 8080
STOPSIGNAL SIGKILL
CMD mkdir -p /www && echo -n "\${GREETING:?The greeting is not set}" >/www/index.html && exec httpd -f -p 8080 -h /www`;

const slowly = { timeout: 120_000 };

describeWith(['docker', 'registry', 'browser'], 'The guided path, with no model and no slash command', () => {
  const world = shared(async () => {
    const [server, owner] = await Promise.all([startDockerServer(), startOwner()]);
    return { server, ...owner };
  });

  async function start(kind, typed) {
    const page = await world.open('/applications/new');
    await sayWhat(page, kind, typed);
    return page;
  }

  async function useStoredServer(page) {
    const { id } = await ok(world.hallvi.owner('POST', '/servers', { name: 'Attic', host: world.server.host }));
    await page.getByLabel('One of my servers').check();
    await page.getByRole('combobox', { name: 'Server' }).selectOption(id);
    await button(page, 'Use this server').click();
    await leaveWhere(page);
  }

  async function leaveWhere(page) {
    await page.getByRole('list', { name: 'Server checks' }).waitFor(slowly);
    await button(page, 'Continue').click();
    await atStep(page, 'Review');
  }

  async function approve(page) {
    for (const part of ['h2', 'ol, pre'])
      await region(page, 'Approval')
        .locator(part)
        .first()
        .click({ position: { x: 2, y: 2 }, delay: 200 });
    await button(page, 'Approve').click();
  }

  /** Goes on to the next steps, and gives what the address that they show answers. */
  async function finish(page, name, path = '') {
    await button(page, 'Continue').waitFor(slowly);
    await checkScreen(page, `path-${name}-deployed`);
    await button(page, 'Continue').click();
    const address = await region(page, 'Deployed').getByRole('link').getAttribute('href');
    expect(page.problems).toEqual([]);
    return (await fetch(address + path, { headers: { connection: 'close' } })).text();
  }

  test('deploys a repository on a new server, after a failure that a variable fixes', async () => {
    const page = await start('A repository', { Repository: makeRepository({ Dockerfile: greeter }).folder });
    await page.getByLabel('A new server').check();
    await fillIn(page, serverFields(world.server.host));
    await trustServer(page, world.server.host);
    await leaveWhere(page);
    await region(page, 'What Hallvi found').getByText('web, on port 8080').waitFor();
    await checkScreen(page, 'path-repository-review');
    await button(page, 'Deploy').click();
    await region(page, 'Approval').waitFor();
    await checkScreen(page, 'path-approval');
    await approve(page);
    await button(page, 'Stop').waitFor();
    await page.reload();
    await page.locator('.deployment-steps li').nth(1).waitFor(slowly);
    await screenshot(page, 'path-under-way');

    await button(page, 'Try again').waitFor(slowly);
    await page.getByText('The greeting is not set').first().waitFor();
    await checkScreen(page, 'path-failed');
    await button(page, 'Change something first').click();
    await button(page, 'Add a variable').click();
    await fillIn(page, { Name: 'GREETING', Value: 'hello' });
    await button(page, 'Save variable').click();
    await button(page, 'Deploy').click();
    await approve(page);
    expect(await finish(page, 'repository')).toBe('hello');
    await checkScreen(page, 'path-next-steps');

    for (const [action, name] of [
      ['Add a domain', 'Domains'],
      ['Plan backups', 'Backups'],
      ['Set up alerts', 'Alerts'],
      ['Connect an agent', 'Agents'],
    ]) {
      await link(page, action).click();
      await page.locator('[aria-current=page]', { hasText: name }).waitFor();
      await page.goBack();
    }
  });

  // A test server reaches no package mirror, so this is the part of the script that starts a Docker which is there.
  test('sets Docker up on a server where it does not run', async () => {
    const server = await startRentableServer({ images: [] });
    await server.run(
      `mv /run/docker.sock /run/stopped.sock
      printf '#!/bin/sh\\nmv /run/stopped.sock /run/docker.sock' >/etc/init.d/docker && chmod +x /etc/init.d/docker`,
      { asRoot: true },
    );
    const host = await server.owned();
    const page = await start('Nothing yet', { Name: 'Plain' });
    await page.getByLabel('A new server').check();
    await fillIn(page, serverFields(host));
    await trustServer(page, host);
    await button(page, 'Install Docker').click();
    await approve(page);
    await leaveWhere(page);
    await link(page, 'Open Plain').click();
    await page.getByText('Docker Compose version').waitFor();
  });

  test('deploys a Compose file once its missing value is given, and can be declined first', async () => {
    const compose = `services:
  site:
    image: local/busybox:1
    command: sh -c 'echo -n $$MOTTO >/data/index.html; exec httpd -f -p 80 -h /data'
    stop_signal: SIGKILL
    environment: ["MOTTO=\${SITE_TITLE:?}"]
    ports: ["8088:80"]
    volumes: ["data:/data"]
volumes: { data: }
`;
    const page = await start('A Compose file', { 'Compose file': compose, Name: 'Motto' });
    await useStoredServer(page);
    await fillIn(page, { SITE_TITLE: 'onward' });
    expect(await button(page, 'Deploy').isDisabled()).toBe(true);
    await checkScreen(page, 'path-compose-review');
    await button(page, 'Save values').click();
    await button(page, 'Deploy').click();
    await button(page, 'Decline').click();
    await page.getByText('You declined it').waitFor();
    await button(page, 'Try again').click();
    await approve(page);
    expect(await finish(page, 'compose')).toBe('onward');
  });

  test('deploys an image, once its name is corrected', async () => {
    const registry = await startRegistry(world.server, 5_000);
    await registry.publish('greeter:1', `${greeter}\nENV GREETING=pulled`);
    const page = await start('An image', { Image: `${registry.address}/greeter:2` });
    await useStoredServer(page);
    await button(page, 'Deploy').click();
    await approve(page);
    await button(page, 'Change something first').waitFor(slowly);
    await checkScreen(page, 'path-image-failed');
    await button(page, 'Change something first').click();
    await link(page, 'Change the image').click();
    await sayWhat(page, 'An image', { Image: `${registry.address}/greeter:1` });
    await leaveWhere(page);
    await button(page, 'Deploy').click();
    await approve(page);
    expect(await finish(page, 'image')).toBe('pulled');

    const source = `${new URL(page.url()).pathname.replace('/new', '')}/setup/source`;
    expect((await world.hallvi.owner('PUT', source, { name: 'greeter' })).body.error).toContain('has been deployed');
  });

  test('adopts what already runs with its data, after a first try that fails', async () => {
    const project = await startByHand(world.server, 'notes', notes(8080));
    await project.run("docker compose exec web sh -c 'echo kept >/data/note; touch /data/broken'");
    let page = await start('What already runs', { Name: 'Notes' });
    await useStoredServer(page);
    await page.reload();
    await page.getByRole('radio', { name: /^notes/ }).check();
    await checkScreen(page, 'path-running-review');
    await button(page, 'Adopt').click();
    await approve(page);
    await button(page, 'Try again').waitFor(slowly);
    await checkScreen(page, 'path-running-failed');

    // A new window knows nothing of what was chosen, and must not offer to deploy the imported files beside the stack.
    await project.run('docker compose exec web rm /data/broken');
    page = await world.open(new URL(page.url()).pathname);
    await button(page, 'Try again').click();
    await page.getByRole('radio', { name: /^notes/ }).check();
    await button(page, 'Adopt').click();
    await approve(page);
    expect(await finish(page, 'running', '/note')).toBe('kept\n');
  });

  test('deploys on this computer, and then offers nothing that needs a server', async () => {
    const server = await startDockerServer();
    // The engine mounts folders of this home, so it must be one that the engine sees.
    const home = join(server.folder, 'laptop');
    mkdirSync(home);
    const [hallvi, browser] = await Promise.all([startHallvi({ home, env: server.dockerEnv }), startBrowser()]);
    const page = await browser.openAsOwner(hallvi, '/applications/new');
    const { folder } = makeRepository({ Dockerfile: `${greeter}\nENV GREETING=here` });
    await sayWhat(page, 'A repository', { Repository: folder });
    await page.getByLabel('This computer').check();
    await button(page, 'Use this computer').click();
    await leaveWhere(page);
    await button(page, 'Deploy').click();
    await approve(page);
    await button(page, 'Continue').click(slowly);

    // The engine is the test server's, so that is where its loopback ports are.
    const address = await region(page, 'Deployed').getByRole('link').getAttribute('href');
    expect(await server.run(`busybox wget -qO- ${address}`)).toBe('here');
    expect(await page.locator('.list h2').allInnerTexts()).toEqual(['Backups', 'A coding agent']);
  });

  test('rents a server, and sets Docker up on it', async () => {
    const hetzner = await startHetzner({ boot: (await startRentableServer({ images: [] })).boot });
    await connect(world.hallvi, 'hetzner', hetzner);
    const page = await start('An image', { Image: 'you/rented' });
    await page.getByLabel('A new server').check();
    await page.getByLabel('Rent one from Hetzner').check();
    await button(page, 'Rent this server').waitFor();
    await checkScreen(page, 'path-rent');
    await button(page, 'Rent this server').click();
    await approve(page);
    await page.getByText('Waiting for it to start').waitFor(slowly);
    await screenshot(page, 'path-renting');
    await leaveWhere(page);
    expect([hetzner.servers.length, page.problems]).toEqual([1, []]);
  });
});
