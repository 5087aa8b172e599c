import { generateKeyPairSync } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { logReader } from '../../../../controller/features/logs/reader.ts';
import { localHost } from '../../../../controller/hosts/local.ts';
import { containerLog } from '../../../../controller/runtime/compose/logs/container-log.ts';
import { createRedactor } from '../../../../controller/vault/redactor.ts';
import { button } from '../../../renderer/owner.ts';
import { checkScreen, startBrowser } from '../../../support/browser.ts';
import { shared } from '../../../support/clean-up.ts';
import { startDockerServer } from '../../../support/docker-server.ts';
import { startHallvi } from '../../../support/hallvi.ts';
import { describeWith } from '../../../support/needs.ts';
import { approvalOf, piCalls } from '../../../support/providers/accounts.ts';
import { addShop } from '../../../support/releases.ts';
import { clearedEnvironment, filesHolding, scratchFolder } from '../../../support/scratch.ts';

const secret = 'plum-Orchard-91-quiet-harbour';

describe('a container’s log', () => {
  const { hold, redact } = createRedactor();
  hold('MAIL_LOGIN', secret);
  const key = generateKeyPairSync('rsa', { modulusLength: 1_024 })
    .privateKey.export({ type: 'pkcs1', format: 'pem' })
    .trim()
    .split('\n');
  const stampOf = (tick) => `2026-01-01T00:00:00.${String(tick).padStart(9, '0')}Z`;
  const print = (rows) => Buffer.from(rows.map(({ at, text }) => `${at} ${text}\n`).join(''));
  const rowsOf = (texts) => texts.map((text, tick) => ({ at: stampOf(tick), text }));

  test('gives each line once and no part of a secret, wherever the readings fall', () => {
    const texts = [
      'first',
      `login ${secret.slice(0, 9)}\x1b[1m${secret.slice(9)} accepted`,
      ...key,
      'same',
      'same',
      ...btoa(secret).match(/.{1,12}/g),
      'last',
    ];
    // Three lines share each timestamp.
    const rows = texts.map((text, index) => ({ at: stampOf(Math.floor(index / 3)), text }));
    const ends = fc.subarray([...rows.keys()]);
    fc.assert(
      fc.property(ends, (ends) => {
        const log = containerLog('web', redact);
        const given = [...ends, rows.length].flatMap((end) => {
          const reading = rows.slice(0, end).filter(({ at }) => at >= (log.since() ?? ''));
          return log.take(print(reading), { asked: 1_000, growing: true });
        });
        expect(given.map(({ text }) => text)).toEqual([
          'first',
          'login [redacted MAIL_LOGIN] accepted',
          ...key.map(() => '[redacted]'),
          'same',
          'same',
          '[redacted MAIL_LOGIN]',
          ...Array(3).fill('[redacted]'),
          'last',
        ]);
      }),
      { seed: 7, numRuns: 100 },
    );
  });

  test('gives a line once when it is older than the line before it, which Docker 23 and later print again', () => {
    const rows = [2, 5, 4, 3, 4, 6, 1].map((tick, index) => ({ at: stampOf(tick), text: `line ${index}` }));
    const log = containerLog('web', redact);
    const given = [1, 3, 3, 0, 5, 5, 7, 7].flatMap((end) => {
      // There, --since finds the first line to print, and every line after that follows.
      const first = rows.findIndex(({ at }) => at >= (log.since() ?? ''));
      return log.take(print(rows.slice(first, end)), { asked: 1_000, growing: true });
    });
    expect(given).toMatchObject(rows);
  });

  test('shows nothing of a key that its reading begins inside', () => {
    const texts = [...key.slice(3), ...Array.from({ length: 200 }, (_, index) => `line ${index}`)];
    const given = containerLog('web', redact).take(print(rowsOf(texts)), { asked: texts.length, growing: true });
    expect(given.map(({ text }) => text)).toEqual(texts.slice(120));
  });

  test('passes on what Docker says about a log that it cannot read, once', () => {
    const log = containerLog('web', redact);
    const said = 'Error response from daemon: configured logging driver does not support reading';
    const take = () => log.take(Buffer.from(`${said}\n`), { asked: 10, growing: true });
    expect([take(), take()]).toMatchObject([[{ text: said, notice: true }], []]);
  });
});

