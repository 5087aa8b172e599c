import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { connectHub } from '../../../controller/hapi/hub/client.ts';
import { listMachines } from '../../../controller/hapi/hub/machines.ts';
import { quote } from '../../../controller/hosts/quote.ts';
import { cleanUp } from '../clean-up.ts';
import { hapiProgram } from '../needs.ts';
import { startProcess } from '../processes.ts';
import { freePort, scratchFolder, until } from '../scratch.ts';

/**
 * HAPI's own Hub and runner on loopback, with a scratch home, and stand-ins for `agy` and `claude` (see agents/).
 * It takes seconds to start, so share one across a file. Sessions may work anywhere under `workspace`.
 */
export async function startRealHub({ shell = '/bin/bash' } = {}) {
  const folder = scratchFolder();
  const [home, bin, workspace] = ['home', 'bin', 'workspace'].map((name) => join(folder, name));
  for (const each of [home, bin, workspace]) mkdirSync(each);
  for (const agent of ['agy', 'claude']) {
    const script = join(import.meta.dirname, 'agents', `${agent}.mjs`);
    writeFileSync(join(bin, agent), `#!/bin/sh\nexec ${quote(process.execPath)} ${quote(script)} "$@"\n`, {
      mode: 0o755,
    });
  }
  const token = randomBytes(24).toString('hex');
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const env = {
    HOME: home,
    HAPI_HOME: join(home, '.hapi'),
    PATH: `${bin}:/usr/bin:/bin`,
    SHELL: shell,
    LANG: 'C.UTF-8',
    CLI_API_TOKEN: token,
    HAPI_API_URL: url,
    HAPI_LISTEN_HOST: '127.0.0.1',
    HAPI_LISTEN_PORT: `${port}`,
    HAPI_HOSTNAME: 'workbench',
    // Push goes through the makers' servers, and is on unless it is turned off.
    HAPI_IOS_PUSH: 'off',
    HAPI_ANDROID_PUSH: 'off',
    HAPI_DISABLE_VERSION_HANDOFF: '1',
    DO_NOT_TRACK: '1',
  };

  /** The runner detaches its sessions, so they are known by the scratch home that they inherit. */
  const processIds = () =>
    readdirSync('/proc')
      .filter((pid) => /^\d+$/.test(pid) && environmentOf(pid).includes(`HOME=${home}`))
      .map(Number);
  cleanUp(() =>
    until(() => {
      const left = processIds();
      for (const pid of left) kill(pid);
      return left.length === 0;
    }),
  );

  const client = connectHub({ url, token });
  const start = (args, check) => {
    const { isRunning, output } = startProcess(hapiProgram, args, { env, cwd: home });
    return until(() => {
      if (!isRunning()) throw new Error(`hapi ${args[0]} ended: ${output.stdout}${output.stderr}`);
      return check().catch(() => undefined);
    }, `hapi ${args[0]}`);
  };
  await start(['hub', '--no-relay'], () => client.health());
  const machineId = await start(['runner', 'start-sync', '--workspace-root', workspace], async () => {
    const [{ id }] = await listMachines(client);
    // A machine is listed a moment before its runner answers.
    await client.read(`/api/machines/${id}/agent-availability`);
    return id;
  });
  return { url, token, client, machineId, workspace, home, processIds };
}

function environmentOf(pid) {
  try {
    return readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
  } catch {
    return [];
  }
}

function kill(pid) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (error.code !== 'ESRCH') throw error;
  }
}
