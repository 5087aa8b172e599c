/** Connecting to a server as a visitor would, at the address given, whatever DNS this computer has cached. */
import { once } from 'node:events';
import { get as httpGet } from 'node:http';
import { connect, type Socket } from 'node:net';
import { connect as connectTls, rootCertificates, type TLSSocket } from 'node:tls';
import { downtimeHeader, siteHeader } from '../../runtime/compose/names.ts';
import { checkAgent } from '../../runtime/compose/proxy/access-log.ts';

const connectMs = 4_000;
const answerMs = 10_000;

const within = (signal: AbortSignal, ms: number) => AbortSignal.any([signal, AbortSignal.timeout(ms)]);

/** Rejects if the port does not accept a connection. */
export async function openPort(address: string, port: number, signal: AbortSignal): Promise<Socket> {
  const socket = connect(port, address).on('error', () => {});
  await once(socket, 'connect', { signal: within(signal, connectMs) }).catch((error) => {
    socket.destroy();
    throw error;
  });
  return socket;
}

/** Takes any certificate, so that it can be described. `authorized` says whether a browser would. */
export async function tlsHandshake(
  socket: Socket,
  domain: string,
  moreRoots: string | undefined,
  signal: AbortSignal,
): Promise<TLSSocket> {
  const ca = moreRoots ? [...rootCertificates, moreRoots] : undefined;
  const secure = connectTls({ socket, servername: domain, ca, rejectUnauthorized: false }).on('error', () => {});
  await once(secure, 'secureConnect', { signal: within(signal, answerMs) });
  return secure;
}

export interface Answer {
  status: number;
  location: string;
  /** Whose site answered, if it is one of Hallvi's. */
  stack: string;
  /** Set if the proxy gave its own page, since the application is `down` or in `maintenance`. */
  downtime?: string;
}

export function getOver(socket: Socket, domain: string, path: string, signal: AbortSignal): Promise<Answer> {
  return new Promise((resolve, reject) => {
    httpGet(
      {
        createConnection: () => socket,
        path,
        headers: { host: domain, 'user-agent': checkAgent },
        signal: within(signal, answerMs),
      },
      (response) => {
        const { location = '', [siteHeader.toLowerCase()]: stack = '' } = response.headers;
        const downtime = response.headers[downtimeHeader.toLowerCase()]?.toString();
        resolve({ status: response.statusCode ?? 0, location, stack: String(stack), downtime });
        response.destroy();
      },
    ).on('error', reject);
  });
}
