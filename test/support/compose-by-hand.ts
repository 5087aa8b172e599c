import { execFileSync } from 'node:child_process';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './scratch.ts';

/** A project that its owner starts with `docker compose up`, from a folder of that name in their home. */
export async function startByHand(server, name, files, { clone = '', up = 'docker compose up -d' } = {}) {
  const folder = join(server.home, name);
  if (clone) cpSync(clone, folder, { recursive: true });
  writeFiles(folder, files);
  execFileSync('chown', ['-hR', `--reference=${server.home}`, folder]);
  const run = (script) => server.run(`cd ${name}; ${script}`);
  await run(up);
  const ids = `docker ps -aq --filter label=com.docker.compose.project=${name}`;
  return {
    folder,
    run,
    /** A line for each: its name, id, state and restart policy. */
    containers: () =>
      server.run(
        `for id in $(${ids}); do docker inspect -f '{{.Name}} {{.Id}} {{.State.Status}} {{.HostConfig.RestartPolicy.Name}}' $id; done | sort`,
      ),
  };
}

/** What a port of the server's own answers, as a proxy on the server would get it. */
export const visitPort = (server, port, path = '/') =>
  server.run(`docker run --rm --network host caddy:2 wget -qO- 'http://127.0.0.1:${port}${path}'`);

/**
 * Follows Docker's events. `most` gives the highest number of containers that ran at one time, of the services with
 * one name in the given projects.
 */
export function countRunning(server) {
  const format =
    '{{.Action}} {{.Actor.ID}} {{index .Actor.Attributes "com.docker.compose.service"}} {{index .Actor.Attributes "com.docker.compose.project"}}';
  const events = server.spawn(['docker', 'events', '--filter=event=start', '--filter=event=die', '--format', format]);
  let log = '';
  events.stdout.on('data', (text) => {
    log += text;
  });
  return function most(service, ...projects) {
    const running = new Set();
    let highest = 0;
    for (const [action, id, name, project] of log.split('\n').map((line) => line.split(' '))) {
      if (name !== service || !projects.some((start) => project.startsWith(start))) continue;
      running[action === 'start' ? 'add' : 'delete'](id);
      highest = Math.max(highest, running.size);
    }
    return highest;
  };
}
