import { join } from 'node:path';
import { startProcess } from '../support/processes.ts';
import { shopFiles } from '../support/releases.ts';
import { makeRepository } from '../support/repository.ts';
import { clearedEnvironment, freePort, until } from '../support/scratch.ts';

/** The same application with its files already on the server, reached through a plain SSH forward. */
export async function startPlainCompose(server, files) {
  const folder = join(server.home, 'plain');
  makeRepository({ ...shopFiles, ...files, '.dockerignore': '.git' }, { folder });
  await server.run(`chown -R deploy ${folder}`, { asRoot: true });
  const release = (version, flags = '') =>
    server.run(`cd plain && printf ${version} >version && docker compose up -d --build ${flags}`);
  await release('v1');

  const port = await freePort();
  const { identityFile, port: sshPort } = server.host;
  const options = [
    '-F',
    '/dev/null',
    '-o',
    'StrictHostKeyChecking=accept-new',
    '-o',
    `UserKnownHostsFile=${server.folder}/known`,
  ];
  const forward = [
    '-N',
    '-L',
    `127.0.0.1:${port}:127.0.0.1:3000`,
    '-i',
    identityFile,
    '-p',
    String(sshPort),
    'deploy@127.0.0.1',
  ];
  startProcess('ssh', [...options, ...forward], { env: clearedEnvironment(server.home) });
  const address = `http://127.0.0.1:${port}`;
  await until(() => fetch(address).catch(() => false));
  return { address, release };
}
