import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { programSaid } from '../../contract/program-text.ts';
import { Refusal } from '../../contract/refusal.ts';
import { localNetworkAdvice } from '../../hosts/local-network.ts';
import { quote } from '../../hosts/quote.ts';
import { configArgs } from '../../hosts/ssh/client.ts';
import { originOf, type RepositoryAddress } from './address.ts';
import { GitFailure, type GitOptions, runGit } from './git.ts';

/** How one application reaches repositories. */
export interface Access {
  /** The owner's environment, with which their credential helpers, SSH agent and proxy work. */
  env: NodeJS.ProcessEnv;
  token?: { origin: string; value: string };
  signal: AbortSignal;
}

export interface RemoteRefs {
  /** Commits by full name, such as `refs/heads/main` and `HEAD`. */
  commits: Map<string, string>;
  defaultBranch: string | null;
}

/** These would point git at another repository than the one it is given. */
const repositoryVariable = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|\w*OBJECT_DIRECTOR\w+|TRACE\w*)$/;

/** It reads the token from the environment, which keeps it out of every command line. */
const tokenHelper = `!f() { if [ "$1" = get ]; then printf '%s\\n' "$HALLVI_GIT_CREDENTIAL"; fi; }; f`;

/** Runs a git command that talks to `address`, with the owner's configuration, and never prompts. */
export async function runAgainst(
  address: RepositoryAddress,
  args: string[],
  { env: ownerEnv, token, signal }: Access,
  timeoutMs?: number,
): Promise<string> {
  const env: NodeJS.ProcessEnv = {
    ...Object.fromEntries(Object.entries(ownerEnv).filter(([name]) => !repositoryVariable.test(name))),
    GIT_ALLOW_PROTOCOL: address.kind === 'folder' ? 'file' : 'http:https:ssh:git',
    GIT_ASKPASS: '',
    SSH_ASKPASS_REQUIRE: 'never',
    GCM_INTERACTIVE: 'never',
  };
  const config: GitOptions['config'] = [
    ['http.lowSpeedLimit', '1'],
    ['http.lowSpeedTime', '60'],
  ];
  if (token && token.origin === originOf(address)) {
    env.HALLVI_GIT_CREDENTIAL = credential(address, token.value);
    // The empty value drops the owner's helpers, which would store the token. Neither applies after a redirect elsewhere.
    config.push([`credential.${token.origin}.helper`, ''], [`credential.${token.origin}.helper`, tokenHelper]);
  }
  if (address.kind === 'ssh' && !env.GIT_SSH && !env.GIT_SSH_COMMAND) {
    const own = await runGit(['config', '--default', '', 'core.sshCommand'], { env, signal });
    const ssh = ['ssh', ...configArgs(env.HOME), '-o', 'BatchMode=yes', '-o', 'ConnectTimeout=15'];
    if (!own.trim()) env.GIT_SSH_COMMAND = ssh.map(quote).join(' ');
  }
  return runGit(args, { env, config, signal, timeoutMs });
}

/** GitHub, GitLab and Gitea take any user name with a token. For other hosts it is written `user:token`. */
function credential({ url }: RepositoryAddress, token: string): string {
  const [, user, password] = /^(?:([^:]+):)?(.*)$/.exec(token) ?? [];
  const username = user ?? (new URL(url).username ? undefined : 'x-access-token');
  return `${username ? `username=${username}\n` : ''}password=${password}`;
}

export async function listRefs(address: RepositoryAddress, access: Access): Promise<RemoteRefs> {
  const args = ['ls-remote', '--symref', '--', address.url, 'HEAD', 'refs/heads/*', 'refs/tags/*'];
  const listing = await runAgainst(address, args, access, 60_000).catch((error) => {
    throw explainRemote(address, access, error);
  });
  // An annotated tag is followed by its commit, marked ^{}, which takes its place.
  const lines = [...listing.matchAll(/^([0-9a-f]+)\t(.+?)(?:\^\{\})?$/gm)];
  return {
    commits: new Map(lines.map(([, commit = '', name = '']) => [name, commit])),
    defaultBranch: /^ref: refs\/heads\/(.+)\tHEAD$/m.exec(listing)?.[1] ?? null,
  };
}

/** Turns what git printed into a cause and a fix. Other errors pass through. */
export function explainRemote(address: RepositoryAddress, access: Access, error: unknown): unknown {
  if (!(error instanceof GitFailure)) return error;
  const missing = address.kind === 'folder' && whyNoRepository(address.url, error.message);
  return new Refusal(409, missing || `${causeOf(address, access, error.message)} ${programSaid('git', error.message)}`);
}

function causeOf(address: RepositoryAddress, { token }: Access, said: string): string {
  const { kind, url } = address;
  if (/'lfs' is not a git command/.test(said))
    return `${url} keeps files in Git LFS. Install git-lfs on this computer.`;
  if (kind === 'folder') return `git cannot read ${url}.`;
  if (/Host key verification failed/.test(said))
    return `ssh does not know the host key of ${url}, or it has changed. Run \`git ls-remote\` on that address once in a terminal, and check the key.`;
  if (/Permission denied \(/.test(said))
    return `${url} refused your SSH keys. Add a key that may read it to your SSH agent, or use its https:// address with a token.`;
  if (/Authentication failed|could not read (?:Username|Password)|error: 40[13]/.test(said)) {
    return token && token.origin === originOf(address)
      ? `${url} refused the access token. Replace it with one that may read this repository, under the application’s Settings, Variables.`
      : `${url} is private or does not exist. Check the address, then sign git in on this computer, or add an access token under the application’s Settings, Variables.`;
  }
  if (/not found|not appear to be a git repository|not valid: |not exported/i.test(said))
    return `There is no repository at ${url}, or your credentials may not read it. Check the address.`;
  if (/certificate/i.test(said))
    return `git does not trust the certificate of ${url}. If it has a private authority, name that in git's http.sslCAInfo.`;
  return `Hallvi cannot reach ${url}. Check the address and the network.${localNetworkAdvice(said)}`;
}

function whyNoRepository(folder: string, said: string): string | undefined {
  if (!existsSync(folder)) return `There is no folder at ${folder}. Check the repository’s path.`;
  if (!statSync(folder).isDirectory()) return `${folder} is a file. Give the folder of its repository instead.`;
  if (!/not appear to be a git repository/.test(said)) return undefined;
  for (let above = dirname(folder); above !== '/'; above = dirname(above)) {
    if (existsSync(join(above, '.git')))
      return `${folder} is inside the repository ${above}. Give that folder instead.`;
  }
  return `${folder} is not a git repository, and a release is a commit. Run \`git init\` there and commit the files.`;
}
