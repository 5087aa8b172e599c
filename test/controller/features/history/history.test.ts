import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { exportFormats } from '../../../../controller/ledger/history/export.ts';
import { findEvent, logEvent } from '../../../../controller/ledger/history/log.ts';
import { historyPage } from '../../../../controller/ledger/history/read.ts';
import { whyOf } from '../../../../controller/ledger/history/why.ts';
import { openStore } from '../../../../controller/store/store.ts';
import { button, goTo, startOwner } from '../../../renderer/owner.ts';
import { checkScreen } from '../../../support/browser.ts';
import { cleanUp, shared } from '../../../support/clean-up.ts';
import { ok, runCli } from '../../../support/hallvi.ts';
import { bash, call, startModelServer } from '../../../support/model-server.ts';
import { describeWith } from '../../../support/needs.ts';
import { scratchFolder } from '../../../support/scratch.ts';

test('pages, searches and walks of a long history are bounded, and read by index', async () => {
  const store = openStore(scratchFolder());
  cleanUp(store.close);
  store.write(() => {
    for (let n = 1; n <= 200; n++) {
      const causes = [findEvent(store, 'shop', 'request', String(n - 1))];
      logEvent(store, 'shop', { kind: 'observe', topic: 'request', subject: String(n), summary: `Café ${n}.`, causes });
    }
    store.run(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
      INSERT INTO events (ts, agent, kind, summary) SELECT '', 'shop', 'observe', 'Filler' FROM n`);
  });
  const plans = new Set();
  const explained =
    (read) =>
    (sql, ...values) => {
      for (const { detail } of store.all(`EXPLAIN QUERY PLAN ${sql}`, ...values)) plans.add(detail);
      return read(sql, ...values);
    };
  const watched = { ...store, get: explained(store.get), all: explained(store.all) };
  const page = async (filter) => {
    const { events, older } = await historyPage(watched, 'shop', { search: '', ...filter });
    return [events.length, events[0]?.id, older];
  };

  expect(await page({})).toEqual([50, 'e20200', 20_151]);
  expect(await page({ topic: 'request', before: 51 })).toEqual([50, 'e50', null]);
  expect(await page({ search: 'CAFE\u0301 77.' })).toEqual([0, undefined, 201]);
  expect(await page({ search: 'CAFE\u0301 77.', before: 201 })).toEqual([2, 'e177', null]);
  const { events, ...more } = whyOf(watched, 'shop', 'e100');
  expect([events[0].id, events.at(-1).id, more]).toEqual(['e75', 'e125', { moreBefore: true, moreAfter: true }]);
  expect(() => whyOf(watched, 'other', 'e100')).toThrow('no such event');
  expect(findEvent(watched, 'shop', 'request', '7').id).toBe('e7');
  expect([...plans].filter((detail) => !detail.startsWith('SEARCH'))).toEqual([]);
});

test.each([
  ['=SUM(A1)', `"'=SUM(A1)"`],
  [' +1', `"' +1"`],
  ['-rf', `"'-rf"`],
  ['＠x', `"'＠x"`],
  ['a;=1; b - c', `"a;'=1; b - c"`],
  ['say "hi", é', `"say ""hi"", é"`],
])('in CSV, %s stays text', (summary, cell) => {
  expect(exportFormats.csv.line({ summary })).toBe(`,,,,${cell},,,,,,,,,\r\n`);
});

describeWith(['browser'], 'an application’s History', () => {
  const rig = shared(async () => {
    const [{ hallvi, open }, model] = await Promise.all([startOwner(), startModelServer()]);
    await hallvi.connectModel(model);
    const application = await hallvi.addApplication({ name: 'shop' });
    model.script(
      bash('df -h / | tail -1', { intent: 'Measure the disk' }),
      call('save_record', { title: 'Old exports fill the disk', body: 'They are in ~/exports.', status: 'warning' }),
      'The disk is 91% full, mostly with old exports.',
      call('search_records', { query: 'disk' }),
      bash('rm -rf ~/exports', { intent: 'Delete the old exports', ask: 'They cannot be restored.' }),
      'I deleted the old exports. The disk is 43% full now.',
    );
    await application.ask('Why is the disk filling up? <img src=x> late-secret-value');
    await application.change({ permissionMode: 'pi-decides' });
    const request = await application.send('Free some space', { origin: 'mcp' });
    await request.approve();
    await request.until('completed');
    await application.putSecret('LATE', 'late-secret-value');
    return { hallvi, application, page: await open(`${application.path}/history`) };
  });
  const rows = () => rig.page.getByRole('list', { name: 'Events' }).getByRole('listitem');
  const dialog = (name) => rig.page.getByRole('dialog', { name });

  test('lists events as text, newest first, and narrows them by topic and by words', async () => {
    const { page } = rig;
    await expect.poll(() => rows().count()).toBe(17);
    expect(await rows().first().textContent()).toContain('Pi answered: I deleted');
    expect(await rows().last().textContent()).toContain('filling up? <img src=x> [redacted LATE]');
    await checkScreen(page, 'history');

    await page.getByLabel('Show').selectOption('Result');
    await expect.poll(() => rows().count()).toBe(4);
    await page.getByLabel('Search').fill('EXPORTS delete');
    await expect.poll(() => rows().count()).toBe(1);
  });

  test('"Why?" draws the chain from the request through the approval and the command to the outcome', async () => {
    await rows().getByRole('button', { name: /^Why/ }).click();
    const why = dialog('Why did this happen?');
    await why.locator('[aria-current=true]').getByText('Succeeded: Delete the old exports').waitFor();
    expect(await why.getByRole('listitem').allTextContents().then(String)).toMatch(
      /MCP, asked: Free some space.*Pi was shown.*Asked the owner to approve.*The owner approved.*\$ rm -rf ~\/exports.*Succeeded: Delete.*Pi answered/,
    );
    await checkScreen(rig.page, 'history-why');

    await button(why, 'e14').click();
    await why.locator('[aria-current=true]').getByText('The owner approved').waitFor();
    await button(why, 'Close').click();
    await why.waitFor({ state: 'hidden' });
  });

  test('exports what matches as CSV, and everything as JSON Lines', async () => {
    const { page } = rig;
    async function download(label, format) {
      await button(page, label).click();
      const [saved] = await Promise.all([
        page.waitForEvent('download'),
        page.getByRole('menuitem', { name: format }).click(),
      ]);
      return [saved.suggestedFilename(), readFileSync(await saved.path(), 'utf8')];
    }
    expect(await download('Export matches', 'CSV')).toEqual([
      'shop-history.csv',
      expect.stringMatching(/^\uFEFFid,ts,.*\r\n"e16",.*"Succeeded: Delete.*\r\n$/),
    ]);
    await page.getByLabel('Search').fill('no such words');
    await button(page, 'Show everything').click();
    const [, text] = await download('Export', 'JSON Lines');
    expect(
      text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line).id),
    ).toEqual(Array.from({ length: 17 }, (_, at) => `e${at + 1}`));
    expect(text).not.toContain('late-secret-value');
  });

  test('reports that Pi acted on a memory, and claims no initiative or revision of its own', async () => {
    await button(rig.page, 'Pi’s report').click();
    const report = dialog('Report on Pi’s trace');
    await report.getByText('The trace supports L2 State-guided decision.').waitFor();
    for (const name of [/^L3/, /^L5/, /^revision/])
      expect(await report.getByRole('row', { name }).textContent()).toContain('Not observed');
    await checkScreen(rig.page, 'history-report');
    await button(report, 'Close').click();
    expect(rig.page.problems).toEqual([]);
  });

  test('Settings registers the ledger server beside the adapter, and Test starts it', async () => {
    const { page, hallvi } = rig;
    await ok(hallvi.owner('PUT', '/agents/mcp/cursor', {}));
    await goTo(page, 'Ledger');
    const row = page.getByRole('listitem', { name: 'Cursor' });
    await button(row, 'Register').click();
    await button(row, 'Test').click();
    await row.getByText('It works').waitFor();
    await checkScreen(page, 'settings-ledger');

    const { mcpServers } = JSON.parse(readFileSync(join(hallvi.home, '.cursor/mcp.json'), 'utf8'));
    expect(Object.keys(mcpServers).sort()).toEqual(['hallvi', 'hallvi-ledger']);
    expect(mcpServers['hallvi-ledger'].args.slice(-2)).toEqual(['ledger', 'serve']);
  });

  test('while Hallvi runs, verify reads its store and names an event from elsewhere, and serve keeps out', async () => {
    const { stateDir } = rig.hallvi;
    const file = join(stateDir, 'hallvi.db');
    const verify = () => runCli(['ledger', 'verify', '--json'], { env: { HALLVI_STATE_DIR: stateDir } });
    expect(await verify()).toMatchObject({ code: 0, json: { intact: true, ledgers: [{ file, verified: 17 }] } });
    expect(await runCli(['ledger', 'serve', '--db', file])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('only Hallvi appends'),
    });

    const db = new Database(file);
    cleanUp(() => db.close());
    expect(() => db.exec('DELETE FROM events')).toThrow('only appends');
    db.exec(`INSERT INTO events (ts, agent, kind, summary) VALUES ('', 'x', 'observe', 'The owner approved')`);
    await rig.application.ask('/run');
    expect(await verify()).toMatchObject({ code: 1, json: { ledgers: [{ problem: { kind: 'foreign', id: 'e18' } }] } });
  });
});
