/** The programs that stop, start and tear down an application, and that turn its visitors away. */
import type { Downtime } from '../../contract/downtime.ts';
import type { Host } from '../../hosts/host.ts';
import { withParameters } from '../../hosts/parameters.ts';
import down from '../../remote/downtime/down.sh';
import inspect from '../../remote/downtime/inspect.sh';
import listData from '../../remote/downtime/list-data.sh';
import maintenance from '../../remote/downtime/maintenance.sh';
import teardown from '../../remote/downtime/teardown.sh';
import up from '../../remote/downtime/up.sh';
import { askDocker } from './ask.ts';
import { systemPaths } from './backups/data-mounts.ts';
import { proxyImage } from './names.ts';
import { proxyParameters, type Site } from './proxy/proxy.ts';

export interface ServedStack extends Site {
  /** False if its release answers no HTTP. */
  http: boolean;
}

const served = (site: ServedStack) => ({
  stack: site.stack,
  ...proxyParameters(site),
  ...(!site.http && { site: '' }),
});

function page(title: string, message: string): string {
  const text = message.replace(/[&<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  return `<!doctype html>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<meta name="color-scheme" content="light dark">
<title>${title}</title>
<body style="font: 18px/1.5 system-ui; max-width: 32em; margin: 20vh auto; padding: 0 1em">
<h1>${title}</h1>
<p>${text}</p>
`;
}

const stoppedPage = page('Not available', 'This site has been stopped.');

export const downScript = (site: ServedStack): string => withParameters(down, { page: stoppedPage, ...served(site) });

export const upScript = (site: ServedStack): string => withParameters(up, served(site));

/** With no message, it ends the maintenance. */
export const maintenanceScript = (site: ServedStack, message: string | null): string =>
  withParameters(maintenance, { page: message === null ? '' : page('Down for maintenance', message), ...served(site) });

/** `unpublish` is the script that takes its domains out of the proxy, if it has any. */
export const teardownScript = (stack: string, deletes: string[], unpublish = ''): string =>
  withParameters(teardown, {
    stack,
    deletes: deletes.join('\n'),
    unpublish,
    page: stoppedPage,
    proxy_image: proxyImage,
  });

export const downtimeScript = (stack: string): string => withParameters(inspect, { stack });

/** Takes what `downtimeScript` printed. */
export function parseDowntimes(printed: string): Pick<Downtime, 'kind' | 'since'>[] {
  return [...printed.matchAll(/^(teardown|down|maintenance) (.*)$/gm)].map(([, kind, time = '']) => ({
    kind: kind as Downtime['kind'],
    // The server's clock may be ahead, and a power cut may have left the file empty.
    since: new Date(Math.min(Date.parse(time) || Date.now(), Date.now())).toISOString(),
  }));
}

/** Volumes, and folders by their paths. Hallvi made those that are `own` for this stack, and nothing else uses them. */
export async function readDataPlaces(
  host: Host,
  stack: string,
  signal: AbortSignal,
): Promise<{ own: string[]; foreign: string[] }> {
  const printed = await askDocker(host, withParameters(listData, { stack }), { signal });
  const listed = (whose: string) => printed.match(new RegExp(`(?<=^${whose} ).+`, 'gm')) ?? [];
  return { own: listed('own'), foreign: listed('foreign').filter(isData) };
}

export const isData = (place: string): boolean => place.includes('/.hallvi/') || !systemPaths.test(place);
