import Database from 'better-sqlite3';
import { expect, test } from 'vitest';
import { listLeftSites } from '../../../controller/features/domains/left-sites.ts';
import { siteOf } from '../../../controller/features/domains/queries.ts';
import { listApplications } from '../../../controller/store/applications.ts';
import { addConversation } from '../../../controller/store/conversations.ts';
import { spendingOf } from '../../../controller/store/costs.ts';
import { migrate } from '../../../controller/store/migrate.ts';
import { migrations } from '../../../controller/store/migrations/index.ts';
import { listServers } from '../../../controller/store/servers.ts';
import { openStore, storeFile } from '../../../controller/store/store.ts';
import { cleanUp } from '../../support/clean-up.ts';
import { scratchFolder } from '../../support/scratch.ts';

test('hosts, domains and costs of format 9 become servers and sites', () => {
  const folder = scratchFolder();
  const db = new Database(storeFile(folder));
  migrate(db, migrations.slice(0, 9));
  const host = { kind: 'ssh', address: 'a.test', port: 22, user: 'root', hostKeyFingerprint: 'one' };
  const hosts = {
    shop: host,
    blog: host,
    wiki: { ...host, identityFile: '/key' },
    moved: { kind: 'local' },
    new: null,
  };
  const insert = (sql, ...values) => db.prepare(sql).run(...values);
  for (const [id, each] of Object.entries(hosts)) {
    insert(
      `INSERT INTO applications VALUES (?, ?, NULL, 'bypass', NULL, ?, NULL, '', '')`,
      id,
      id,
      each && JSON.stringify(each),
    );
    insert(`INSERT INTO stacks VALUES (?, ?, 1, '', '', NULL)`, id, `${id}-1`);
  }
  for (const [id, domains] of Object.entries({ shop: ['b.test', 'a.test'], blog: [], moved: ['old.test'] }))
    insert(`INSERT INTO publications VALUES (?, 'root one', ?, 'null', '')`, id, JSON.stringify(domains));
  insert(`INSERT INTO costs VALUES ('shop', 'servers/1', 'server shop', 'null')`);
  db.close();

  const store = openStore(folder);
  cleanUp(() => store.close());
  for (const id of Object.keys(hosts)) addConversation(store, id, 'main', 'Main');
  const applications = listApplications(store);
  expect(applications.map((each) => each.host)).toEqual(Object.values(hosts));
  expect(listServers(store).map((each) => each.host)).toEqual([host, hosts.wiki, hosts.moved]);
  expect(applications.map((each) => siteOf(store, each).domains)).toEqual([
    [{ name: 'b.test' }, { name: 'a.test' }],
    [],
    [],
    [],
    [],
  ]);
  expect(listLeftSites(store)).toMatchObject([{ stack: 'moved-1', domains: [{ name: 'old.test' }] }]);
  expect(spendingOf(store, 'shop').costs).toEqual([{ resource: 'servers/1', description: 'server shop', price: null }]);
});
