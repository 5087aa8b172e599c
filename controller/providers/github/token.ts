import { execFile } from 'node:child_process';
import { z } from 'zod';
import { Refusal } from '../../contract/refusal.ts';
import { calendarDay } from '../../contract/time.ts';
import { type Api, ProviderRefusal, readAnswer } from '../api.ts';
import { callGitHub } from './client.ts';

export async function checkGitHubToken(api: Api): Promise<string> {
  const { body, headers } = await callGitHub(api, 'GET', '/user').catch((error) => {
    if (!(error instanceof ProviderRefusal) || error.httpStatus !== 401) throw error;
    throw new Refusal(
      400,
      'GitHub does not accept this token. It has expired, was revoked, or was copied in part. Create a new one.',
    );
  });
  const { login } = readAnswer(api, z.object({ login: z.string() }), body);
  // Only a classic token lists its scopes. What a fine-grained one may do shows at its first pull request.
  const scopes = headers.get('x-oauth-scopes');
  if (
    scopes !== null &&
    !api.token.startsWith('github_pat_') &&
    !scopes.split(/, */).some((scope) => scope === 'repo' || scope === 'public_repo')
  )
    throw new Refusal(
      400,
      'This token cannot write to repositories, so it cannot open a pull request. Give it the "repo" scope.',
    );
  const expiry = headers.get('github-authentication-token-expiration');
  return `Signed in as ${login}${expiry ? `, until ${calendarDay(`${expiry.slice(0, 10)}T12:00`)}` : ''}`;
}

/** The host that an API's repositories are on: github.com, or a GitHub Enterprise host. */
export function repositoryHost(baseUrl: string): string {
  return new URL(baseUrl).hostname.replace(/^api\./, '');
}

/** Call it only when the owner has asked for it. */
export function readGhLogin(baseUrl: string, env: NodeJS.ProcessEnv): Promise<string> {
  const host = repositoryHost(baseUrl);
  return new Promise((resolve, reject) => {
    execFile('gh', ['auth', 'token', '--hostname', host], { env, timeout: 30_000 }, (error, stdout) => {
      if (!error) return resolve(stdout);
      const cause =
        error.code === 'ENOENT'
          ? 'The gh command is not installed. Install it'
          : `gh is not signed in to ${host}. Run \`gh auth login\``;
      reject(new Refusal(409, `${cause}, or paste a token.`));
    }).stdin?.end();
  });
}
