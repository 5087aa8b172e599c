/** What a Node project becomes once it is built: a server and its command, or a static site and its folder. */
import { word } from './instructions.ts';
import type { Package } from './node-packages.ts';

export type Start =
  /** `script` is the one in package.json that the command runs. */
  | { command: string; script?: string }
  /** `committed` is the one of the `outputs` that holds the repository's own files. */
  | { outputs: string[]; singlePage: boolean; committed?: string };

/** A start script that is meant for the developer's own computer. */
const developmentServer =
  /(?:^|&& |=\S* |npx )(?:vite(?: dev| serve| preview)?(?: -|$)|(?:react-scripts|react-app-rewired|craco|docusaurus|rsbuild) (?:start|dev)|(?:ng|vue-cli-service|webpack|gatsby) (?:serve|develop)|webpack-dev-server|(?:astro|next|nuxt|nuxi|vitepress) (?:dev|preview)|parcel(?! build)|\S*eleventy .*--serve|live-server|lite-server|browser-sync|(?:npm run|pnpm(?: run)?|yarn(?: run)?) (?:dev|develop)$)/;

/** For each package that builds a static site: where it writes it, and whether the browser does the routing. */
const siteBuilders: [name: string, outputs: string[], singlePage: boolean][] = [
  ['@sveltejs/adapter-static', ['build'], true],
  ['@docusaurus/core', ['build'], false],
  ['@11ty/eleventy', ['_site', 'dist', 'public'], false],
  ['gatsby', ['public'], false],
  ['hexo', ['public'], false],
  ['vitepress', ['.vitepress/dist', '*/.vitepress/dist'], false],
  ['react-scripts', ['build'], true],
  ['@angular/cli', ['dist/*/browser', 'dist/browser', 'dist/*', 'dist'], true],
  ['@vue/cli-service', ['dist'], true],
  ['@rsbuild/core', ['dist'], true],
  ['parcel', ['dist'], true],
  ['webpack-dev-server', ['dist', 'build', 'public'], true],
];

const entryFiles = ['server', 'index', 'app', 'main', 'src/server', 'src/index'].flatMap((name) =>
  ['js', 'mjs', 'cjs'].map((ending) => `${name}.${ending}`),
);

export async function startOf(found: Package, manager: string): Promise<Start | undefined> {
  const { scripts, uses, project } = found;
  const viaScript = (name: string) => ({ command: `${manager} run ${name}`, script: scripts[name] });
  if ('@nestjs/core' in uses && scripts['start:prod']) return viaScript('start:prod');

  const start = scripts.start && !developmentServer.test(scripts.start) ? viaScript('start') : undefined;
  const framework = scripts.build ? await frameworkStart(found) : undefined;
  // `next start` and its like refuse to serve a static export.
  if (framework && 'outputs' in framework && /^(next|nuxt|react-router-serve) /.test(start?.script ?? ''))
    return framework;
  if (start ?? framework) return start ?? framework;

  for (const file of [found.main ?? [], entryFiles].flat())
    if (/\.listen\(|\bserve\(/.test(await project.read(file))) return { command: `node ${word(file)}` };
  return scripts.build ? builtSite(found) : undefined;
}

/** The text of a file such as vite.config.ts, without its comment lines. */
async function configOf({ project }: Package, tool: string): Promise<string> {
  const file = project.names.find((name) => name.startsWith(`${tool}.config.`));
  return file ? (await project.read(file)).replace(/^[ \t]*\/\/.*/gm, '') : '';
}

async function siteIn(found: Package, tool: string, usual: string[], singlePage: boolean): Promise<Start> {
  const named = /\b(?:outDir|distDir):\s*["'`](?:\.\/)?(\w[\w./-]*)["'`]/.exec(await configOf(found, tool))?.[1];
  return { outputs: [...new Set([named ?? [], usual].flat())], singlePage };
}

/** These build either a server or a static site. */
async function frameworkStart(found: Package): Promise<Start | undefined> {
  const { uses, scripts } = found;
  if ('next' in uses) {
    const exports =
      /output:\s*["'`]export/.test(await configOf(found, 'next')) || /next export/.test(`${scripts.build}`);
    return exports ? siteIn(found, 'next', ['out'], false) : { command: 'npx next start' };
  }
  if ('nuxt' in uses && /\bgenerate\b/.test(`${scripts.build}`))
    return { outputs: ['.output/public', 'dist'], singlePage: true };
  if (['nuxt', 'nitro', 'nitropack'].some((name) => name in uses)) return { command: 'node .output/server/index.mjs' };
  if ('@sveltejs/adapter-node' in uses) return { command: 'node build' };
  if ('astro' in uses)
    return '@astrojs/node' in uses
      ? { command: 'node dist/server/entry.mjs' }
      : siteIn(found, 'astro', ['dist'], false);
  if (/\bssr:\s*false/.test(await configOf(found, 'react-router')))
    return { outputs: ['build/client'], singlePage: true };
  return undefined;
}

async function builtSite(found: Package): Promise<Start | undefined> {
  const { uses, project } = found;
  const hasPage = project.names.includes('index.html');
  if ('vite' in uses && (hasPage || (await project.read('src/index.html'))))
    return siteIn(found, 'vite', ['dist', 'src/dist', 'build'], true);
  const [, outputs, singlePage = false] = siteBuilders.find(([name]) => name in uses) ?? [];
  if (outputs) return { outputs, singlePage };
  // The build only makes the page's styles or scripts.
  const committed = hasPage ? '.' : 'public';
  if (await project.read(`${committed}/index.html`))
    return { outputs: ['dist', 'build', committed], singlePage: false, committed };
  return undefined;
}