const compose = `services:
  web:
    build: .
    stop_signal: KILL
  worker:
    image: local/busybox:1
    stop_signal: KILL
    command: sh -c 'echo "Waiting for jobs on queue mail"; exec sleep 1d'
`;
const Dockerfile = `FROM local/busybox:1
COPY version /
EXPOSE 80
CMD echo "Shop $(cat /version) is listening on port 80"; exec httpd -f
`;

const processesAt = (home) =>
  readdirSync('/proc').filter((pid) => {
    try {
      return readFileSync(`/proc/${pid}/environ`, 'utf8').includes(home);
    } catch {
      return false;
    }
  });

describeWith(['docker', 'browser'], 'an application’s logs', () => {
  const world = shared(async () => {
    const [hallvi, server, browser] = await Promise.all([startHallvi(), startDockerServer(), startBrowser()]);
    const shop = await addShop({ hallvi, server }, { Dockerfile, 'compose.yaml': compose }, { name: 'shop' });
    await shop.putSecret('MAIL_LOGIN', secret);
    await shop.must('/deploy');
    const page = await browser.openAsOwner(hallvi, `${shop.path}/logs`);
    return { hallvi, server, shop, page };
  });
  const containerOf = (service) => `$(docker ps -q --filter label=com.docker.compose.service=${service})`;
  const print = (service, script) =>
    world.server.run(`docker exec -i ${containerOf(service)} sh -c 'sh >/proc/1/fd/1' <<'END'\n${script}\nEND`);
  const shown = () => world.page.getByRole('log').locator('samp').allTextContents();

  test('/logs reads every service or one, redacted, and names the services when given another', async () => {
    const { shop, hallvi } = world;
    await print('worker', `echo 'Signing in with ${secret}'`);
    const all = (await shop.must('/logs')).evidence[0].output;
    expect(all).toMatch(/^\S+Z web \| Shop v1 is listening on port 80$/m);
    expect(all).toContain('worker | Signing in with [redacted MAIL_LOGIN]\n');
    expect(filesHolding(hallvi.stateDir, secret)).toEqual([]);

    const one = await shop.must('/logs worker');
    expect([one.answer, one.evidence[0].output.includes('web |')]).toEqual(['Read the last 2 lines of worker.', false]);
    expect((await shop.ask('/logs db')).failure).toBe('There is no service "db". It has web, worker.');
    expect((await shop.ask('/logs $(id)')).failure).toMatch(/Name one service/);
    expect((await (await hallvi.addApplication({ name: 'wiki' })).ask('/logs')).failure).toMatch(/has not deployed/);
  });

  test('it reads on this computer too, leaves no process there, and says when Docker is down', async () => {
    const { server } = world;
    const stack = await server.run(
      `docker inspect -f '{{index .Config.Labels "com.docker.compose.project"}}' ${containerOf('web')}`,
    );
    const home = scratchFolder();
    const read = (env) =>
      logReader(
        { hosts: { open: () => localHost(clearedEnvironment(home, env)) }, vault: createRedactor() },
        { host: { kind: 'local' }, stack, service: 'web', lines: 10 },
      )(new AbortController().signal);

    expect(await read(server.dockerEnv)).toMatchObject({ lines: [{ text: 'Shop v1 is listening on port 80' }] });
    await expect(read({ DOCKER_HOST: `unix://${home}/none.sock` })).rejects.toThrow(
      /^Docker did not answer.*none\.sock/,
    );
    await expect.poll(() => processesAt(home)).toEqual([]);
  });

  test('it waits in Always ask and runs in Hallvi decides, for Pi too', async () => {
    const { shop, hallvi } = world;
    await shop.change({ permissionMode: 'always-ask' });
    const request = await shop.send('/logs web');
    expect(JSON.stringify(await approvalOf(hallvi, shop, request))).toContain('docker logs --timestamps');
    await request.decline();
    await request.until('cancelled');

    await shop.change({ permissionMode: 'pi-decides' });
    await shop.must('/logs');
    const asked = await piCalls(hallvi, shop, 'read_logs', { service: 'worker', lines: 1 });
    await asked.result();
    expect(asked.model.requests.at(-1).messages.at(-1).content).toMatch(/Output:\n\S+ worker \| Signing in with \[red/);
  });

  test('the screen shows new lines as text, and searches, filters and pauses', async () => {
    const { page } = world;
    await print(
      'web',
      String.raw`echo 'GET /cart 200 12 ms'; printf '\033[31mERROR\033[0m GET /<img src=x onerror=alert(1)> (404)\033]0;title\007\n'`,
    );
    const hostile = 'ERROR GET /<img src=x onerror=alert(1)> (404)';
    await expect.poll(shown).toContain(hostile);
    expect(await shown()).toContain('Signing in with [redacted MAIL_LOGIN]');

    await page.getByRole('searchbox').fill('get /');
    await expect.poll(shown).toEqual(['GET /cart 200 12 ms', hostile]);
    await checkScreen(page, 'logs');
    await page.getByRole('searchbox').fill('(404');
    await expect.poll(shown).toEqual([hostile]);
    await page.getByRole('searchbox').fill('');

    await page.getByLabel('Service', { exact: true }).selectOption('worker');
    await expect.poll(shown).toEqual(['Waiting for jobs on queue mail', 'Signing in with [redacted MAIL_LOGIN]']);
    await button(page, 'Pause').click();
    await print('worker', 'echo Sent 1 message');
    await page.getByText('Paused, 1 new').waitFor();
    expect(await shown()).toHaveLength(2);
    await button(page, 'Resume').click();
    expect(await shown()).toContain('Sent 1 message');
    await page.getByLabel('Service', { exact: true }).selectOption('');
    expect(page.problems).toEqual([]);
  });

  test('it follows through a release and a lost connection, repeating and missing nothing', async () => {
    const { page, shop, server } = world;
    await shop.must('/deploy', { version: 'v2' });
    await expect.poll(shown).toContain('Shop v2 is listening on port 80');
    const before = await shown();
    expect(before).toContain('Shop v1 is listening on port 80');

    server.offline = true;
    server.cutConnections();
    await page.getByText('Trying again').waitFor();
    await print('web', 'echo Printed meanwhile');
    server.offline = false;
    await expect.poll(shown).toEqual([...before, 'Printed meanwhile']);
  });

  test('/logs gives the newest line though it ends as a secret begins', async () => {
    await print('web', `echo 'Picked a ${secret.slice(0, 4)}'`);
    expect((await world.shop.must('/logs web')).evidence[0].output).toMatch(/web \| Picked a …\n$/);
  });

  test('a flood and a huge line are cut, and the screen says so', async () => {
    const { page } = world;
    await print('worker', 'seq 20000; head -c 1000000 /dev/zero | tr "\\0" x; echo; echo Calm again');
    await expect.poll(async () => (await shown()).at(-1)).toBe('Calm again');
    const lines = await shown();
    expect(lines.length).toBeLessThanOrEqual(3_000);
    expect(lines.slice(-3, -1)).toEqual(['20000', `${'x'.repeat(4_000)}…`]);
    expect(lines).toContain('Lines came too fast, and some were skipped here.');
    await page.getByRole('link', { name: 'Conversation' }).click();
  });

  test('nothing stays on the server once the screen closes or Hallvi is killed, even if Docker hangs', async () => {
    const { page, server, hallvi } = world;
    const processes = async () =>
      (await server.run('ps -u deploy -o comm= || true', { asRoot: true }))
        .split('\n')
        .filter((name) => !/^(sshd|$)/.test(name));
    await server.run('kill -STOP $(cat /run/docker.pid)', { asRoot: true });
    for (const end of [
      () => page.getByRole('link', { name: 'Conversation' }).click(),
      () => hallvi.process.kill('SIGKILL'),
    ]) {
      await page.getByRole('link', { name: 'Logs' }).click();
      await expect.poll(processes).toContain('docker');
      await end();
      await expect.poll(processes).toEqual([]);
    }
  });
});
