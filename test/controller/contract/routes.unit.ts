import { globSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { handlers } from '../../../controller/features/index.ts';
import { projectRoot } from '../../support/scratch.ts';

test('each declared route has exactly one handler', async () => {
  const files = globSync(join(projectRoot, 'controller/contract/routes/*.ts'));
  const exported = (await Promise.all(files.map((file) => import(file)))).flatMap(Object.values);
  const declared = exported.flatMap(Object.values).filter((route) => route?.method);
  const names = (routes) => routes.map(({ method, path }) => `${method} ${path}`).sort();
  expect(names(handlers.map(({ route }) => route))).toEqual([...new Set(names(declared))]);
});
