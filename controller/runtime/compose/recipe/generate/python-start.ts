/** How a Python web application starts, by the conventions of its framework. */
import { dirname, join } from 'node:path/posix';
import { word } from './instructions.ts';
import type { Project } from './project.ts';

const entryNames = ['wsgi', 'asgi', 'main', 'app', 'application', 'server', 'api', 'run', 'streamlit_app', '__init__'];
const notTheApplication = /^(tests?|docs?|examples?|scripts|migrations|venv|env|node_modules)\//;

const gunicorn = (target: string, ...flags: string[]) =>
  ['exec gunicorn --bind "0.0.0.0:$PORT" --threads 4 --access-logfile -', ...flags, word(target)].join(' ');
// Only Hallvi's proxy and the application's own services can reach it, so their forwarded headers are believed.
const uvicorn = (target: string, ...flags: string[]) =>
  ['exec uvicorn --host 0.0.0.0 --port "$PORT" --forwarded-allow-ips "*"', ...flags, word(target)].join(' ');

export async function startOf(project: Project): Promise<string | undefined> {
  if (project.names.includes('manage.py')) return djangoStart(project, 'manage.py');
  const sources: { file: string; text: string }[] = [];
  for (const file of await entryFiles(project)) sources.push({ file, text: await project.read(file) });
  const importsAny = (names: string) => sources.some(({ text }) => imports(text, names));
  const isAsgi = importsAny('fastapi|starlette|litestar|quart|fasthtml');
  const isWsgi = importsAny('flask|bottle|falcon');

  for (const { file, text } of sources) {
    const module = file.replace(/^src\/(?=.*\/)|(\/__init__)?\.py$/g, '').replaceAll('/', '.');
    const made =
      /^(\w+)(?:, *\w+)?(?: *: *[\w.]+)? *= *(?:\w+\.)?(FastAPI|Starlette|Litestar|Quart|fast_app|Flask|Bottle|Dash)\(/m.exec(
        text,
      );
    const [, name = /^(app|application)(?: *: *[\w.]+)? *= *\w/m.exec(text)?.[1], maker = ''] = made ?? [];
    if (maker === 'Dash') return gunicorn(`${module}:${/^server *=/m.test(text) ? 'server' : name}`);
    if (name && (maker ? !/Flask|Bottle/.test(maker) : isAsgi)) return uvicorn(`${module}:${name}`);
    if (name && isWsgi) return gunicorn(`${module}:${name}`);
    if (imports(text, 'streamlit'))
      return `exec streamlit run ${word(file)} --server.address 0.0.0.0 --server.port "$PORT" --server.headless true`;
    if (!/^def create_app\(/m.test(text)) continue;
    if (isAsgi) return uvicorn(`${module}:create_app`, '--factory');
    if (isWsgi) return gunicorn(`${module}:create_app()`);
  }
  const script = sources.find(({ text }) => /\b(serve_forever|run_app|listen|serve)\(/.test(text));
  if (script) return `python ${word(script.file)}`;
  const manage = await manageScript(project);
  return manage && djangoStart(project, manage);
}

/** Django's, at the top or in one folder, such as src. */
export async function manageScript({ names, find }: Project): Promise<string | undefined> {
  if (names.includes('manage.py')) return 'manage.py';
  const nested = (await find('*/manage.py')).filter(
    (file) => /^\w[\w./-]*$/.test(file) && !notTheApplication.test(file),
  );
  return nested.length === 1 ? nested[0] : undefined;
}

const imports = (text: string, names: string) => new RegExp(`^[ \\t]*(?:from|import) (?:${names})\\b`, 'm').test(text);

/** The usual names, nearest the top first. A script at the top may have any name, and wins over a package. */
async function entryFiles({ find, names }: Project): Promise<string[]> {
  const usual = entryNames.map((name) => `${name}.py`);
  const nested = await find(`{*,src/*}/{${usual}}`);
  const rank = (file: string) => file.split('/').length * 100 + usual.indexOf(file.replace(/.*\//, ''));
  return [
    ...usual.filter((name) => names.includes(name) && name !== '__init__.py'),
    ...names.filter((name) => /^(?!test|conftest|setup|_)\w+\.py$/.test(name) && !usual.includes(name)),
    ...nested
      .filter((file) => /^[\w/]+\.py$/.test(file) && !notTheApplication.test(file))
      .sort((a, b) => rank(a) - rank(b)),
  ].slice(0, 100);
}

async function djangoStart({ read }: Project, manage: string): Promise<string | undefined> {
  const folder = dirname(manage);
  const settings = /DJANGO_SETTINGS_MODULE["']\s*[,\]]\s*=?\s*["']([\w.]+)["']/.exec(await read(manage))?.[1] ?? '';
  const parts = settings.split('.');
  for (let depth = parts.length - 1; depth >= 0; depth--) {
    const module = [...parts.slice(0, depth), 'wsgi'];
    if (!(await read(`${join(folder, ...module)}.py`))) continue;
    return gunicorn(module.join('.'), ...(folder === '.' ? [] : ['--pythonpath', folder]));
  }
  return undefined;
}

/** Django's settings need the secrets, which the build lacks, so its static files are collected as it starts. */
export async function collectsStaticFiles({ find, read }: Project, manage: string): Promise<boolean> {
  for (const file of await find(join(dirname(manage), '{.,*}/{settings.py,settings/*.py}')))
    if (/^[ \t]*STATIC_ROOT\b/m.test(await read(file))) return true;
  return false;
}
