import { join } from 'node:path';
import { collectTraffic } from '../../controller/features/traffic/collect.ts';
import { trafficHistory } from '../../controller/features/traffic/history.ts';
import { localHost } from '../../controller/hosts/local.ts';
import { addApplication } from '../../controller/store/applications.ts';
import { openStore } from '../../controller/store/store.ts';
import { deployedWithLog } from './access-log.ts';
import { cleanUp } from './clean-up.ts';
import { clearedEnvironment, scratchFolder } from './scratch.ts';
import { scratchVault } from './vault.ts';

/** The collector's parts in this process: a real store, and a real shell on a log that the test writes. */
export function startCounting(since) {
  const home = scratchFolder();
  const store = openStore(join(home, 'state'));
  cleanUp(store.close);
  const vault = scratchVault(store);
  const fields = { name: 'Shop', repositoryUrl: null, permissionMode: 'bypass', host: { kind: 'local' } };
  const application = addApplication(store, fields);
  const parts = { store, vault, hosts: { open: () => localHost(clearedEnvironment(home)) } };
  const history = (range = '24h') => trafficHistory(store, application, range);
  return {
    ...parts,
    home,
    application,
    log: deployedWithLog(store, application.id, home, since),
    history,
    async collect(range) {
      await collectTraffic(parts, application, new AbortController().signal);
      return history(range);
    },
  };
}
