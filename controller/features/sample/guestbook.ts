/**
 * The sample application: a web server that counts its visitors, with the commands that look after it.
 * It is a program of its own, run as `guestbook.cjs FOLDER PORT COMMAND`.
 */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, closeSync, existsSync, openSync, readFileSync, rmSync, watch, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../contract/refusal.ts';
import { checkAgent } from '../../runtime/compose/proxy/access-log.ts';

const [, program = '', folder = '', port = '', command = ''] = process.argv;
const address = `http://127.0.0.1:${port}`;
const logFile = join(folder, 'guestbook.log');
/** The server runs for as long as this file is left alone, so stopping it takes no process id. */
const runningFile = join(folder, 'running');
const healthy = 'The guestbook is well.\n';
const lifeMs = 3_600_000;

const log = (line: string) => appendFileSync(logFile, `${new Date().toISOString()} ${line}\n`);
const logLines = () => readFileSync(logFile, { encoding: 'utf8', flag: 'a+' }).split('\n').slice(0, -1);

/** Without its version, since Hallvi may be upgraded while the guestbook runs. */
const productOf = (userAgent = '') => userAgent.split('/')[0];

async function isWell(): Promise<boolean> {
  const answer = await fetch(`${address}/health`, { signal: AbortSignal.timeout(2_000) }).catch(() => null);
  return (await answer?.text()) === healthy;
}

async function serve(): Promise<void> {
  const server = createServer((request, response) => {
    if (request.url === '/health') return void response.end(healthy);
    if (request.url !== '/') return void response.writeHead(404).end('The guestbook has no such page.\n');
    if (productOf(request.headers['user-agent']) !== productOf(checkAgent)) log('A visitor came');
    const visits = logLines().filter((line) => line.endsWith('A visitor came')).length;
    response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(
      `<!doctype html><html lang="en"><meta name="color-scheme" content="light dark"><title>Guestbook</title>
<body style="font: 18px system-ui; margin: 20vh auto; max-width: 30em"><h1>You are visitor ${visits}</h1>
<p>This is Hallvi’s sample application. Read its log in Hallvi to see your visit.</p>`,
    );
  });
  const end = () => {
    // Removing the sample deletes its folder.
    if (existsSync(folder)) log('Stopped');
    process.exit();
  };
  watch(runningFile, end);
  setTimeout(end, lifeMs);
  await once(server.listen(Number(port), '127.0.0.1'), 'listening');
  log(`Listening at ${address}`);
}

async function start(): Promise<void> {
  if (!(await isWell())) {
    writeFileSync(runningFile, '');
    const errors = openSync(logFile, 'a');
    const server = spawn(process.execPath, [program, folder, port, 'serve'], {
      detached: true,
      stdio: ['ignore', 'ignore', errors],
    });
    server.unref();
    closeSync(errors);
    while (!(await isWell())) {
      if (server.exitCode !== null || server.signalCode !== null)
        throw new Error(`The guestbook did not start: ${logLines().at(-1)}. Remove the sample and add it again.`);
      await sleep(50);
    }
  }
  console.log(`The guestbook is running at ${address}\nOnly this computer can reach it. It stops within an hour.`);
}

async function check(): Promise<void> {
  if (!(await isWell())) throw new Error(`The guestbook does not answer at ${address}. Start it first.`);
  console.log(`${address}/health answered: ${healthy.trim()}`);
}

async function stop(): Promise<void> {
  rmSync(runningFile, { force: true });
  while (await isWell()) await sleep(50);
  console.log('The guestbook is stopped.');
}

async function logs(): Promise<void> {
  console.log(logLines().slice(-20).join('\n') || 'The log is empty.');
}

async function usage(): Promise<void> {
  throw new Error('Say what to do: start, check, logs or stop.');
}

(new Map(Object.entries({ serve, start, check, logs, stop })).get(command) ?? usage)().catch((error) => {
  console.error(messageOf(error));
  process.exit(1);
});
