/** What the proxy writes down about requests. features/traffic/ counts it. */

import { limits } from '../../../contract/limits.ts';
import { version } from '../../../contract/version.ts';
import { withParameters } from '../../../hosts/parameters.ts';
import accessLog from '../../../remote/proxy/access-log.sh';

/** The User-Agent of Hallvi's own visits, which are left out of the log. */
export const checkAgent = `Hallvi-Check/${version}`;

/** Matches those visits, in a site that has `accessLogDirectives`. */
export const checkMatcher = '@hallvi';

export const loggedCharacters = 200;

const shortened = (field: string) => `${field} regexp (?s)^(.{${loggedCharacters}}).* $1`;

/**
 * Caddy's own account of a request is dropped whole and the few fields that are counted are added back, so a field that
 * a later Caddy adds to it cannot bring an address or a query string with it.
 */
export const accessLogDirectives = (stack: string): string => `  log {
    output file /etc/caddy/${stack}.logs/access.log {
      mode 644
      roll_size ${limits.accessLogMegabytes}MiB
      roll_keep ${limits.accessLogFiles}
      roll_keep_for 31d
    }
    format filter {
      request delete
      resp_headers delete
      user_id delete
      bytes_read delete
      size delete
      ${['method', 'path', 'agent', 'dest', 'from'].map(shortened).join('\n      ')}
    }
  }
  ${checkMatcher} header User-Agent Hallvi-Check/*
  log_skip ${checkMatcher}
  log_append method {method}
  log_append path {path}
  log_append agent {header.User-Agent}
  log_append dest {header.Sec-Fetch-Dest}
  log_append from {header.Sec-Fetch-Site}
  log_append type {http.response.header.Content-Type}`;

/** Caddy's own log, which Docker keeps, describes each request that failed. This leaves it the host and the method. */
export const proxyLogOptions = `  log {
    format filter {
      ${['remote_ip', 'remote_port', 'client_ip', 'uri', 'headers'].map((field) => `request>${field} delete`).join('\n      ')}
    }
  }`;

export const accessLogScript = (piece: { stack: string; after: string; start: number; bytes: number }): string =>
  withParameters(accessLog, piece);
