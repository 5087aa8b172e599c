/** One Caddy container a server. A release changes one file that Caddy reads for each request, and never reloads it. */
import type { DomainSettings } from '../../contract/domains.ts';
import type { Endpoint } from '../../contract/releases.ts';
import { withParameters } from '../../hosts/parameters.ts';
import publish from '../../remote/proxy/publish.sh';
import { accessLogDirectives, proxyLogOptions } from './access-log.ts';
import { linkSocket, proxyImage, routeName } from './names.ts';

/** What `hold_requests` in remote/lib/traffic.sh writes in place of a container's address. */
const heldUpstream = '127.0.0.1:1';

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
function routes(stack: string, endpoint?: Endpoint): string {
  const name = routeName(stack, endpoint);
  const upstream = `{file./etc/caddy/${name}.upstream}`;
  const forwarding = `header_up X-Forwarded-For {visitor}
    header_up X-Real-IP {visitor}
    header_up X-Forwarded-Proto {scheme}
    header_up X-Forwarded-Host {hostport}
    header_up -Forwarded
    stream_close_delay 24h
    transport http {
      keepalive off
    }`;
  return `(${name}) {
${accessLogDirectives(stack)}
  vars upstream ${upstream}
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
  }
}
`;
}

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
    caddyfile: `${proxyLogOptions}\nimport *.site`,
    site: siteFile(site),
  };
}

/** Naming a domain is all that Caddy needs to obtain its certificate, renew it and redirect HTTP. */
function publicSiteFile(stack: string, domains: string[], { acmeDirectory, rootCertificates }: DomainSettings): string {
  const roots = rootCertificates ? `    ca_root /etc/caddy/${stack}.roots\n` : '';
  const authority = acmeDirectory ? `  tls {\n    ca ${acmeDirectory}\n${roots}  }\n` : '';
  return `${domains.join(', ')} {\n${authority}  import ${stack}\n}`;
}

/**
 * Serves a stack at exactly `domains`, or with none makes it private. Its site is a file that no release touches, and
 * uses the routes of the private link, so a release switches both at once.
 */
export function publishingScript(stack: string, domains: string[], settings: DomainSettings): string {
  const publishing = domains.length > 0;
  return withParameters(publish, {
    stack,
    site: publishing ? publicSiteFile(stack, domains, settings) : '',
    root_certificates: (publishing && settings.acmeDirectory && settings.rootCertificates) || '',
    proxy_image: proxyImage,
  });
}
