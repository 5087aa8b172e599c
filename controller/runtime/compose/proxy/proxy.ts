/**
 * The proxy is one Caddy container a server, which routes every request. A release changes one file that it reads for
 * each request, and does not reload it. Visitors reach it through the edge: see edge.ts.
 */
import type { Endpoint } from '../../../contract/releases.ts';
import { cloudflareRanges } from '../../../providers/dns/address-ranges.ts';
import { downtimeHeader, linkSocket, proxyImage, publicSocket, routeName, siteHeader } from '../names.ts';
import { accessLogDirectives, checkMatcher, proxyLogOptions } from './access-log.ts';

/** What `hold_requests` in remote/lib/traffic.sh writes in place of a container's address. */
const heldUpstream = '127.0.0.1:1';

const retryAfterSeconds = { maintenance: 300, down: 3_600 };

export interface Link extends Endpoint {
  linkPort: number;
}

export interface Site {
  stack: string;
  linkPort: number;
  /**
   * On this computer the link is a loopback port of the proxy. On a server it is a socket that only SSH reaches:
   * a new port would need a new proxy container, which would interrupt the other applications.
   */
  local: boolean;
  /** Of its further endpoints. */
  links?: Link[];
  /** The Host that the main endpoint's private link sends in place of the visitor's. */
  host?: string;
}

/**
 * `vars` reads the file once a request, and `map` at every try. Without keep-alive, an open connection to a container
 * is a request under way, which is what draining waits for. A socket has no address, and Caddy then sends no
 * X-Forwarded headers of its own.
 */
function forward(name: string, scheme: string): string {
  const upstream = `{file./etc/caddy/${name}.upstream}`;
  const forwarding = `header_up X-Forwarded-For {visitor}
    header_up X-Real-IP {visitor}
    header_up X-Forwarded-Proto ${scheme}
    header_up X-Forwarded-Host {hostport}
    header_up -Forwarded
    stream_close_delay 24h
    transport http {
      keepalive off
    }`;
  return `  vars upstream ${upstream}
  map {host} {next} {
    default ${upstream}
  }
  map {client_ip} {visitor} {
    ~^(.*[.:].*)$ "\${1}"
    default 127.0.0.1
  }
  @held vars upstream ${heldUpstream}
  reverse_proxy @held {next} {
    lb_try_duration 10m
    lb_try_interval 50ms
    ${forwarding}
  }
  reverse_proxy {vars.upstream} {
    ${forwarding}
  }`;
}

/** For as long as its file is there, a page takes the application's place. That too needs no reload. */
function downtimePage(stack: string, kind: 'down' | 'maintenance'): string {
  return `  @${kind} file {
    root /etc/caddy
    try_files ${stack}.${kind}
  }
  handle @${kind} {
    header Content-Type "text/html; charset=utf-8"
    header Cache-Control no-store
    header Retry-After ${retryAfterSeconds[kind]}
    header ${downtimeHeader} ${kind}
    respond {file./etc/caddy/${stack}.${kind}} 503
  }`;
}

function routes(stack: string, endpoint?: Endpoint): string {
  const name = routeName(stack, endpoint);
  return `(${name}) {\n${accessLogDirectives(stack)}\n${downtimePage(stack, 'down')}\n${forward(name, '{scheme}')}\n}\n`;
}

/**
 * Public sites are built from its two snippets: `_public STACK` begins one, and `_forward ROUTE` ends it. The edge says
 * who the visitor is by the PROXY protocol, so that `remote_ip` and `client_ip` work in an owner's snippet.
 */
export const caddyfile = `{
${proxyLogOptions}
  servers unix/${publicSocket} {
    listener_wrappers {
      proxy_protocol
    }
    trusted_proxies static ${cloudflareRanges.join(' ')}
    client_ip_headers CF-Connecting-IP
  }
}
(_public) {
  bind unix/${publicSocket}
${accessLogDirectives('{args[0]}')}
  header ${checkMatcher} ${siteHeader} {args[0]}
${downtimePage('{args[0]}', 'maintenance')}
${downtimePage('{args[0]}', 'down')}
}
(_forward) {
${forward('{args[0]}', 'https')}
}
import *.site`;

/** The host check keeps out a page that rebinds its name. */
function privateLink({ stack, linkPort, local, host }: Site, link?: Link): string {
  return `http://:${link?.linkPort ?? linkPort} {
  ${local ? '' : `bind unix//etc/caddy/${linkSocket(stack, link?.linkPort)}|0666\n  `}@foreign not host 127.0.0.1 localhost
  route {
    respond @foreign 403${host && !link ? `\n    request_header Host ${host}` : ''}
  }
  import ${routeName(stack, link)}
}
`;
}

/** A release reloads the proxy only if the lines that begin with "# with" have changed. */
function siteFile(site: Site): string {
  const { stack, host, links = [] } = site;
  const particulars = [host ?? [], links.map((link) => `${routeName(stack, link)} ${link.linkPort}`)].flat();
  const blocks = [undefined, ...links].map((link) => routes(stack, link) + privateLink(site, link));
  return [...particulars.map((text) => `# with ${text}\n`), ...blocks].join('');
}

/** What remote/proxy/start.sh needs to serve a stack's private links. */
export function proxyParameters(site: Site): Record<string, string> {
  const ports = site.local ? [site, ...(site.links ?? [])].map(({ linkPort }) => linkPort) : [];
  return {
    proxy_image: proxyImage,
    proxy_ports: ports.map((port) => `-p 127.0.0.1:${port}:${port} `).join(''),
    caddyfile,
    site: siteFile(site),
  };
}
