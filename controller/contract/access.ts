/** Who can reach an application and its server. */
import type { EndpointLink } from './releases.ts';
import type { LeftSite, Site } from './sites.ts';

export interface CheckStep {
  /** Such as "DNS of app.example.com". */
  name: string;
  status: 'passed' | 'failed' | 'warning' | 'unknown';
  found: string;
  fix?: string;
}

export interface ListeningPort {
  port: number;
  protocol: 'tcp' | 'udp';
  /** The container that publishes it. */
  container: string | null;
  /** Bound to loopback, so nothing outside the server can reach it. */
  local: boolean;
}

export const isProxyContainer = (name: string | null): boolean => name === 'hallvi-proxy' || name === 'hallvi-edge';

/** What a visitor would find, as seen from this computer. */
export interface PublicCheck {
  /** In the order in which a visit depends on them. Those after a failure that they depend on are left out. */
  steps: CheckStep[];
  probes: { port: number; open: boolean }[];
  checkedAt: string;
}

export interface Access {
  /** The names in `site`. */
  domains: string[];
  site: Site;
  /** On servers that it has moved from. */
  leftSites: LeftSite[];
  /** Null while no release is running. */
  privateLink: string | null;
  /** The private links of the further endpoints. */
  endpoints: Omit<EndpointLink, 'problem'>[];
  check: PublicCheck | null;
}
