import { createServer, type Server, type Socket } from 'node:net';
import { messageOf } from '../../../contract/refusal.ts';
import type { Hosts } from '../../../hosts/hosts.ts';
import { getApplication, listApplications } from '../../../store/applications.ts';
import type { Store } from '../../../store/store.ts';
import type { Vault } from '../../../vault/vault.ts';
import { findStack } from '../queries.ts';
import { connectToLink, runningEndpoints } from './addresses.ts';
import { relay } from './relay.ts';

export interface Links {
  /** Why the link on a port is closed, if it is. */
  problem(port: number): string | null;
  close(): void;
}

interface Listener {
  applicationId: string;
  server: Server;
  visitors: Set<Socket>;
  problem: string | null;
  retry?: NodeJS.Timeout;
}

const retryMs = 1_000;

/** Keeps a link open for each endpoint of a release that runs on a server. */
export function openLinks({ store, hosts, vault }: { store: Store; hosts: Hosts; vault: Vault }): Links {
  const links = new Map<number, Listener>();

  function farEnds(applicationId: string) {
    if (!findStack(store, applicationId)) return [];
    return runningEndpoints(store, getApplication(store, applicationId))
      .map(({ end }) => end)
      .filter(({ host }) => host.kind === 'ssh');
  }

  async function pass(applicationId: string, port: number, visitor: Socket): Promise<void> {
    try {
      const far = farEnds(applicationId).find((each) => each.port === port);
      if (!far) throw new Error('The application has no release running.');
      // A page that polls must not try a refused sign-in again and again.
      if (await relay(visitor, () => connectToLink(hosts, far, { unattended: true }))) return;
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
    const link: Listener = {
      applicationId,
      server: createServer({ noDelay: true }),
      visitors: new Set(),
      problem: null,
    };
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
        void pass(applicationId, port, visitor);
      });
    links.set(port, link);
    listen();
  }

  function close(port: number): void {
    const link = links.get(port);
    links.delete(port);
    clearTimeout(link?.retry);
    link?.server.close();
    for (const visitor of link?.visitors ?? []) visitor.destroy();
  }

  function update(applicationId: string): void {
    const ports = farEnds(applicationId).map(({ port }) => port);
    for (const [port, link] of links) if (link.applicationId === applicationId && !ports.includes(port)) close(port);
    for (const port of ports) if (!links.has(port)) open(applicationId, port);
  }

  for (const { id } of listApplications(store)) update(id);
  const unsubscribe = store.subscribe((change) => change.topic === 'application' && update(change.applicationId));

  return {
    problem: (port) => links.get(port)?.problem ?? null,
    close() {
      unsubscribe();
      for (const port of [...links.keys()]) close(port);
    },
  };
}
