import { mkdtempSync, rmSync } from 'node:fs';

/** Vitest's global set-up: a folder for what all the tests of one run share. */
export default function makeRunFolder(project) {
  const folder = mkdtempSync('/tmp/hallvi-run-');
  project.provide('runFolder', folder);
  return () => rmSync(folder, { recursive: true, force: true });
}
