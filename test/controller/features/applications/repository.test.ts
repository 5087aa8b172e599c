import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { shared } from '../../../support/clean-up.ts';
import { ok, startHallvi } from '../../../support/hallvi.ts';
import { makeRepository } from '../../../support/repository.ts';
import { scratchFolder } from '../../../support/scratch.ts';

const hallvi = shared(() => startHallvi());

test('what cannot be a repository is refused, on adding and on editing, and nothing changes', async () => {
  const { folder } = makeRepository({ 'web/index.html': '' });
  const app = await hallvi.addApplication({ repositoryUrl: folder });
  for (const [repositoryUrl, cause] of [
    [join(folder, 'absent'), /^There is no folder at .*path\.$/],
    [scratchFolder(), /is not a git repository.*commit the files\.$/],
    [join(folder, 'web'), /is inside the repository/],
    [join(folder, 'web/index.html'), /is a file/],
    ['shop', /is not a repository address/],
  ]) {
    expect((await hallvi.owner('POST', '/applications', { name: 'New', repositoryUrl })).body.error).toMatch(cause);
    expect((await hallvi.owner('PATCH', app.path, { name: 'New', repositoryUrl })).body.error).toMatch(cause);
  }
  expect((await ok(hallvi.http('GET', '/api/applications'))).applications.map(({ name }) => name)).not.toContain('New');
  expect((await app.inspect()).application.repositoryUrl).toBe(folder);
});

test('a folder that has gone since does not hold up other changes, and can be cleared', async () => {
  const { folder } = makeRepository();
  const app = await hallvi.addApplication({ repositoryUrl: folder });
  rmSync(folder, { recursive: true });
  expect((await app.change({ name: 'Renamed', repositoryUrl: folder })).name).toBe('Renamed');
  await app.change({ repositoryUrl: null });
  expect((await app.inspect()).application.repositoryUrl).toBeNull();
});
