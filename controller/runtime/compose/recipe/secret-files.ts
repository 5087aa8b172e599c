/** Compose secrets that are read from a file which is not committed. One of Hallvi's stands in for each. */
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ComposeConfig } from '../stack/compose-config.ts';
import { committedPath } from './reader/read.ts';

export const secretNameFor = (name: string): string => name.toUpperCase().replace(/\W/g, '_').replace(/^\d/, '_$&');

export function absentSecretFiles(folder: string, config: ComposeConfig): { name: string; path: string }[] {
  const used = new Set(Object.values(config.services).flatMap(({ secrets }) => secrets.map(({ source }) => source)));
  return [...used].flatMap((name) => {
    const path = committedPath(config.secrets[name]?.file);
    return path && !existsSync(join(folder, path)) ? [{ name, path }] : [];
  });
}
