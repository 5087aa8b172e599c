/** What a server says of its own addresses, ports, public sites and certificates. It changes nothing. */

import { isIP } from 'node:net';
import type { ListeningPort } from '../../../contract/access.ts';
import type { Host } from '../../../hosts/host.ts';
import exposureProgram from '../../../remote/server/exposure.sh';
import { linesAfter } from '../lines.ts';

export interface ServedSite {
  stack: string;
  names: string[];
  /** It was published before there was an edge, so the proxy holds ports 80 and 443 itself. */
  withoutEdge: boolean;
}

export interface Exposure {
  sites: ServedSite[];
  /** By stack, the user of its site's password. */
  users: Map<string, string>;
  addresses: string[];
  ports: ListeningPort[];
  /** By domain, why Caddy's latest try for a certificate failed. */
  certificateErrors: Map<string, string>;
}

/** /proc writes each word of an address backwards: these are 127.x.x.x, also inside IPv6, and ::1. */
const loopbackInProc = /^(?:(?:0{16}FFFF0000)?\w{6}7F|0{24}01000000)$/;
const published = /(\S+):(\d+)(?:-(\d+))?->[\d-]+\/(tcp|udp)/g;

export async function readExposure(host: Host, signal: AbortSignal): Promise<Exposure> {
  const { stdout } = await host.run(exposureProgram, { signal });
  const linesOf = (kind: string) => linesAfter(stdout.split('\n'), kind);

  const ports = new Map<string, ListeningPort>();
  const add = (found: ListeningPort) => {
    const key = `${found.port}/${found.protocol}`;
    ports.set(key, { ...found, local: found.local && ports.get(key)?.local !== false });
  };
  for (const [address = '', port = ''] of linesOf('socket').map((line) => line.split(':')))
    add({ port: Number.parseInt(port, 16), protocol: 'tcp', container: null, local: loopbackInProc.test(address) });
  // Docker can publish a port with no socket, and past the server's own firewall.
  for (const line of linesOf('container')) {
    for (const [, address = '', first, last = first, protocol] of line.matchAll(published)) {
      const found = {
        protocol: protocol as 'tcp' | 'udp',
        container: line.split(' ')[0] ?? null,
        local: /^127\.|^\[?::1\]?$/.test(address),
      };
      for (let port = Number(first); port <= Number(last); port++) add({ ...found, port });
    }
  }

  return {
    sites: linesOf('site').flatMap((line) => {
      const [file = '', ...names] = line.trim().split(/\s+/);
      const [, stack, kind] = /^([a-z\d-]+)\.(public|tls)\.site$/.exec(file) ?? [];
      return stack ? { stack, names, withoutEdge: kind === 'tls' } : [];
    }),
    users: new Map(linesOf('login').map((line) => line.split(' ') as [string, string])),
    addresses: linesOf('address').filter(isIP),
    ports: [...ports.values()].sort((a, b) => a.port - b.port),
    certificateErrors: certificateErrors(linesOf('log')),
  };
}

function certificateErrors(lines: string[]): Map<string, string> {
  const errors = new Map<string, string>();
  for (const line of lines) {
    try {
      const { identifier, error, msg } = JSON.parse(line);
      if (identifier && error) errors.set(identifier, String(error).slice(0, 400));
      else if (/^(?:obtaining|certificate obtained)/.test(msg)) errors.delete(identifier);
    } catch {
      // Docker cuts a very long line in two.
    }
  }
  return errors;
}
