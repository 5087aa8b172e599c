/**
 * Private links. Hallvi itself holds each port on 127.0.0.1, and passes every connection to the proxy on the server
 * over SSH. So the port is never lost to another program, and the next visit reopens a connection that has dropped.
 */
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server, type Socket } from 'node:net';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { linkSocket } from '../../runtime/compose/names.ts';
import { getApplication, listApplications } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { findStack, isLinkPortTaken } from './queries.ts';
import { lastObserved } from './running.ts';

export interface Links {
  /** Why an application's link is closed, if it is. */
  problem(applicationId: string): string | null;
  close(): void;
}

interface Link {
  server: Server;
  visitors: Set<Socket>;
  problem: string | null;
  retry?: NodeJS.Timeout;
}

const retryMs = 1_000;

export const linkUrl = (port: number): string => `http://127.0.0.1:${port}`;

/** Below the ports that systems hand out to outgoing connections, and above those that developers like. */
export async function chooseLinkPort(store: Store): Promise<number> {
  for (let tries = 0; tries < 100; tries++) {
    const port = randomInt(20_000, 27_000);
    if (isLinkPortTaken(store, port)) continue;
    const server = createServer();
    const free = await once(server.listen(port, '127.0.0.1'), 'listening').catch(() => false);
    await new Promise((resolve) => server.close(resolve));
    if (free) return port;
  }
  throw new Refusal(503, 'Hallvi found no free port on 127.0.0.1 for the private link.');
}

/** Keeps a link open for each application that has a release running on a server. */
export function openLinks({ store, hosts, vault }: { store: Store; hosts: Hosts; vault: Vault }): Links {
  const links = new Map<string, Link>();

  function farEnd(applicationId: string) {
    const stack = findStack(store, applicationId);
    if (!stack) return undefined;
    const application = getApplication(store, applicationId);
    const seen = lastObserved(store, application);
    if (application.host?.kind !== 'ssh' || !seen?.currentId) return undefined;
    return { host: application.host, socket: linkSocket(seen.home, stack.name), port: stack.linkPort };
  }

  async function pass(applicationId: string, visitor: Socket): Promise<void> {
    try {
      const far = farEnd(applicationId);
      if (!far) throw new Error('The application has no release running.');
      const proxy = await hosts.connect(far.host, far.socket);
      if (visitor.destroyed) return void proxy.destroy();
      visitor.on('close', () => proxy.destroy()).pipe(proxy);
      proxy.pipe(visitor, { end: false });
      await new Promise((resolve) => proxy.on('error', resolve).on('end', resolve).on('close', resolve));
      if (proxy.bytesRead > 0) return void visitor.destroySoon();
      throw new Error(
        'The proxy on the server did not answer. /restart starts it. The server’s sshd must also allow forwarding.',
      );
    } catch (error) {
      const page = `Hallvi could not reach the application. ${vault.redact(messageOf(error))}\n`;
      const headers = 'Content-Type: text/plain; charset=utf-8\r\nX-Content-Type-Options: nosniff\r\nConnection: close';
      visitor.unpipe().resume().end(`HTTP/1.1 502 Bad Gateway\r\n${headers}\r\n\r\n${page}`);
    }
  }

  function open(applicationId: string, port: number): void {
    const link: Link = { server: createServer({ noDelay: true }), visitors: new Set(), problem: null };
    const listen = () => link.server.listen(port, '127.0.0.1');
    const report = (problem: string | null) => {
      if (link.problem === problem) return;
      link.problem = problem;
      store.announce({ topic: 'application', applicationId });
    };
    link.server
      .on('listening', () => report(null))
      .on('error', () => {
        report(`Another program on this computer is using port ${port}. The link opens once that lets go of it.`);
        link.retry = setTimeout(listen, retryMs);
      })
      .on('connection', (visitor) => {
        link.visitors.add(visitor.on('error', () => {}).on('close', () => link.visitors.delete(visitor)));
        void pass(applicationId, visitor);
      });
    links.set(applicationId, link);
    listen();
  }

  function close(applicationId: string): void {
    const link = links.get(applicationId);
    links.delete(applicationId);
    clearTimeout(link?.retry);
    link?.server.close();
    for (const visitor of link?.visitors ?? []) visitor.destroy();
  }

  function update(applicationId: string): void {
    const far = farEnd(applicationId);
    if (!far) close(applicationId);
    else if (!links.has(applicationId)) open(applicationId, far.port);
  }

  for (const { id } of listApplications(store)) update(id);
  const unsubscribe = store.subscribe((change) => change.topic === 'application' && update(change.applicationId));

  return {
    problem: (applicationId) => links.get(applicationId)?.problem ?? null,
    close() {
      unsubscribe();
      for (const applicationId of [...links.keys()]) close(applicationId);
    },
  };
}
