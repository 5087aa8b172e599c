/** A static site, served by the Caddy image that every server already has for its proxy. */
import { join, relative } from 'node:path/posix';
import { proxyImage } from '../../names.ts';
import { word } from './instructions.ts';
import { findNotPages, notPagesNotes, removal } from './not-pages.ts';
import type { Plan, Project } from './project.ts';

const siteFolders = ['.', 'public', 'dist', 'site', 'www', 'docs'];

/** Files that a server would run or a generator would turn into pages. Served as they are, they would show their source. */
const notPages = /\.php$|^((app|main|server)\.(py|rb)|_config\.yml|(hugo|config|book)\.toml|mkdocs\.yml)$/;

export const committedSite = 'A static site';

export async function planSite(project: Project, isDeployed: boolean): Promise<Plan | undefined> {
  const { names, path, read, find } = project;
  for (const folder of siteFolders) {
    if (!names.includes(folder === '.' ? 'index.html' : folder) || !(await read(`${folder}/index.html`))) continue;
    if ([...names, ...(await find(`${folder}/**/*.php`))].some((name) => notPages.test(name))) return undefined;
    const others = await findNotPages(project, folder);
    // A program's documentation is seldom what its owner means to deploy.
    if (folder === 'docs' && others.programs.length > 0 && !isDeployed) return undefined;
    const withheld = others.withheld.map((each) => join('/srv', relative(folder, each)));
    return {
      kind: committedSite,
      context: path,
      instructions: serve([`COPY ${folder} /srv`, ...removal(withheld)], false),
      notes: notPagesNotes(others),
    };
  }
  return undefined;
}

/** After a build, moves the first of `outputs` that has a front page to where `serve` copies it from. */
export function collectSite(outputs: string[]): string {
  const folders = outputs.map((folder) => (folder.includes('*') ? folder : word(folder))).join(' ');
  return [
    `RUN for folder in ${folders}; do`,
    '[ ! -f "$folder/index.html" ] || exec cp -RL "$folder" /tmp/site; done;',
    `echo ${word(`The build wrote no index.html in: ${outputs.join(', ')}`)}; exit 1`,
  ].join(' \\\n    ');
}

/** A `singlePage` application answers every unknown path with its front page. */
export function serve(copy: string[], singlePage: boolean): string[] {
  const caddyfile = [
    '{',
    '  admin off',
    '  persist_config off',
    '}',
    ':{$PORT} {',
    '  root * /srv',
    '  encode zstd gzip',
    '  header Cache-Control no-cache',
    `  try_files {path} {path}.html {path}/${singlePage ? ' /200.html /index.html' : ''}`,
    '  file_server',
    '  handle_errors {',
    '    @page file /404.html',
    '    rewrite @page /404.html',
    '    file_server @page',
    '  }',
    '}',
  ];
  return [
    `FROM ${proxyImage}`,
    `RUN printf '%s\\n' \\\n${caddyfile.map((line) => `    '${line}' \\\n`).join('')}    >/etc/Caddyfile`,
    ...copy,
    '# Hidden files, such as .env, and the files that say how to deploy are not published.',
    "RUN find /srv -name '.*' ! -name .well-known -prune -exec rm -rf {} + && \\\n    cd /srv && rm -f Dockerfile.hallvi compose.hallvi.yaml hallvi.yaml hallvi.yml",
    'ENV XDG_CONFIG_HOME=/tmp XDG_DATA_HOME=/tmp',
    'USER 65534:65534',
    'CMD ["caddy", "run", "--config", "/etc/Caddyfile"]',
  ];
}
