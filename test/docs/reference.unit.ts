import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/scratch.ts';
import { tables } from './reference-tables.ts';

test('docs/reference.md has today’s declarations. After a change to them, run: PIN=1 npm run test:unit', async () => {
  const file = join(projectRoot, 'docs/reference.md');
  let page = readFileSync(file, 'utf8');
  for (const [name, make] of Object.entries(tables)) {
    const place = new RegExp(`(<!-- generated:${name} -->\\n\\n)(\\|.*\\n)*`);
    const table = await make();
    expect(page).toMatch(place);
    page = page.replace(place, (_, marker) => `${marker}${table}\n`);
  }
  if (process.env.PIN) writeFileSync(file, page);
  expect(readFileSync(file, 'utf8')).toBe(page);
});
