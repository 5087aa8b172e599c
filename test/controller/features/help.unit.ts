import { expect, test } from 'vitest';
import { help } from '../../../controller/features/help/command.ts';
import { commands } from '../../../controller/features/index.ts';

const listedFor = (parentId) =>
  help.run({}, { commands, application: { parentId } }).result.commands.map(({ slash }) => slash);

test('a preview’s /help leaves out the commands that a preview is refused', () => {
  expect(listedFor(null)).toEqual(expect.arrayContaining(['/exec', '/help', '/publish']));
  expect(listedFor('parent')).toEqual(expect.arrayContaining(['/exec', '/help']));
  expect(listedFor('parent')).not.toContain('/publish');
});
