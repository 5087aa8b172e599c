import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { freshCheckout, machinePath } from '../support/checkout.ts';
import { cleanUp, shared } from '../support/clean-up.ts';
import { stopJobs } from '../support/hallvi.ts';
import { installedCli, runMainJob } from '../support/main-job.ts';
import { startProcess } from '../support/processes.ts';
import { clearedEnvironment, freePort, scratchFolder } from '../support/scratch.ts';
import { signIn } from '../support/service.ts';

const downloads = shared(() => ({ folder: scratchFolder() }));

/** A user of the machine's own Node and npm, which must be the oldest that Hallvi supports. */
async function newUser() {
  const home = scratchFolder();
  cleanUp(() => stopJobs(home));
  const env = clearedEnvironment(home, {
    PATH: machinePath,
    // --prefix hides the machine's npmrc, and with it any certificate authority that its registry needs.
    NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS,
    npm_config_cache: downloads.folder,
    npm_config_audit: 'false',
    npm_config_update_notifier: 'false',
    HALLVI_PORT: `${await freePort()}`,
  });
  async function run(cwd, program, ...args) {
    const { code, stdout, stderr } = await startProcess(program, args, { env, cwd }).ended;
    expect(code, stdout + stderr).toBe(0);
    return stdout.trim();
  }
  expect(await run(home, 'node', '--version')).toMatch(/^v20\./);
  return { home, env, run };
}

async function serveMainJob(
  { home, env },
  command,
  serve = () => startProcess(command, ['serve'], { env, cwd: home }),
) {
  const serving = serve();
  const cli = installedCli(command, env);
  cleanUp(() => cli('stop'));
  const printed = new Promise((resolve) =>
    serving.child.stdout.on('data', () => /#setup=\S+\n/.test(serving.output.stdout) && resolve()),
  );
  await Promise.race([printed, serving.ended.then((result) => expect.fail(JSON.stringify(result)))]);
  const [link, url] = /(http:\S+)\/#setup=\S+/.exec(serving.output.stdout);
  await runMainJob({ client: await signIn({ controller: url, link }, home), url, home, cli });
  expect(await (await fetch(url)).text()).toContain('<title>Hallvi</title>');
}

test('npm pack in a fresh checkout gives a package that runs the main job', async () => {
  const user = await newUser();
  const { home, run } = user;
  const file = await run(freshCheckout(), 'npm', 'pack', '--silent', '--pack-destination', home);
  await run(home, 'npm', 'install', '--global', '--prefix', home, `./${file}`);
  expect(readdirSync(join(home, 'lib/node_modules/hallvi')).toSorted()).toEqual([
    'README.md',
    'config',
    'dist',
    'hallvi.schema.json',
    'node_modules',
    'package.json',
  ]);
  await serveMainJob(user, join(home, 'bin/hallvi'));
});

async function gitUrl({ run }) {
  const checkout = freshCheckout();
  const commit = 'git -c user.name=Test -c user.email=test@example.test commit -qm All';
  await run(checkout, 'sh', '-c', `git init -q && git add -A && ${commit}`);
  return `git+${pathToFileURL(checkout)}`;
}

test('installed into a project from a git URL, it runs the main job', async () => {
  const user = await newUser();
  await user.run(user.home, 'npm', 'install', '--prefix', user.home, await gitUrl(user));
  await serveMainJob(user, join(user.home, 'node_modules/.bin/hallvi'));
});

test('installed globally from a git URL, it asks for the flag that npm needs, and then runs the main job', async () => {
  const user = await newUser();
  const install = ['install', '--global', '--prefix', user.home, await gitUrl(user)];
  await expect(user.run(user.home, 'npm', ...install)).rejects.toThrow('Add that flag');
  await user.run(user.home, 'npm', ...install, '--install-links');
  await serveMainJob(user, join(user.home, 'bin/hallvi'));
});

test.runIf(process.platform === 'linux')('npm start in a fresh checkout installs, builds and serves', async () => {
  const user = await newUser();
  const cwd = freshCheckout();
  await serveMainJob(user, join(cwd, 'dist/hallvi.cjs'), () => startProcess('npm', ['start'], { env: user.env, cwd }));
});
