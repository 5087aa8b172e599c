import { describe, expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { bash, startModelServer } from '../../../support/model-server.ts';
import { filesHolding, until } from '../../../support/scratch.ts';
import { addSite, startSite } from '../../../support/watching.ts';

const usual = shared(() => startHallvi());
const hookPath = '/hooks/a-secret-topic-name';

async function connectWebhook(hallvi, format) {
  const hook = await startSite();
  await ok(hallvi.owner('PUT', '/webhook', { url: hook.url + hookPath, format }));
  expect(hook.requests.splice(0)).toMatchObject([{ path: hookPath }]);
  return Object.assign(hook, {
    told: () => hook.requests.filter(({ status }) => status === 200).map(({ body }) => body),
  });
}
const webhook = async (hallvi) => (await ok(hallvi.owner('GET', '/webhook'))).webhook;

describe('the webhook', () => {
  test('hears once of an outage and once of its end, through its own failure and two crashes', async () => {
    const hallvi = await startHallvi();
    const hook = await connectWebhook(hallvi, 'ntfy');
    const { site, app } = await addSite(hallvi, { name: 'Shop' });
    [hook.status, site.status] = [503, 500];
    await app.check(3);
    await expect.poll(async () => (await webhook(hallvi)).problem).toMatch(/answered HTTP 503/);
    await hallvi.process.kill('SIGKILL');
    hook.status = 200;
    await hallvi.start();
    await until(async () => (await webhook(hallvi)).problem === null);

    await hallvi.restart();
    await app.check(3);
    site.status = 200;
    await app.check();
    await expect
      .poll(hook.told)
      .toEqual([
        'Shop is down. The address answers HTTP 500.',
        expect.stringMatching(
          /^Shop has recovered\. It is over, after .+ The alert was “The address answers HTTP 500”\.$/,
        ),
      ]);
  });

  test.each([
    ['json', { event: 'approval', application: '<!channel> @everyone *a* json', link: null }],
    ['slack', { text: expect.stringMatching(/^&lt;!channel&gt; @everyone \*a\* slack needs/), mrkdwn: false }],
    [
      'discord',
      {
        content: expect.stringContaining(String.raw`\<!channel\> \@everyone \*a\* discord needs`),
        allowed_mentions: { parse: [] },
      },
    ],
  ])('of %s hears of a waiting approval, with the name as text and nothing of the command', async (format, body) => {
    const hallvi = usual;
    const hook = await connectWebhook(hallvi, format);
    const app = await hallvi.addApplication({
      name: `<!channel> @everyone *a* ${format}`,
      permissionMode: 'always-ask',
    });
    const request = await app.send('/run echo private-words');
    await until(() => hook.told().length > 0);
    await request.approve();
    await request.until('completed');
    expect(hook.told().map((each) => JSON.parse(each))).toMatchObject([body]);
    expect(hook.told()[0]).not.toContain('private-words');
  });

  test('for Telegram names its chat, and one that stops accepting messages shows until the next gets through', async () => {
    const [hallvi, hook] = [await startHallvi(), await startSite()];
    const save = (query) =>
      hallvi.owner('PUT', '/webhook', { url: `${hook.url}/bot1:abcdef/sendMessage${query}`, format: 'telegram' });
    expect((await save('')).body.error).toContain('names the chat');
    await ok(save('?chat_id=-100'));
    expect(JSON.parse(hook.requests[0].body)).toMatchObject({ chat_id: '-100', text: expect.stringContaining('test') });

    const problems = async () => (await ok(hallvi.owner('GET', '/overview'))).alertProblems;
    const { site, app } = await addSite(hallvi);
    [hook.status, site.status] = [403, 500];
    await app.check(3);
    await expect.poll(problems).toEqual([{ applicationId: null, text: expect.stringContaining('answered HTTP 403') }]);
    [hook.status, site.status] = [200, 200];
    await app.check();
    await expect.poll(problems).toEqual([]);
  });

  test('is a secret, and one that refuses the test message is not kept', async () => {
    const hallvi = usual;
    const hook = await connectWebhook(hallvi, 'ntfy');
    expect(JSON.stringify(await webhook(hallvi))).not.toContain(hookPath);
    expect(filesHolding(hallvi.stateDir, hookPath)).toEqual([]);
    hook.status = 404;
    const { status, body } = await hallvi.owner('PUT', '/webhook', { url: `${hook.url}/typo`, format: 'slack' });
    expect([status, body.error]).toEqual([400, expect.stringMatching(/answered HTTP 404/)]);
    expect((await webhook(hallvi)).format).toBe('ntfy');
  });
});

test('Pi gets an incident when the owner hands it over, or by itself once and under the permission mode', async () => {
  const hallvi = await startHallvi();
  const model = await startModelServer('It is the database.');
  await hallvi.connectModel(model);
  const { site, app } = await addSite(hallvi, { permissionMode: 'always-ask', host: { kind: 'local' } });
  site.status = 503;
  await app.check(4);
  expect(model.requests).toEqual([]);

  const [{ id }] = (await app.health()).incidents;
  const { requestKey } = await ok(hallvi.owner('POST', `${app.path}/incidents/${id}/investigate`, {}));
  await app.request(requestKey).until('completed');
  expect(JSON.stringify(model.requests[0])).toContain('Address (failed): The address answers HTTP 503');

  await app.change({ investigateIncidents: true });
  site.status = 200;
  await app.check();
  model.script(bash('true'), 'I was not allowed to look.');
  site.status = 500;
  await app.check(3);
  const { executionId } = await until(async () => (await app.inspect()).attention[0]);
  await app.decide(executionId, { approved: false });
  await app.check(3);
  await hallvi.restart();
  await app.check();
  const { steps } = await ok(hallvi.owner('GET', `${app.chat}/timeline`));
  const asked = steps.filter(({ request }) => request?.text.startsWith('Investigate'));
  expect(asked.map(({ request }) => request.origin)).toEqual(['owner', 'hallvi']);

  const { events } = await ok(hallvi.owner('GET', `${app.path}/history`));
  const [second, ...first] = events.filter(({ topic }) => topic === 'incident');
  expect(first.map(({ summary }) => summary)).toEqual([
    expect.stringMatching(/^The incident is over. The alert was “/),
    expect.stringMatching(/confirmed/),
  ]);
  expect(events.find(({ summary }) => summary.startsWith('Hallvi asked')).uses).toEqual([second.id]);
});
