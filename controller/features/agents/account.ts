import { homedir } from 'node:os';

/** The owner's account on this computer. */
export interface Account {
  home: string;
  platform: NodeJS.Platform;
  env: NodeJS.ProcessEnv;
}

export function accountOf(env: NodeJS.ProcessEnv): Account {
  return { home: env.HOME || homedir(), platform: process.platform, env };
}
