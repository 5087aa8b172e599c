import { execFile } from 'node:child_process';
import { realpath } from 'node:fs/promises';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';
import { quote } from '../../../hosts/quote.ts';

/** What can confine a shell on this computer. It is JSON, so that a call runs under what its approval showed. */
export interface Sandbox {
  program: 'bwrap' | 'sandbox-exec' | null;
  /** Folders that the shell must not see, wherever they are. */
  hidden: string[];
  searchPath: string;
}

interface Shell {
  folder: string;
  scratch: string;
  command: string;
  network: boolean;
}

/** All that bubblewrap shows. It leaves out /run, /tmp and /var, where the sockets of SSH agents and Docker are. */
const systemFolders = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/etc', '/opt', '/nix/store'];

/** Being installed is not enough: Ubuntu may forbid bubblewrap its namespaces. So each is tried. */
export async function findSandbox(stateDir: string, env: NodeJS.ProcessEnv): Promise<Sandbox> {
  const home = env.HOME ?? homedir();
  const paths = await Promise.all([home, join(home, '.ssh'), stateDir].map((path) => realpath(path).catch(() => '/')));
  // A relative entry would find the sandbox's own program in the repository.
  const searchPath = (env.PATH ?? '/usr/bin:/bin').split(':').filter(isAbsolute).join(':');
  const found = { hidden: paths.filter((path) => path !== '/'), searchPath };
  const [program, ...args] =
    process.platform === 'darwin'
      ? (['sandbox-exec', '-p', '(version 1)(allow default)'] as const)
      : (['bwrap', ...bubblewrapSystem(found.hidden)] as const);
  const works = await new Promise((resolve) =>
    execFile(program, [...args, '/bin/sh', '-c', ':'], { env: { PATH: searchPath }, timeout: 20_000 }, (error) =>
      resolve(!error),
    ),
  );
  return { ...found, program: works ? program : null };
}

/** The script that runs a command in the checkout, with a minimal environment and under the sandbox if there is one. */
export function shellScript({ program, hidden, searchPath }: Sandbox, shell: Shell): string {
  const { folder, scratch, command } = shell;
  const confine = {
    bwrap: () => ['bwrap', ...bubblewrapSystem(hidden), ...bubblewrapCheckout(shell)],
    'sandbox-exec': () => ['sandbox-exec', '-p', seatbeltProfile(hidden, shell)],
  };
  const words = [
    ...['/usr/bin/env', '-i', `PATH=${searchPath}`, `HOME=${scratch}`, `TMPDIR=${scratch}`, 'LANG=C.UTF-8'],
    ...(program ? confine[program]() : []),
    ...['bash', '-c', command],
  ];
  return `cd ${quote(folder)} && exec ${words.map(quote).join(' ')}`;
}

function bubblewrapSystem(hidden: string[]): string[] {
  return [
    ...['--unshare-all', '--die-with-parent', '--cap-drop', 'ALL'],
    ...systemFolders.flatMap((path) => ['--ro-bind-try', path, path]),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...['/tmp', ...hidden].flatMap((path) => ['--tmpfs', path]),
  ];
}

function bubblewrapCheckout({ folder, scratch, network }: Shell): string[] {
  const resolver = '/run/systemd/resolve';
  return [
    ...[folder, scratch].flatMap((path) => ['--bind', path, path]),
    ...(network ? ['--share-net', '--ro-bind-try', resolver, resolver] : []),
    ...['--chdir', folder],
  ];
}

/** A later rule overrides an earlier one. What is not allowed is denied, the keychain and other programs included. */
function seatbeltProfile(hidden: string[], { folder, scratch, network }: Shell): string {
  const each = (filter: string, paths: string[]) => paths.map((path) => `(${filter} ${JSON.stringify(path)})`).join('');
  return [
    '(version 1)(deny default)',
    '(allow process-exec process-fork sysctl-read file-read*)(allow signal process-info* (target same-sandbox))',
    '(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))',
    `(deny file-read-data ${each('subpath', ['/Users', '/Volumes', '/private/tmp', '/private/var/folders', ...hidden])})`,
    `(allow file-read-data file-write* ${each('subpath', [folder, scratch, '/dev/fd'])}(literal "/dev/null"))`,
    `(deny file-write-unlink ${each('literal', [folder, scratch])})`,
    network
      ? '(allow system-socket mach-lookup)(allow network* (local ip)(remote ip)(literal "/private/var/run/mDNSResponder"))'
      : '',
  ].join('\n');
}
