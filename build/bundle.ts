import { chmodSync, cpSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import react from '@vitejs/plugin-react';
import { type BuildOptions, type Plugin, build as rolldown } from 'rolldown';
import { build as vite } from 'vite';
import { checks } from './checks.ts';
import { collectNotices } from './notices.ts';
import { bundlePanel } from './panel.ts';
import { remotePrograms } from './remote.ts';
import { verbsModule } from './verbs.ts';

export const root = join(import.meta.dirname, '..');
export const dist = join(root, 'dist');
export const pluginFolder = join(dist, 'hallvi-plugin');

/** Builds everything that runs into dist/. */
export async function bundle(): Promise<void> {
  mkdirSync(dist, { recursive: true });
  // The plugin is built on its own, and an MCP host may be registered to start it.
  for (const old of readdirSync(dist).map((name) => join(dist, name)))
    if (old !== pluginFolder) rmSync(old, { recursive: true, force: true });
  const notices = collectNotices();
  await Promise.all([
    rolldown(programOptions(dist, notices.plugin)),
    bundlePreload(),
    bundleRenderer(notices.plugin),
    bundlePanel(dist),
    bundlePanel(dist, 'dashboard'),
  ]);
  notices.write(join(dist, 'third-party-notices.txt'));
  cpSync(join(root, 'electron', 'icons'), join(dist, 'icons'), { recursive: true });
  chmodSync(join(dist, 'hallvi.cjs'), 0o755);
}

/** With their imports, these are all that `hallvi apps` loads. Node pays more for finding a file than for reading it. */
const clientModules = /\/cli\/(commands\/apps|run-command)\.ts$|\/contract\/version\.ts$/;

/** The CLI and the desktop app share their chunks. A dynamic import becomes a chunk that loads on first use. */
export function programOptions(dir: string, ...plugins: Plugin[]): BuildOptions {
  return {
    cwd: root,
    input: { hallvi: 'cli/main.ts', desktop: 'electron/main.ts', guestbook: 'controller/features/sample/guestbook.ts' },
    platform: 'node',
    plugins: [remotePrograms, verbsModule, ...plugins],
    external: ['electron', 'better-sqlite3'],
    // Its main file is UMD, whose requires a bundler cannot follow.
    resolve: { alias: { 'jsonc-parser': join(root, 'node_modules/jsonc-parser/lib/esm/main.js') } },
    checks,
    output: {
      dir,
      format: 'cjs',
      entryFileNames: '[name].cjs',
      chunkFileNames: '[name]-[hash].cjs',
      dynamicImportInCjs: false,
      // V8 keeps a file's text in memory, and one character past Latin-1 doubles its size.
      charset: 'ascii',
      comments: { jsdoc: false, annotation: false },
      codeSplitting: { groups: [{ name: 'client', test: clientModules }] },
    },
  };
}

/** A sandboxed preload can require no file of ours, so it is a bundle by itself. */
function bundlePreload(): Promise<unknown> {
  return rolldown({
    cwd: root,
    input: 'electron/preload.ts',
    external: ['electron'],
    checks,
    output: { file: join(dist, 'preload.cjs'), format: 'cjs' },
  });
}

function bundleRenderer(notices: Plugin): Promise<unknown> {
  return vite({
    configFile: false,
    root: join(root, 'renderer'),
    logLevel: 'warn',
    plugins: [react(), notices],
    build: {
      outDir: join(dist, 'renderer'),
      emptyOutDir: true,
      // The screens are one script, which nearly always comes from this computer.
      chunkSizeWarningLimit: 1_500,
      rolldownOptions: { checks },
    },
  });
}
