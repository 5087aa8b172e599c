/** Which tag of the official Node and Python images a project asks for. */
import { join } from 'node:path/posix';
import { intersects, validRange } from 'semver';
import { Refusal } from '../../../../contract/refusal.ts';
import { type Project, withParents } from './project.ts';

/** In the order of preference: the default, the older ones from the newest down, and then the newer ones. */
const nodeVersions = ['24', '22', '20', '18', '16', '14', '12', '26'];
const pythonVersions = ['3.13', '3.12', '3.11', '3.10', '3.9', '3.8', '3.14'];

const nodeCodeNames: Record<string, string> = {
  erbium: '12',
  fermium: '14',
  gallium: '16',
  hydrogen: '18',
  iron: '20',
  jod: '22',
  krypton: '24',
};

interface WantedVersion {
  version: string | undefined;
  file: string;
}

export async function nodeVersion(project: Project, inPackage: WantedVersion): Promise<string> {
  const asked = (await inVersionFile(project, ['.nvmrc', '.node-version'], /^node(?:js)? +(\S+)/m)) ?? inPackage;
  const named = /^(?:lts\/(.+)|lts|node|stable|latest|current)$/i.exec(asked.version ?? '');
  const range = named ? nodeCodeNames[named[1]?.toLowerCase() ?? ''] : asked.version;
  return choose('Node', nodeVersions, asked, range, /^=?v?(\d+(?:\.\d+){0,2})(?:\.[x*]){0,2}$/);
}

export async function pythonVersion(project: Project, inPackage: WantedVersion): Promise<string> {
  const asked = (await inVersionFile(project, ['.python-version', 'runtime.txt'], /^python +(\S+)/m)) ?? inPackage;
  // Python's specifiers, as the ranges that npm writes.
  const range = asked.version
    ?.replace(/^c?python[-@]?/, '')
    .replace(/!=\s*[\d.*]+|==/g, '')
    .replace(/~=\s*(\d+\.\d+\.\d+)/g, '~$1')
    .replace(/~=\s*/g, '^')
    .replaceAll(',', ' ')
    .trim();
  return choose('Python', pythonVersions, asked, range, /^(\d+\.\d+(?:\.\d+)?)(?:\.\*)?$/);
}

/** The nearest file of a version manager's. */
async function inVersionFile(project: Project, files: string[], tool: RegExp): Promise<WantedVersion | undefined> {
  for (const { path, read } of await withParents(project)) {
    for (const file of [...files, '.tool-versions']) {
      const version = (files.includes(file) ? /^[ \t]*([^\s#]+)/m : tool).exec(await read(file))?.[1];
      if (version) return { version, file: join(path, file) };
    }
  }
  return undefined;
}

function choose(
  language: string,
  known: string[],
  asked: WantedVersion,
  range: string | undefined,
  exact: RegExp,
): string {
  const wanted = range || '*';
  const version = exact.exec(wanted)?.[1] ?? (validRange(wanted) && known.find((each) => intersects(each, wanted)));
  if (version) return version;
  throw new Refusal(
    409,
    `${asked.file} asks for ${language} "${asked.version?.slice(0, 60)}", and Hallvi knows no image for that. Name a version there, such as ${known[0]}, or commit a Dockerfile.`,
  );
}
