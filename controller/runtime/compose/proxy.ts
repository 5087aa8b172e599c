/** One Caddy container a server. A release changes one file that Caddy reads for each request, and never reloads it. */
import type { DomainSettings } from '../../contract/domains.ts';
import { withParameters } from '../../hosts/parameters.ts';
import publish from '../../remote/proxy/publish.sh';
import { accessLogDirectives, proxyLogOptions } from './access-log.ts';
import { proxyImage } from './names.ts';

/** What `hold_requests` in remote/lib/traffic.sh writes in place of a container's address. */
const heldUpstream = '127.0.0.1:1';

export interface Site {
  stack: string;
  linkPort: number;
  /**
   * On this computer the link is a loopback port of the proxy. On a server it is a socket that only SSH reaches:
   * a new port would need a new proxy container, which would interrupt the other applications.
   */
  local: boolean;
}

/**
 * `vars` reads the file once a request, and `map` at every try. Without keep-alive, an open connection to a container
 * is a request under way, which is what draining waits for. The host check keeps out a page that rebinds its name.
 */
function siteFile({ stack, linkPort, local }: Site): string {
  const upstream = `{file./etc/caddy/${stack}.upstream}`;
  const transport = 'transport http {\n      keepalive off\n    }';
  return `(${stack}) {
${accessLogDirectives(stack)}
  vars upstream ${upstream}
  map {host} {next} {
    default ${upstream}
  }
  @held vars upstream ${heldUpstream}
  reverse_proxy @held {next} {
    lb_try_duration 10m
    lb_try_interval 50ms
    ${transport}
  }
  reverse_proxy {vars.upstream} {
    ${transport}
  }
}
http://:${linkPort} {
  ${local ? '' : `bind unix//etc/caddy/${stack}.sock|0666\n  `}@foreign not host 127.0.0.1 localhost
  respond @foreign 403
  import ${stack}
}
`;
}

/** What remote/proxy/start.sh needs to serve a stack's private link. */
export function proxyParameters(site: Site): Record<string, string> {
  return {
    proxy_image: proxyImage,
    proxy_ports: site.local ? `-p 127.0.0.1:${site.linkPort}:${site.linkPort} ` : '',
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
