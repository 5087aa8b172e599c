/** Programs that write, move and delete files. */
import { type Effect, type Invocation, type Programs, type Rule, readsIf, type Text } from '../invocation.ts';
import { optionsOf } from '../options.ts';
import { isDatabaseFile, isDataFolder, isInData, isLog, writeTo } from '../paths.ts';
import { copied, fileWritten } from './writes.ts';

const dataArchive = /backup|upload|(?<!meta)data(?:base)?(?![a-z])/i;

const copy: Rule = (call) => {
  const { has, values, words } = optionsOf(call.args, '-t -S -m -o -g --target-directory --suffix --mode');
  const [folder] = values('-t --target-directory');
  const [sources, target] = folder ? [words, `${folder.text}/`] : [words.slice(0, -1), words.at(-1) ?? ''];
  const keepsTarget =
    has('-n --no-clobber -b --backup') ||
    (call.name === 'ln' && !has('-f --force')) ||
    (call.name === 'install' && has('-d'));
  const takesData = (source: string) => isDataFolder(call.place, source) || isDatabaseFile(call.place, source);
  if (call.name === 'mv' && (target === '/dev/null' || sources.some(takesData))) return 'overwrites-files';
  return keepsTarget || sources.length === 0 ? 'changes' : copied(call, sources, target);
};

const unpacked = ({ place }: Invocation, folder: string): Effect =>
  isInData(place, folder) || folder === '/' ? 'overwrites-files' : 'changes';

function tar(call: Invocation): Effect {
  // The first argument may be options with no dash. Their values then follow it.
  const letters = /^[a-z]+$/i.exec(call.args[0]?.text ?? '')?.[0] ?? '';
  const { has, values, words } = optionsOf(call.args, '-f -C -T -X -I --file --directory --exclude');
  const does = (letter: string, long: string) => letters.includes(letter) || has(`-${letter} ${long}`);
  if (has('--remove-files --recursive-unlink')) return 'deletes-files';
  if (has('-I -F --use-compress-program --to-command --checkpoint-action --index-file')) return 'changes';
  if (!does('x', '--extract --get')) return readsIf(does('t', '--list'));
  if (does('O', '--to-stdout')) return 'reads';
  if (does('k', '--keep-old-files --skip-old-files')) return 'changes';
  const folder = values('-C --directory').at(-1)?.text;
  const isBackup = dataArchive.test([...values('-f --file').map(({ text }) => text), ...words].join(' '));
  if (folder === '/' || !folder)
    return isBackup && !/^\/tmp\b/.test(call.place.folder) ? 'overwrites-files' : 'changes';
  return unpacked(call, folder);
}

/** Prints, deletes lines from its output, quits or substitutes: all but the commands that write or run something. */
function sedOnlyPrints({ text, known }: Text): boolean {
  if (!known || text.length > 500) return false;
  const patterns = /s([/|#,@:])(?:(?:\\.|(?!\1)[^\\])*\1){2}|\/(?:\\.|[^\\/])*\//g;
  return /^[\d\s,;$!{}~+=pdqgiInN]*$/.test(text.replace(patterns, ''));
}

export const files: Programs = {
  'rm shred unlink srm wipe rimraf trash-put': ({ args }) => (args.length > 0 ? 'deletes-files' : 'changes'),
  truncate: ({ args, place }) =>
    optionsOf(args, '-s -r --size --reference').words.every((path) => isLog(place, path)) ? 'changes' : 'deletes-files',
  'cp mv ln install': copy,
  'mkdir rmdir touch mktemp mkfifo': () => 'changes',
  'tee sponge': (call) => {
    const { has, words } = optionsOf(call.args);
    return words.flatMap((path) => fileWritten(call, path, call.input(), has('-a --append')));
  },
  dd: ({ args, place }) => {
    const named = (name: string) => args.findLast(({ text }) => text.startsWith(name))?.text.slice(name.length);
    const target = named('of=');
    return target ? writeTo(place, target, named('if=') === '/dev/null' ? 'empty' : 'replace') : 'reads';
  },
  'rsync scp': (call) => {
    const { has, words } = optionsOf(call.args, '-e -f --rsh --exclude --include --filter');
    if (call.name === 'rsync' && has('-n --dry-run --list-only')) return 'reads';
    if (call.args.some(({ text }) => /^--(?:del|remove-s)/.test(text))) return 'deletes-files';
    const sources = words.slice(0, -1).map((source) => source.replace(/\/$/, '/.'));
    return has('--ignore-existing') ? 'changes' : copied(call, sources, words.at(-1)?.replace(/^[^/:]*:/, '') ?? '');
  },
  tar,
  unzip: (call) => {
    const { has, values } = optionsOf(call.args, '-d');
    if (has('-l -t -p -Z')) return 'reads';
    return has('-o') ? unpacked(call, values('-d')[0]?.text ?? '.') : 'changes';
  },
  'gzip gunzip bzip2 bunzip2 xz unxz zstd': ({ args, place }) => {
    const { has, words } = optionsOf(args);
    if (!has('-o') && (words.length === 0 || has('-c -t -l --stdout --test --list'))) return 'reads';
    const paths = words.map((path) => (has('-f --force') ? path.replace(/\.(?:gz|bz2|xz|zst)$/, '') : path));
    const replaces = !has('-k --keep') && paths.some((path) => isDatabaseFile(place, path));
    return replaces ? 'overwrites-files' : 'changes';
  },
  sed: ({ args, place }) => {
    const { has, values, operands, words } = optionsOf(args, '-e -f --expression --file');
    const given = values('-e --expression');
    if (has('-i --in-place'))
      return ['changes', ...words.slice(given.length ? 0 : 1).map((path) => writeTo(place, path))];
    return readsIf(!has('-f --file') && (given.length > 0 ? given : operands.slice(0, 1)).every(sedOnlyPrints));
  },
  'chown chmod chgrp': ({ args }) => {
    const { has, words } = optionsOf(args);
    const reachesRoot = words.slice(1).some((path) => /^(?:\$\w+)?\/\*?$/.test(path));
    return has('-R --recursive') && reachesRoot ? 'changes-root' : 'changes';
  },
};
