import { randomUUID } from 'node:crypto';
import { globSync } from 'node:fs';
import { createServer } from 'node:http';
import { expect, test } from 'vitest';
import { goTo } from './renderer/owner.ts';
import { startBrowser } from './support/browser.ts';
import { shared } from './support/clean-up.ts';
import { startDockerServer } from './support/docker-server.ts';
import { startHallvi } from './support/hallvi.ts';
import { call, startModelServer } from './support/model-server.ts';
import { describeWith } from './support/needs.ts';
import { addShop, dockerfile } from './support/releases.ts';
import { listen } from './support/scratch.ts';

/** Runs in a page: every way it has to send `body` to `messages`, or to learn what `handle` answers. */
async function tryEveryWay({ messages, body, handle, home }) {
  const finished = (promise) => promise.then(String, () => 'blocked');
  const loads = (element) =>
    new Promise((resolve) => {
      element.onload = element.onmessage = element.onopen = () => resolve('loaded');
      element.onerror = () => resolve('blocked');
      if (element instanceof Element) document.body.append(element);
    });
  const element = (tag, fields) => Object.assign(document.createElement(tag), fields);
  const text = (response) => response.text();

  const frame = element('iframe', { name: 'frame', src: home });
  await loads(frame);
  // A form sends text as name=value, which this makes valid JSON.
  const form = element('form', { method: 'POST', action: messages, enctype: 'text/plain', target: 'frame' });
  form.append(element('input', { name: `${body.slice(0, -1)},"rest":"`, value: '"}' }));
  document.body.append(form);
  const framed = frame.contentDocument ? 'loaded' : 'blocked';
  await new Promise((resolve) => {
    frame.onload = resolve;
    form.submit();
  });
  await fetch(messages, { method: 'POST', body, mode: 'no-cors' }).catch(() => {});
  return {
    framed,
    json: await finished(
      fetch(messages, { method: 'POST', body, headers: { 'content-type': 'application/json' } }).then(text),
    ),
    read: await finished(fetch(handle).then(text)),
    opaque: await finished(fetch(handle, { mode: 'no-cors' }).then(text)),
    script: await loads(element('script', { src: handle })),
    events: await loads(new EventSource(handle)),
    socket: await loads(new WebSocket(handle.replace('http', 'ws'))),
  };
}

describeWith(['browser', 'docker'], 'In a real browser', () => {
  const world = shared(async () => ({ hallvi: await startHallvi(), browser: await startBrowser() }));

  test('a page on another loopback port can neither send a request nor read one', async () => {
    const { hallvi, browser } = world;
    const app = await hallvi.addApplication();
    const { handle } = await app.send('/run echo private');
    const port = await listen(createServer((_, response) => response.end('<!doctype html><body>An application')));
    const requestKey = randomUUID();
    const body = JSON.stringify({ message: '/run true', requestKey, rest: '' });
    const messages = `${hallvi.url}/api${app.chat}/messages`;

    for (const name of ['127.0.0.1', 'localhost']) {
      const page = await browser.open(`http://${name}:${port}/`);
      const ways = await page.evaluate(tryEveryWay, { messages, body, handle, home: hallvi.url });
      expect(Object.entries(ways).filter(([, result]) => result !== 'blocked')).toEqual([]);
    }
    expect((await hallvi.http('GET', `/api${app.chat}/requests/${requestKey}`)).status).toBe(404);
    // The same body from a program is taken, so it was the page that was refused.
    expect((await fetch(messages, { method: 'POST', body })).status).toBe(202);
  });

  test('markup, escapes and shell syntax stay text on every screen, in the CLI and on the server', {
    timeout: 240_000,
  }, async () => {
    const { hallvi, browser } = world;
    // No spaces, so that git takes it as a branch. Run by any shell, it makes a file named "planted".
    const hostile = `<b/id=planted>'";$(>planted)\`>planted\`{{x}}`;
    const escapes = '\x1b]0;planted\x07\x1b[2J\x9b2J';
    const server = await startDockerServer({ images: ['local/node:1'] });
    const shop = await addShop(
      { hallvi, server },
      {
        Dockerfile: dockerfile.replace('"server.cjs"', '"-r", "./noisy.cjs", "server.cjs"'),
        'noisy.cjs': `console.log(${JSON.stringify(`log ${hostile}${escapes}`)});`,
      },
      { name: `name ${hostile}` },
    );
    shop.repository.git('checkout', '-q', '-b', `branch${hostile}`);
    shop.repository.commit({}, `subject ${hostile}${escapes}`);
    const model = await startModelServer(
      call('save_record', { title: `record ${hostile}`, body: hostile + escapes }),
      `reply ${hostile}${escapes} <b id=planted>x</b> ![x](${hallvi.url}/planted) [x](javascript:planted())`,
    );
    await hallvi.connectModel(model);

    await shop.must(`/deploy branch${hostile}`);
    expect(await shop.visit()).toBe('v1');
    const printed = [];
    for (const words of [
      ['exec', shop.id, '/logs'],
      ['exec', shop.id, `Look at ${hostile}`],
      ['exec', shop.id, `/publish ${hostile}.example.test`],
      ['inspect', shop.id],
      ['apps'],
    ]) {
      const { stdout, stderr } = await hallvi.cli(words);
      printed.push(stdout + stderr);
    }
    expect(printed).toEqual(
      [`log ${hostile}`, `reply ${hostile}`, 'domain', `record ${hostile}`, `name ${hostile}`].map((text) =>
        expect.stringContaining(text),
      ),
    );
    expect(printed.join('').replace(/[\n\t]/g, '')).not.toMatch(/\p{Cc}/u);
    expect((await hallvi.owner('POST', '/applications', { name: escapes })).status).toBe(400);

    const page = await browser.openAsOwner(hallvi, shop.path);
    await page.getByText('reply <b/id').waitFor();
    const titles = ['Conversation', 'Overview', 'Traffic', 'Deployments', 'Logs', 'Terminal', 'Backups', 'History'];
    titles.push('Handoffs', 'General', 'Variables', 'Domains', 'Server', 'Schedules', 'Alerts', 'Servers', 'Home');

    const awaited = { Deployments: 'subject', Logs: 'log', History: 'record', Overview: 'record' };
    let shown = '';
    for (const title of titles) {
      await goTo(page, title);
      await page
        .getByText(`${awaited[title] ?? 'name'} <b/id`)
        .first()
        .waitFor();
      shown += await page.locator('body').textContent();
      expect(await page.locator('#planted, img[src*=planted], a[href^=javascript]').count(), title).toBe(0);
    }
    for (const word of ['name ', 'branch', 'subject ', 'log ', 'record ']) expect(shown).toContain(word + hostile);
    expect(page.problems).toEqual([]);

    expect(await server.run('find ~ -name planted 2>/dev/null || true')).toBe('');
    expect(globSync(['**/planted', '**/.*/**/planted'], { cwd: hallvi.home })).toEqual([]);
  });
});
