import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { json } from '../../../controller/features/agents/json-settings.ts';
import { openSettings } from '../../../controller/features/agents/settings-file.ts';
import { toml } from '../../../controller/features/agents/toml-settings.ts';
import { readSettings } from '../../../controller/runtime/compose/recipe/generate/project.ts';
import { refuseBrokenFiles } from '../../../controller/runtime/compose/recipe/kept-files.ts';
import { parseDocuments } from '../../../controller/runtime/compose/recipe/reader/documents.ts';
import { withRecipeFile } from '../../../controller/runtime/compose/recipe/recipe-file.ts';
import { scratchFolder } from '../../support/scratch.ts';

/** Each ~ is a no-break space. */
const pasted = (text) => text.replaceAll('~', '\u00a0');
const named = (line) => `line ${line} has a no-break space (U+00A0)`;

test.each([
  ['services:\n~~web:\n    image: a', 2],
  ['services:\n  web:\n  ~~image: a', 3],
  ['services:\n  web:\n    image:~a', 3],
  ['services:\n  web:\n    image~: a', 3],
  ['services:\n  web:\n    image: ~a', 3],
  ['services:\n  web:\n    image: a~', 3],
  ['services:\n  web:\n    image: a~# the newest', 3],
  ['services:\n  web:\n    image: "a"~', 3],
  ['services:\n  web:\n    image:~"a"', 3],
  ['services:\r\n  web:\r\n    ports:\r\n      -~80:80', 4],
  ['services:\n  web:\n    profiles: [a,~b]', 3],
  ['services:\n  web:\n    environment:\n      A:~b', 4],
  ['services:\n  web:\n    image: a\n~\n  db:\n    image: b', 4],
  ['~# A shop\nservices: {}', 1],
])('in a Compose file, %j is refused with its line', (text, line) => {
  expect(() => parseDocuments('compose.yaml', Buffer.from(pasted(text)))).toThrow(named(line));
  expect(() => refuseBrokenFiles([{ path: 'compose.yaml', content: pasted(text) }])).toThrow(named(line));
});

test('one in a comment or in the application’s own text stays', () => {
  const text = '#~Mine\nenvironment:\n  A: Prix:~10\n  B: 10~€~\nlabel: "~a"\nc: |\n  ~b\nd: a~b\n';
  expect(parseDocuments('compose.yaml', Buffer.from(pasted(text)))[0].content).toEqual(
    JSON.parse(pasted('{"environment": {"A": "Prix:~10", "B": "10~€~"}, "label": "~a", "c": "~b\\n", "d": "a~b"}')),
  );
});

test('hallvi.yaml names it too', async () => {
  const checkout = scratchFolder();
  writeFileSync(join(checkout, 'hallvi.yaml'), pasted('service: web\nport: 3000~\n'));
  await expect(withRecipeFile(checkout, {})).rejects.toThrow(`hallvi.yaml is not valid YAML. Its ${named(2)}`);
});

test.each([
  [toml, 'note = "a~b"\n[servers.other]\ncommand~= "a"\n', named(3)],
  [toml, 'note = "a~b"\n\n~~command = "a"\nbroken =\n', named(3)],
  [toml, 'note = "a~b"\nbroken =\n', 'line 2 is not valid TOML'],
  [json, '{"note": "a~b",\n~~"servers": {}}', named(2)],
])('an agent’s settings name it only where it is the cause (%#)', (format, text, cause) => {
  const file = join(scratchFolder(), 'settings');
  writeFileSync(file, pasted(text));
  expect(() => openSettings(file, format, ['servers', 'hallvi'])).toThrow(cause);
});

test('a project’s own settings name it too', async () => {
  const project = { path: '.', names: ['pyproject.toml'], read: async () => pasted('[project]\nname~= "a"\n') };
  await expect(readSettings(project, 'pyproject.toml', parseToml, z.object({}))).rejects.toThrow(named(2));
});
