/** What a Dockerfile asks of its build: arguments, secrets and files. */
import { basename, join } from 'node:path/posix';
import { instructionsOf } from './dockerfile.ts';

/** Docker sets these itself. */
const predefined = /^((TARGET|BUILD)(PLATFORM|OS|ARCH|VARIANT|STAGE)|BUILDKIT_\w+|(https?|ftp|no|all)_proxy)$/i;

export function dockerfileArgs(text: string): { name: string; hasDefault: boolean }[] {
  const found = new Map<string, boolean>();
  for (const words of wordsOf(text, /^arg$/i)) {
    for (const each of words
      .join(' ')
      .replace(/"[^"]*"|'[^']*'/g, '')
      .split(' ')) {
      const [, name, equals] = /^([a-z_]\w*)(=|$)/i.exec(each) ?? [];
      if (name && !predefined.test(name)) found.set(name, Boolean(equals || found.get(name)));
    }
  }
  return [...found].map(([name, hasDefault]) => ({ name, hasDefault }));
}

/** What its RUN instructions mount with --mount=type=secret. */
export function dockerfileSecrets(text: string): { id: string; required: boolean }[] {
  const found = new Map<string, boolean>();
  for (const flag of wordsOf(text, /^run$/i).flat()) {
    if (!flag.startsWith('--mount=')) continue;
    const pairs = flag.slice('--mount='.length).replace(/["']/g, '').split(',');
    const mount = Object.fromEntries(pairs.map((pair) => [...pair.split('='), 'true']));
    const id = mount.id ?? mount.source ?? mount.src ?? basename(mount.target ?? mount.dst ?? '');
    if (mount.type === 'secret' && /^[\w.-]+$/.test(id))
      found.set(id, mount.required === 'true' || Boolean(found.get(id)));
  }
  return [...found].map(([id, required]) => ({ id, required }));
}

/** The paths that it copies from the build's context. Of a pattern, that is the folder in which it is looked for. */
export function copiedPaths(text: string): string[] {
  return wordsOf(text, /^(copy|add)$/i)
    .filter((words) => !words.some((word) => /^--from=|^<</.test(word)))
    .flatMap((words) => {
      const rest = words.filter((word) => !word.startsWith('--')).join(' ');
      return (rest.startsWith('[') ? (rest.match(/(?<=[[,] ?")[^"]*/g) ?? []) : rest.split(' ')).slice(0, -1);
    })
    .filter((path) => !path.includes(':'))
    .map((path) => join('/', path.replace(/[^/]*[*?[$].*/, '')).slice(1))
    .filter(Boolean);
}

function wordsOf(text: string, wanted: RegExp): string[][] {
  return instructionsOf(text).flatMap(([instruction = '', ...words]) => (wanted.test(instruction) ? [words] : []));
}
