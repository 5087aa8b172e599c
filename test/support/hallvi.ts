import { randomUUID } from 'node:crypto';
import { existsSync, globSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { stopJobs } from '../../build/dev/stop-jobs.ts';
import { writeSetting } from '../../controller/store/settings.ts';
import { openStore } from '../../controller/store/store.ts';
import { hashPassphrase } from '../../controller/vault/passphrase.ts';
import { cleanUp } from './clean-up.ts';
import { startProcess } from './processes.ts';
import { hasEnded } from './requests.ts';
import { clearedEnvironment, projectRoot, scratchFolder, until } from './scratch.ts';

export const cliFile = join(projectRoot, 'dist', 'hallvi.cjs');
export const passphrase = 'correct horse battery';

/** Starts the built CLI. With --json, `ended` also gives the parsed object. */
export function startCli(
  args,
  { home = scratchFolder(), env, stdin, node = process.execPath, program = cliFile } = {},
) {
  const started = startProcess(node, [program, ...args], { env: clearedEnvironment(home, env), stdin, cwd: home });
  const ended = started.ended.then((result) =>
    args.includes('--json') ? { ...result, json: JSON.parse(result.stdout) } : result,
  );
  return { ...started, ended };
}

export const runCli = (args, options) => startCli(args, options).ended;

/** At its real cost, scrypt would be most of each start. The tests of signing in make their own folders. */
async function giveOwner(stateDir) {
  const hash = await hashPassphrase(passphrase, { N: 16, r: 1, p: 1 });
  const store = openStore(stateDir);
  writeSetting(store, 'owner', { passphrase: hash });
  store.close();
}

/** A real `hallvi serve` on a scratch state folder, with its owner signed in. An `untouched` one it sets up itself. */
export async function startHallvi({ home = scratchFolder(), env, node, program, untouched = false } = {}) {
  const stateDir = join(home, 'state');
  const passphraseFile = join(home, 'passphrase');
  writeFileSync(passphraseFile, `${passphrase}\n`);
  cleanUp(() => stopJobs(home));
  if (!untouched && !existsSync(join(stateDir, 'hallvi.db'))) await giveOwner(stateDir);
  let token;

  const hallvi = {
    home,
    stateDir,
    url: '',
    process: null,
    /** The built CLI that the next start runs, if not this checkout's. */
    program,
    /** Starts it again on the same folder and port. */
    async start() {
      const port = hallvi.url ? new URL(hallvi.url).port : '0';
      const started = startCli(
        ['serve', '--port', port, '--state-dir', stateDir, '--passphrase-file', passphraseFile],
        { home, env, node, program: hallvi.program },
      );
      hallvi.process = started;
      hallvi.url = await until(() => {
        if (!started.isRunning()) throw new Error(`hallvi serve ended: ${started.output.stderr}`);
        return /running at (\S+)\n/.exec(started.output.stdout)?.[1];
      });
      token = (await hallvi.http('POST', '/api/owner/sessions', { passphrase })).body.token;
    },
    async restart(signal = 'SIGKILL') {
      await hallvi.process.kill(signal);
      await hallvi.start();
    },
    ...controllerClient({ url: () => hallvi.url, token: () => token, home }),
  };
  await hallvi.start();
  return hallvi;
}

/** What an agent and the owner can do with a running controller, headless or in the desktop app. */
export function controllerClient({ url, token, home }) {
  async function http(method, path, body, headers = {}) {
    const response = await fetch(url() + path, {
      method,
      // A kept connection would outlive a restart.
      headers: { 'content-type': 'application/json', connection: 'close', ...headers },
      body: typeof body === 'object' && !Buffer.isBuffer(body) ? JSON.stringify(body) : body,
    });
    return { status: response.status, headers: response.headers, body: await response.json() };
  }
  const owner = (method, path, body) => http(method, `/api/owner${path}`, body, { authorization: `Bearer ${token()}` });
  const cliOptions = (options) => ({ home, ...options, env: { HALLVI_CONTROLLER_URL: url(), ...options?.env } });

  return {
    http,
    owner,
    token,
    cli: (args, options) => runCli(args, cliOptions(options)),
    startCli: (args, options) => startCli(args, cliOptions(options)),
    connectModel: (model, more) =>
      ok(owner('PUT', '/model', { provider: 'openai-compatible', baseUrl: model.url, model: 'scripted', ...more })),
    application: (item) => applicationClient({ http, owner, url }, item),
    /** On this computer and in Bypass, unless `fields` says otherwise. Its server may be made up, so checks are far off. */
    async addApplication(fields) {
      const defaults = { name: `app-${randomUUID().slice(0, 8)}`, host: { kind: 'local' }, permissionMode: 'bypass' };
      return applicationClient(
        { http, owner, url },
        await ok(owner('POST', '/applications', { ...defaults, checkIntervalSeconds: 86_400, ...fields })),
      );
    },
  };
}

function applicationClient({ http, owner, url }, item) {
  const path = `/applications/${item.id}`;
  const chat = `${path}/chats/${item.mainChatId}`;
  const post = (message, more) =>
    http('POST', `/api${chat}/messages`, {
      message,
      requestKey: randomUUID(),
      delivery: 'next',
      origin: 'cli',
      ...more,
    });
  const decide = (executionId, decision) => owner('POST', `${path}/executions/${executionId}/decision`, decision);

  function request(key) {
    const read = () => ok(http('GET', `/api${chat}/requests/${key}`));
    /** Waits for a status, or for an outcome that passes a check. */
    async function reach(wanted) {
      let last;
      return until(
        async () => {
          last = await read();
          if (typeof wanted === 'function' ? wanted(last) : last.status === wanted) return last;
          if (hasEnded(last)) throw new Error(`Wanted ${wanted}, but it ended: ${JSON.stringify(last, null, 1)}`);
        },
        () => `${wanted}. Last seen: ${JSON.stringify(last, null, 1)}`,
        // A release of several services takes over a minute while other tests share the machine.
        200_000,
      );
    }
    const answer = async (decision) =>
      ok(decide((await reach('waiting-for-approval')).attention.executionId, decision));
    return {
      key,
      handle: `${url()}/api${chat}/requests/${key}`,
      read,
      until: reach,
      finished: () => reach(({ status }) => status !== 'queued' && status !== 'working'),
      printed: (text) => reach(({ evidence }) => evidence.at(-1)?.output.includes(text)),
      approve: () => answer({ approved: true }),
      decline: (note) => answer({ approved: false, note }),
    };
  }

  async function send(message, more) {
    const requestKey = more?.requestKey ?? randomUUID();
    await ok(post(message, { ...more, requestKey }));
    return request(requestKey);
  }

  return {
    ...item,
    path,
    chat,
    post,
    send,
    request,
    decide,
    /** Sends a request, and gives its outcome once it ends or needs the owner. */
    ask: async (message) => (await send(message)).finished(),
    inspect: () => ok(http('GET', `/api${path}/inspection`)),
    execution: (id) => ok(http('GET', `/api${path}/executions/${id}`)),
    change: (fields) => ok(owner('PATCH', path, fields)),
    putSecret: (name, value) => ok(owner('PUT', `${path}/secrets/${name}`, { value })),
    putVariable: (name, value) => ok(owner('PUT', `${path}/variables/${name}`, { value })),
    stop: () => ok(owner('POST', `${chat}/stop`, {})),
    continue: () => ok(owner('POST', `${chat}/continue`, {})),
  };
}

/** The body of an answer that must be a success. */
export async function ok(answering) {
  const { status, body } = await answering;
  if (status >= 300) throw new Error(`HTTP ${status}: ${JSON.stringify(body)}`);
  return body;
}

export const jobFolders = (home) => globSync(join(home, '.hallvi/jobs/*'));

export { stopJobs };

/** A command that prints "started", then waits until the test creates the file `name` in the host's home folder. */
export const waitsFor = (name) => `echo started; until [ -e ~/${name} ]; do sleep 0.05; done`;
