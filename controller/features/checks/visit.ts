/** One GET of an application's address. It follows no redirect and reads no body. */

import { Resolver } from 'node:dns/promises';
import { get as httpGet } from 'node:http';
import { get as httpsGet } from 'node:https';
import type { LookupFunction } from 'node:net';
import { createSecureContext, rootCertificates, type SecureContext, TLSSocket } from 'node:tls';
import { limits } from '../../contract/limits.ts';
import { localNetworkAdvice } from '../../hosts/local-network.ts';
import { downtimeHeader } from '../../runtime/compose/names.ts';
import { checkAgent } from '../../runtime/compose/proxy/access-log.ts';
import type { Contact } from './offline.ts';
import type { Page } from './subject.ts';

export interface Visit extends Contact {
  answer?: { status: number; ms: number; isDowntimePage: boolean };
  /** Why there is no answer. */
  problem?: string;
  /** `distrust` is why a browser would refuse it. */
  certificate?: { from: number; to: number; distrust: string | null };
}

const problems: Record<string, string> = {
  ECONNREFUSED: 'The connection was refused.',
  ECONNRESET: 'The connection was closed without an answer.',
  ENOTFOUND: 'DNS knows no such name.',
  EAI_AGAIN: 'DNS gave no answer about its name.',
  EHOSTUNREACH: 'Its server cannot be reached.',
  ENETUNREACH: 'This computer has no route to it.',
};

export function visit(page: Page, quit: AbortSignal): Promise<Visit> {
  const url = new URL(page.url);
  const began = performance.now();
  const name = url.hostname.replace(/^\[|\]$/g, '');
  const seen: Visit = { name, peer: name, heard: false };
  return new Promise((resolve) => {
    const options = {
      agent: false,
      signal: quit,
      // Node gives up each of a name's addresses but the last within half a second, which a far server can need.
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: 3_000,
      headers: { 'user-agent': checkAgent },
      // Nothing secret is sent, and a certificate that is refused could not be described.
      rejectUnauthorized: false,
      ...(url.protocol === 'https:' && { secureContext: trusting(page.rootCertificates) }),
      ...(page.resolvers.length > 0 && { lookup: lookUpAt(page.resolvers) }),
    };
    const request = (url.protocol === 'https:' ? httpsGet : httpGet)(url, options);
    const end = (more: Partial<Visit>) => {
      clearTimeout(timer);
      resolve({ ...seen, ...more });
      request.destroy();
    };
    const seconds = limits.checkAnswerSeconds;
    const timer = setTimeout(() => end({ problem: `No answer came in ${seconds} seconds.` }), seconds * 1_000);
    request
      .on('socket', (socket) => {
        socket.once('lookup', (_error, address) => Object.assign(seen, address && { peer: address }));
        socket.once('connect', () => Object.assign(seen, { heard: true, peer: socket.remoteAddress ?? seen.peer }));
        if (socket instanceof TLSSocket)
          socket.once('secureConnect', () => Object.assign(seen, { certificate: certificateOf(socket) }));
      })
      .on('response', ({ statusCode: status = 0, headers }) => {
        const isDowntimePage = downtimeHeader.toLowerCase() in headers;
        end({ answer: { status, ms: performance.now() - began, isDowntimePage } });
      })
      .on('error', (error: NodeJS.ErrnoException) => {
        const { code = '', message } = error;
        const problem = problems[code] ?? (code === 'EPROTO' ? 'The HTTPS handshake failed.' : message || code);
        end({ heard: seen.heard || code === 'ECONNREFUSED', problem: problem + localNetworkAdvice(error) });
      });
  });
}

function certificateOf(socket: TLSSocket): Visit['certificate'] {
  const certificate = socket.getPeerX509Certificate();
  return (
    certificate && {
      from: Date.parse(certificate.validFrom),
      to: Date.parse(certificate.validTo),
      distrust: socket.authorized ? null : String(socket.authorizationError),
    }
  );
}

let trusted: { roots: string | undefined; context: SecureContext } | undefined;

/** Kept, since reading the public roots again would cost more than the visit. */
function trusting(roots: string | undefined): SecureContext {
  if (!trusted || trusted.roots !== roots)
    trusted = { roots, context: createSecureContext(roots ? { ca: [...rootCertificates, roots] } : {}) };
  return trusted.context;
}

function lookUpAt(resolvers: string[]): LookupFunction {
  return (name, _options, done) => {
    const resolver = new Resolver({ timeout: 2_000, tries: 2 });
    resolver.setServers(resolvers);
    const found = (family: number) => (addresses: string[]) => addresses.map((address) => ({ address, family }));
    resolver
      .resolve4(name)
      .then(found(4), (error) =>
        error.code === 'ENODATA' ? resolver.resolve6(name).then(found(6)) : Promise.reject(error),
      )
      .then(
        (addresses) => done(null, addresses),
        (error) => done(Object.assign(error, { code: error.code === 'ENOTFOUND' ? error.code : 'EAI_AGAIN' }), []),
      );
  };
}
