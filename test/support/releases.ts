import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { expect } from 'vitest';
import { cleanUp } from './clean-up.ts';
import { ok } from './hallvi.ts';
import { makeRepository } from './repository.ts';
import { until } from './scratch.ts';

/** Ends at once on SIGTERM, in mid-request if need be, so that only Hallvi's draining can save a request. */
const serverCode = `const fs = require('node:fs');
const version = fs.readFileSync('/app/version', 'utf8');
process.on('SIGTERM', () => process.exit());
if (version === 'crashes') throw new Error('The cache is not configured');
require('node:http').createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://x');
  let body = '';
  for await (const chunk of request) body += chunk;
  const path = searchParams.get('path');
  try {
    if (version === 'sick' || process.env.MOOD === 'sick') throw new Error('sick');
    if (pathname === '/env') return response.end(JSON.stringify(process.env));
    if (pathname === '/read') return response.end(fs.readFileSync(path));
    if (pathname === '/write') return response.end(fs.writeFileSync(path, body));
    if (pathname === '/fetch') return response.end(await (await fetch(path)).text());
    setTimeout(() => response.end(version + body), Number(searchParams.get('ms')));
  } catch (error) {
    response.writeHead(500).end(error.message);
  }
}).listen(3000);
`;

export const dockerfile = 'FROM local/node:1\nWORKDIR /app\nCOPY . .\nEXPOSE 3000\nCMD ["node", "server.cjs"]\n';

/** An application that answers with its `version` file. The versions "crashes" and "sick" do as they say. */
export const shopFiles = { Dockerfile: dockerfile, 'server.cjs': serverCode, version: 'v1' };

/** Adds the shop, with `files` laid over it, as an application on a Docker server. */
export const addShop = (world, files = {}, fields = {}) => addRepository(world, { ...shopFiles, ...files }, fields);

/** Adds a repository of these files as an application on a Docker server. */
export async function addRepository({ hallvi, server }, files, fields = {}) {
  const repository = makeRepository(files);
  const application = await hallvi.addApplication({ host: server.host, repositoryUrl: repository.folder, ...fields });
  const read = (path) => ok(hallvi.owner('GET', application.path + path));
  const item = async () =>
    (await ok(hallvi.http('GET', '/api/applications'))).applications.find(({ id }) => id === application.id);
  const folder = `~/.hallvi/apps/*-${application.id.slice(0, 6)}`;

  return {
    ...application,
    repository,
    /** A shell pattern for its folder on the server. */
    folder,
    item,
    deployments: () => read('/deployments'),
    deployment: (id) => read(`/deployments/${id}`),
    steps: async (id) => (await read(`/deployments/${id}`)).steps,
    services: () => read('/services'),
    saveRecipe: (recipe) => ok(hallvi.owner('PUT', `${application.path}/recipe`, recipe)),
    compose: (args) => server.run(`${folder}/compose ${args}`),
    /** Commits `changes`, if there are any, and sends a request that must complete. */
    async must(message, changes) {
      if (changes) repository.commit(changes);
      const outcome = await application.ask(message);
      expect(outcome.status, `${outcome.failure}\n${outcome.evidence.at(-1)?.output}`).toBe('completed');
      return outcome;
    },
    async visit(path = '/', options = {}) {
      const headers = { connection: 'close' };
      return (await fetch((await item()).address + path, { headers, ...options })).text();
    },
  };
}

/** Keep-alive clients that never pause or retry. Every other one posts, and one asks for slow answers. */
export async function startVisitors(address, count = 4) {
  const agent = new Agent({ keepAlive: true });
  const visitors = { answers: new Map(), failures: [], stopped: false, stop };
  const { origin } = new URL(address);
  const visit = (path, body) =>
    new Promise((resolve, reject) => {
      request(origin + path, { agent, method: body ? 'POST' : 'GET' }, (response) =>
        text(response).then((answer) => resolve({ status: response.statusCode, answer }), reject),
      )
        .on('error', reject)
        .end(body);
    });

  const running = Array.from({ length: count }, async (_, index) => {
    const body = index % 2 ? ' was posted to' : '';
    while (!visitors.stopped) {
      const { status, answer } = await visit(`/?ms=${index === 0 ? 700 : 25}`, body).catch((error) => ({
        answer: error.message,
      }));
      const version = answer.slice(0, answer.length - body.length);
      if (status !== 200 || !answer.endsWith(body)) visitors.failures.push(`${status} ${answer}`);
      else visitors.answers.set(version, (visitors.answers.get(version) ?? 0) + 1);
    }
  });
  async function stop() {
    visitors.stopped = true;
    await Promise.all(running);
    agent.destroy();
    return { failures: [...new Set(visitors.failures)], versions: [...visitors.answers.keys()] };
  }
  cleanUp(() => {
    visitors.stopped = true;
    agent.destroy();
  });
  await until(() => visitors.answers.size + visitors.failures.length > 0);
  return visitors;
}
