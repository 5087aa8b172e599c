import { expect, test } from 'vitest';
import { commands } from '../../controller/features/index.ts';
import { mayCallInPreview } from '../../controller/operator/command.ts';
import { directCommands, findSlashCommand, slashWords } from '../../controller/operator/slash.ts';
import { completionOf } from '../../renderer/conversation/completions.ts';

const listed = directCommands(commands).map((each) => ({
  slash: each.slash.words,
  inPreviews: mayCallInPreview(each),
}));
const offered = (inPreview) =>
  slashWords(commands).flatMap((word) => completionOf(word, listed, inPreview).map(({ slash }) => slash));

test('an application is offered the first word of every command', () => {
  expect(offered(false)).toEqual(slashWords(commands));
});

test('a preview is offered only what it may send', () => {
  expect(offered(true)).toEqual(expect.arrayContaining(['/logs', '/restart', '/deploy --dry-run']));
  expect(offered(true).filter((text) => !mayCallInPreview(findSlashCommand(commands, text).command))).toEqual([]);
});
