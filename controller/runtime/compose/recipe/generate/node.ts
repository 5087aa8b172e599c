import { join, relative } from 'node:path/posix';
import { args, type BuildInputs, installSecrets, portIn, run, word, workdir } from './instructions.ts';
import type { Package, PackageManager } from './node-packages.ts';
import { hasMembers, managerOf, readPackage, workspaceDependencies, workspaceRoot } from './node-packages.ts';
import { startOf } from './node-start.ts';
import { findNotPages, notPagesNotes, removal } from './not-pages.ts';
import type { Plan, Project } from './project.ts';
import { collectSite, serve } from './site.ts';
import { nodeVersion } from './versions.ts';

const managerSettings = ['.npmrc', '.yarnrc', '.yarnrc.yml', 'bunfig.toml'];
/** Frameworks put settings with these names into the code that browsers get. */
const forBrowsers = /^(VITE|(NEXT_|NUXT_|EXPO_)?PUBLIC|(REACT|VUE)_APP|GATSBY)_/;
const installScripts = ['preinstall', 'install', 'postinstall', 'prepublish', 'prepare'];

/** Undefined if nothing says how it starts. `command` is the one that the recipe or a Procfile gives. */
export async function planNode(
  project: Project,
  command: string | undefined,
  inputs: BuildInputs,
): Promise<Plan | undefined> {
  const own = await readPackage(project);
  const root = (await workspaceRoot(project)) ?? own;
  const manager = await managerOf(root);
  const start = command ? { command } : await startOf(own, manager.name);
  if (!start) return undefined;

  const versioned = [own, root].find(({ volta, engines }) => volta.node ?? engines.node) ?? own;
  const version = await nodeVersion(project, {
    version: versioned.volta.node ?? versioned.engines.node,
    file: join(versioned.project.path, 'package.json'),
  });
  // Yarn runs no script while a name in its settings has no value.
  const mounted = installSecrets((await Promise.all(managerSettings.map(root.project.read))).join('\n'), inputs);
  const folderOf = ({ project: { path } }: Package) => join('/app', relative(root.project.path, path));
  const builds = [...(root === own ? [] : await workspaceDependencies(root, own)), own].flatMap((each) => {
    const commands = buildCommands(each, manager);
    const enter = each === own ? [] : [`cd ${word(folderOf(each))}`];
    return commands.length > 0 ? [run([...enter, ...commands].join(' && '), mounted)] : [];
  });
  const instructions = [
    `FROM node:${version}${'outputs' in start ? ' AS build' : ''}`,
    ...(manager.tool ? [run(`npm install --global --force ${manager.tool}`)] : []),
    run('install -d -o node -g node /app'),
    'USER node',
    workdir('/app'),
    ...(await install(root, manager, mounted)),
    ...(root === own ? [] : [workdir(folderOf(own))]),
    'ENV NODE_ENV=production HOST=0.0.0.0',
    ...(builds.length > 0 ? [...args(inputs.variables), ...builds] : []),
  ];

  const kind = `Node ${version} with ${manager.name}`;
  const context = root.project.path;
  const withheld = inputs.secrets.filter((name) => forBrowsers.test(name) && !mounted.includes(name));
  const notes = [
    !manager.lockFile &&
      Object.keys(own.uses).length > 0 &&
      'No lock file is committed, so each build may get other versions of the dependencies.',
    builds.length > 0 &&
      withheld.length > 0 &&
      `The build gets no value for ${withheld.join(', ')}, since it would write a secret into the pages. If one is not secret, make it a variable in Settings, Variables.`,
  ].filter((note) => note !== false);
  if ('outputs' in start) {
    const others = await findNotPages(project, start.committed);
    const site = [
      ...removal(others.withheld),
      collectSite(start.outputs),
      '',
      ...serve(['COPY --from=build /tmp/site /srv'], start.singlePage),
    ];
    notes.push(...notPagesNotes(others));
    return { kind: `A static site, built by ${kind}`, context, instructions: [...instructions, ...site], notes };
  }
  const server = { user: 'node', command: start.command, workdir: folderOf(own) };
  return { kind, context, instructions, server, port: await portOf(project, start.script ?? start.command), notes };
}

async function install(root: Package, manager: PackageManager, mounted: string[]): Promise<string[]> {
  const { names } = root.project;
  const settings = managerSettings.filter((file) => names.includes(file));
  const installing = run(manager.install, mounted);
  const copy = (files: string[]) => `COPY --chown=node:node ${files.join(' ')} ./`;

  // Copying the lists of dependencies first lets a release that leaves them alone skip the installation.
  const needsSources =
    installScripts.some((name) => root.scripts[name]) ||
    Object.values(root.uses).some((version) => /^(file:|link:|portal:|patch:|\.)/.test(version)) ||
    names.some((name) => /^(\.yarn|patches|prisma|binding\.gyp|pnpm-workspace\.yaml|\.pnpmfile\.\w+)$/.test(name)) ||
    (await hasMembers(root));
  if (needsSources) return [copy(['.']), installing];
  return [copy(['package.json', manager.lockFile ?? [], settings].flat()), installing, copy(['.'])];
}

function buildCommands({ scripts, uses, project }: Package, { name }: PackageManager): string[] {
  const lacksClient =
    'prisma' in uses &&
    project.names.includes('prisma') &&
    !/prisma generate/.test(`${scripts.postinstall} ${scripts.build}`);
  return [
    ...(lacksClient ? [`${name === 'yarn' ? 'yarn' : 'npx'} prisma generate`] : []),
    ...(scripts.build ? [`${name} run build`] : []),
  ];
}

async function portOf(project: Project, command: string): Promise<number | undefined> {
  const entry = /\b(?:node|nodemon|tsx|ts-node|bun)\b.* ([\w./-]+\.[cm]?[jt]s)\b/.exec(command)?.[1] ?? '';
  const source = entry.includes('..') ? '' : await project.read(entry);
  // A program that is compiled is not there yet, but its source is.
  return portIn(command) ?? portIn(source || (await project.read('src/main.ts')));
}
