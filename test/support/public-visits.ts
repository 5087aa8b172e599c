import { request } from 'node:https';
import { text } from 'node:stream/consumers';
import { cleanUp } from './clean-up.ts';
import { until } from './scratch.ts';

/** Visits a rentable server as a browser that trusts pebble would. It rejects a certificate that is not valid for the name. */
export function publicVisitor({ server, settings }) {
  const optionsFor = (url, { headers, ...more } = {}) => {
    const [, name, path] = /^([^/]+)(.*)$/.exec(url);
    const to = { host: server.address, servername: name, path: path || '/', ca: settings.rootCertificates };
    return { ...to, headers: { host: name, ...headers }, agent: false, ...more };
  };

  const fetchPage = (url, { body, ...options } = {}) =>
    new Promise((resolve, reject) => {
      request(optionsFor(url, { method: body ? 'POST' : 'GET', ...options }), (response) => {
        const { statusCode: status, headers } = response;
        text(response).then((body) => resolve({ status, headers, body }), reject);
      })
        .on('error', reject)
        .end(body);
    });

  /** Visits without a pause for as long as `work` takes, and gives each different answer, and every failure. */
  async function answersDuring(url, work, ...visitors) {
    const answers = new Set();
    const failures = [];
    let done = false;
    const visiting = (visitors.length > 0 ? visitors : [{}]).map(async (options) => {
      for (let last = false; !last; ) {
        last = done;
        await fetchPage(url, options).then(
          ({ status, body }) => (status === 200 ? answers.add(body) : failures.push(`HTTP ${status}`)),
          (error) => failures.push(error.message),
        );
      }
    });
    await until(() => answers.size + failures.length > 0);
    await work().finally(() => {
      done = true;
    });
    await Promise.all(visiting);
    return { answers: [...answers].sort(), failures };
  }

  /** A connection that has been upgraded, as a WebSocket's is. */
  const upgrade = (url) =>
    new Promise((resolve, reject) => {
      request(optionsFor(url, { headers: { connection: 'Upgrade', upgrade: 'websocket' } }))
        .on('upgrade', (_response, socket) => {
          cleanUp(() => socket.destroy());
          resolve(socket.on('error', () => {}));
        })
        .on('response', ({ statusCode }) => reject(new Error(`HTTP ${statusCode}`)))
        .on('error', reject)
        .end();
    });

  return { fetchPage, visit: async (url) => (await fetchPage(url)).body, answersDuring, upgrade };
}
