/** What the proxy on a server serves to the public for one stack. */
import { z } from 'zod';
import type { Site } from '../../../contract/sites.ts';
import { proxyFolder } from '../names.ts';
import { routesComment } from '../proxy/edge.ts';
import type { Project, Server } from './projects.ts';
import { readServerFiles } from './server-files.ts';

const domainPath = z.object({ name: z.string(), path: z.string().optional() });
const domains = z.array(
  domainPath.extend({
    endpoint: z.object({ service: z.string(), port: z.number() }).optional(),
    stripPath: z.boolean().optional(),
    redirect: domainPath.optional(),
  }),
);

/** Undefined if the stack is private. A site from before there was an edge has only names, on its first line. */
export async function readSite(server: Server, { home, name }: Project): Promise<Site | undefined> {
  const paths = ['public.site', 'tls.site', 'login', 'snippet'].map(
    (ending) => `${proxyFolder(home)}/${name}.${ending}`,
  );
  const [site, older, login, snippet] = await readServerFiles(server, paths);
  const lines = (site ?? older)?.split('\n');
  if (!lines) return undefined;
  const routes = lines.find((line) => line.startsWith(routesComment))?.slice(routesComment.length);
  const names = lines[0]?.replace('# domains:', '').match(/[^\s,{]+/g) ?? [];
  return {
    domains: routes ? domains.parse(JSON.parse(routes)) : names.map((each) => ({ name: each })),
    user: login?.split(' ')[0] || null,
    snippet: snippet || null,
  };
}
