/** shellcheck takes any word for a program, so a mistyped function would fail only on a server. */
import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** The shell's own commands, and the programs that a server or a container is relied on to have. */
const known = new Set(
  `apt-cache apt-get awk base64 break cat cd chmod chown cksum cmp command continue cp crontab curl cut date dd df
  diff dirname docker dpkg du echo env eval exec exit export false find flock getconf grep gzip head hostname id install ip jq
  kill ln ls mkdir mkfifo mktemp mongodump mv nc netstat nproc nslookup od pg_dumpall pg_isready pkill printf psql pwd python3 read
  readlink realpath return rm rmdir sed seq service set sh sha256sum shift sleep sort sqlite3 ss ssh-keygen stat stty sudo sync sysctl systemctl
  tail tar timeout touch tr trap true tty umask uname uniq unset usermod wait wc wget`.split(/\s+/),
);

/** Functions that the TypeScript which sends a program puts before it. */
const supplied = ['frame', 'print_program', 'print_resident'];

/** The commands of a script that are neither known nor among `functions`. A name that is worked out is not judged. */
export function unknownCommands(script: string, functions: Set<string>): string[] {
  const names = new Set<string>();
  function visit(node: SyntaxNode): void {
    if (node.type === 'Command' && node.name) names.add(node.name.text);
    forEachChild(node, visit);
  }
  visit(parse(script));
  return [...names].filter(
    (name) => /^[a-z_][\w-]*$/i.test(name) && !known.has(name) && !supplied.includes(name) && !functions.has(name),
  );
}

export const functionsIn = (script: string): string[] => script.match(/\b\w+(?=\(\) *[{(])/g) ?? [];
