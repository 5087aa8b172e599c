/**
 * The edge is a second Caddy container, on a server that has a public site. It holds ports 80 and 443, the certificates
 * and the visitors' connections, and hands each request to the proxy. A Caddy that reloads drops the connections that
 * it has accepted and not yet read. So the edge knows no site and is not reloaded, and holds requests while the proxy is.
 */
import type { DomainSettings } from '../../../contract/domains.ts';
import { type Domain, domainUrl, longestPathFirst, namesOf, privateSite, type Site } from '../../../contract/sites.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import publish from '../../../remote/proxy/publish.sh';
import { proxyImage, publicSocket, routeName, siteHeader } from '../names.ts';
import { proxyLogOptions } from './access-log.ts';
import { caddyfile } from './proxy.ts';

/** The name under which a publishing job is given a new password. */
export const passwordVariable = 'HALLVI_SITE_PASSWORD';

/**
 * A certificate is obtained at the first visit to a name that `_domains` lists. /dev/shm/proxy is a link to the
 * proxy's socket, and requests wait while it is missing. One that reached the proxy is never sent twice.
 */
function edgeFile({ acmeDirectory, rootCertificates }: DomainSettings): string {
  const roots = rootCertificates ? '\n    ca_root /etc/caddy/_roots' : '';
  return `{
${proxyLogOptions}
  servers {
    protocols h1 h2
  }
  on_demand_tls {
    ask http://127.0.0.1:2020
  }
}
http://:2020 {
  bind 127.0.0.1
  vars domains {file./etc/caddy/_domains}
  @listed expression \`{vars.domains}.contains(" " + {query.domain} + " ")\`
  respond @listed 200
  respond 404
}
https:// {
  tls {
    on_demand${acmeDirectory ? `\n    ca ${acmeDirectory}${roots}` : ''}
  }
  reverse_proxy unix//dev/shm/proxy {
    lb_try_duration 30s
    lb_try_interval 50ms
    lb_retry_match {
      expression false
    }
    stream_close_delay 24h
    header_down -Via
    header_down -Server ^Caddy$
    @unknown header ${siteHeader} none
    handle_response @unknown {
      abort
    }
    transport http {
      proxy_protocol v2
      keepalive off
      compression off
    }
  }
}`;
}

/** The edge closes the connection on this answer. */
const unknownSite = `http:// {\n  bind unix/${publicSocket}\n  header ${siteHeader} none\n  respond 421\n}`;

function routeOf(stack: string, { path, endpoint, stripPath, redirect }: Domain, index: number): string[] {
  const steps = [
    // With nothing after the path, {uri} would add a slash.
    ...(redirect?.path ? [`redir ${path ?? '/'} ${domainUrl(redirect)}{?query} 308`] : []),
    ...(path && (stripPath || redirect) ? [`uri strip_prefix ${path}`] : []),
    ...(stripPath ? [`request_header X-Forwarded-Prefix ${path}`] : []),
    redirect ? `redir ${domainUrl(redirect)}{uri} 308` : `import _forward ${routeName(stack, endpoint)}`,
  ];
  const opening = path ? [`@path${index} path ${path} ${path}/*`, `route @path${index} {`] : ['route {'];
  return [...opening, ...steps.map((step) => `  ${step}`), '}'];
}

/** In order: the password, the owner's snippet, then the longest path that matches. */
function siteBlock(stack: string, name: string, { domains, user, snippet }: Site): string {
  const own = longestPathFirst(domains.filter((domain) => domain.name === name));
  const serves = own.some(({ redirect }) => !redirect);
  const login = ['basic_auth {', `  import ${stack}.login`, '}', 'request_header -Authorization'];
  const steps = [
    ...(serves && user ? login : []),
    ...(serves && snippet ? ['handle {', `  import ${stack}.snippet`, '}'] : []),
    ...own.flatMap((domain, index) => routeOf(stack, domain, index)),
    ...(own.some(({ path }) => !path) ? [] : ['respond 404']),
  ];
  return `http://${name} {\n  import _public ${stack}\n  route {\n${steps.map((step) => `    ${step}\n`).join('')}  }\n}\n`;
}

/** The line from which a Hallvi that has lost its state learns a site's paths and redirects. */
export const routesComment = '# routes: ';

function siteFile(stack: string, site: Site): string {
  const names = namesOf(site.domains);
  if (names.length === 0) return '';
  const comments = `# domains: ${names.join(' ')}\n${routesComment}${JSON.stringify(site.domains)}\n`;
  return `${comments}${names.map((name) => siteBlock(stack, name, site)).join('')}`;
}

export interface SiteChange {
  stack: string;
  site: Site;
  settings: DomainSettings;
  /** Stacks whose sites are taken down in the same step. */
  replaces?: string[];
}

/** Serves a stack as `site` says, or with no domains makes it private. No release touches these files. */
export function publishingScript({ stack, site, settings, replaces = [] }: SiteChange): string {
  return withParameters(publish, {
    stack,
    site: siteFile(stack, site),
    user: site.user ?? '',
    snippet: site.snippet ?? '',
    replaces: replaces.join(' '),
    root_certificates: (settings.acmeDirectory && settings.rootCertificates) || '',
    proxy_image: proxyImage,
    edge: edgeFile(settings),
    caddyfile,
    unknown_site: unknownSite,
    plain_site: siteBlock('STACK', 'DOMAIN', { ...privateSite, domains: [{ name: 'DOMAIN' }] }),
  });
}
