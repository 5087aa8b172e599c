import type { ServerUsage } from '../../contract/servers.ts';
import { withParameters } from '../../hosts/parameters.ts';
import { diskScript, loadScript, memoryScript, readDisk, readLoad, readMemory } from '../../hosts/usage.ts';
import dockerProgram from '../../remote/server/docker.sh';
import { listApplications } from '../../store/applications.ts';
import type { Server } from '../../store/servers.ts';
import { now } from '../../store/store.ts';
import { programSeconds } from '../checks/check.ts';
import { inspectServer } from '../checks/inspect.ts';
import type { Backend } from '../feature.ts';
import { runningDeployment } from '../releases/running.ts';
import { serverItem } from './views.ts';

const figureScripts = [loadScript, memoryScript, diskScript(programSeconds)];
const dockerScript = withParameters(dockerProgram, { seconds: programSeconds });

/** Asks the server itself, so that one with no application has figures too. */
export async function readUsage(
  { store, hosts, checks }: Backend,
  server: Server,
  signal: AbortSignal,
): Promise<ServerUsage> {
  const needsDocker =
    serverItem(store, server).clusterOf !== undefined ||
    listApplications(store).some((each) => each.serverId === server.id && runningDeployment(store, each));
  const scripts = needsDocker ? [...figureScripts, dockerScript] : figureScripts;
  const { printed, failure = null } = await inspectServer(hosts, server.host, scripts, { signal, unattended: true });
  const [load, memory, disk] = figureScripts.map((script) => printed.get(script)?.text);
  const usage = {
    observedAt: now(),
    failure,
    load: readLoad(load),
    memory: readMemory(memory),
    disk: readDisk(disk),
    dockerAnswers: needsDocker && !failure ? printed.get(dockerScript)?.exitCode === 0 : null,
  };
  if (usage.dockerAnswers === false || usage.disk?.status === 'failed') checks.hearOf(server.host, false);
  return usage;
}
