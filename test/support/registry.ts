import { execFileSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findDockerProgram, findProgram } from './needs.ts';
import { scratchFolder } from './scratch.ts';

/** Docker's own registry, on a test server's loopback. With a `login` it demands that. */
export async function startRegistry(server, port, login) {
  const folder = scratchFolder();
  const address = `127.0.0.1:${port}`;
  const settings = { version: '0.1', storage: { filesystem: { rootdirectory: folder } }, http: { addr: address } };
  if (login) {
    const hash = execFileSync(findDockerProgram('caddy'), [
      'hash-password',
      '--bcrypt-cost',
      '4',
      '-p',
      login.password,
    ]);
    writeFileSync(join(folder, 'users'), `${login.user}:${hash}`);
    settings.auth = { htpasswd: { realm: 'tests', path: join(folder, 'users') } };
  }
  writeFileSync(join(folder, 'config.yml'), JSON.stringify(settings));
  server.spawnBeside([findProgram('docker-registry'), 'serve', join(folder, 'config.yml')]).stdout.resume();
  await server.untilListening(port);

  // Its own settings, so that the server's user is never signed in.
  const publisher = `docker --config /tmp/publisher-${port}`;
  if (login) await server.run(`${publisher} login -u ${login.user} -p '${login.password}' ${address}`);
  return {
    address,
    /** Builds an image and pushes it. The server is left with its tags as they were, and has to pull it. */
    publish: (name, dockerfile) =>
      server.run(`image=${address}/${name}
        had=$(docker image inspect -f '{{.Id}}' $image 2>/dev/null) || true
        [ -z "$had" ] || docker tag $image set-aside
        docker buildx build -q --provenance=false -t $image - <<'END'\n${dockerfile}\nEND
        ${publisher} push -q $image && docker rmi $image
        [ -z "$had" ] || { docker tag set-aside $image && docker rmi set-aside; }`),
  };
}
