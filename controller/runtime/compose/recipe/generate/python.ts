import { join, relative } from 'node:path/posix';
import { type BuildInputs, installSecrets, isPlain, portIn, run, workdir } from './instructions.ts';
import type { Plan, Project } from './project.ts';
import { declares, type Packages, readPackages } from './python-packages.ts';
import { collectsStaticFiles, manageScript, startOf } from './python-start.ts';
import { pythonVersion } from './versions.ts';

/** Undefined if nothing says how it starts. `command` is the one that the recipe or a Procfile gives. */
export async function planPython(
  project: Project,
  command: string | undefined,
  inputs: BuildInputs,
): Promise<Plan | undefined> {
  const start = command ?? (await startOf(project));
  if (!start) return undefined;
  const packages = await readPackages(project);
  const { manager, root, reads } = packages;
  const version = await pythonVersion(project, { ...packages.python, file: join(project.path, packages.python.file) });
  const folder = join('/app', relative(root.path, project.path));
  const copy = (files: string[]) => `COPY --chown=app:app ${files.join(' ')} ./`;

  const instructions = [
    `FROM python:${version}`,
    'ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 PIP_ROOT_USER_ACTION=ignore',
    run('useradd --create-home --user-group --uid 1000 app && install -d -o app -g app /app'),
    ...(manager === 'pip' ? [] : ownEnvironment(manager)),
    workdir('/app'),
    copy(reads ?? ['.']),
    ...(root === project ? [] : [workdir(folder)]),
    run(packages.install, installSecrets(packages.requirements, inputs)),
    ...missingServer(start, packages),
    ...(reads ? [copy(['.'])] : []),
    ...(project.names.includes('src') ? ['ENV PYTHONPATH=.:src'] : []),
    'ENV HOST=0.0.0.0',
    'USER app',
  ];
  // A command of the owner's may run a project in a folder from anywhere, so nothing is put before it.
  const manage = command && !project.names.includes('manage.py') ? undefined : await manageScript(project);
  const collects = manage && (await collectsStaticFiles(project, manage)) && !start.includes('collectstatic');
  const whole = collects
    ? `python ${manage} collectstatic --noinput && ${isPlain(start) ? 'exec ' : ''}${start}`
    : start;
  const script = /^python3? ([\w/]+\.py)\b/.exec(start)?.[1];
  return {
    kind: `Python ${version} with ${manager}`,
    context: root.path,
    instructions,
    server: { user: 'app', command: whole, workdir: folder },
    port: portIn(start) ?? (script ? portIn(await project.read(script)) : undefined),
    notes: [],
  };
}

/** The manager's own dependencies must not mix with the application's. */
function ownEnvironment(manager: string): string[] {
  return [
    run(`pip install ${manager} && python -m venv /opt/venv`),
    'ENV VIRTUAL_ENV=/opt/venv PATH=/opt/venv/bin:$PATH',
    ...(manager === 'uv'
      ? ['ENV UV_PROJECT_ENVIRONMENT=/opt/venv UV_PYTHON=/opt/venv/bin/python UV_NO_CACHE=1 UV_NO_SYNC=1']
      : []),
  ];
}

/** Many projects list their framework and leave the server to their host. pip leaves one that is there alone. */
function missingServer(command: string, packages: Packages): string[] {
  const server = /(?:^|\s)(gunicorn|uvicorn)\s/.exec(command)?.[1];
  return server && !declares(packages, server) ? [run(`pip install ${server}`)] : [];
}
