import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { commandRisks, isReadOnly } from '../../../controller/operator/risks.ts';

const listed = (name) =>
  readFileSync(new URL(`commands/${name}.txt`, import.meta.url), 'utf8')
    .split('\n')
    .filter((line) => line && !line.startsWith('#'))
    .map((line) => line.replaceAll('⏎', '\n'));
const lists = { destructive: listed('destructive'), changing: listed('changing'), 'read-only': listed('read-only') };

function kindOf(command) {
  if (commandRisks(command).some(({ kind }) => kind === 'destroys-data')) return 'destructive';
  return isReadOnly(command) ? 'read-only' : 'changing';
}

describe.each(Object.entries(lists))('a %s command', (kind, commands) => {
  test.each(commands)('%j', (command) => expect(kindOf(command)).toBe(kind));
});

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const wrappings = [
  (command) => `sudo -n bash -c ${quoted(command)}`,
  (command) => `timeout 60 nice sh -ec ${quoted(command)}`,
  (command) => `docker exec -u root web sh -c ${quoted(command)}`,
  (command) => `~/.hallvi/apps/shop/compose exec -T web bash -lc ${quoted(command)}`,
  (command) => `find /srv -maxdepth 0 -exec bash -c ${quoted(command.replaceAll('{}', '%'))} \\;`,
  (command) => `uptime\n(\n${command}\n) 2>&1 | tail`,
  (command) => `if true; then\n${command}\nfi`,
  (command) => `bash <<'END_${command.length}'\n${command}\nEND_${command.length}`,
];

test.each(['destructive', 'read-only'])('a %s command stays so inside any wrappers', (kind) => {
  const whole = lists[kind].filter((command) => !/never closed|echo \)|\{\}/.test(command));
  const layers = fc.array(fc.constantFrom(...wrappings), { minLength: 1, maxLength: 4 });
  fc.assert(
    fc.property(fc.constantFrom(...whole), layers, (command, wraps) => {
      expect(kindOf(wraps.reduce((inner, wrap) => wrap(inner), command))).toBe(kind);
    }),
    { seed: 1, numRuns: 1_000 },
  );
});

test('any text gets an answer, and none that has a risk only reads', () => {
  const pieces = Object.values(lists).flatMap((commands) => commands.join(' ').split(/(?<=[ ("'])/));
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...new Set(pieces)), { maxLength: 25, size: 'max' }), (chosen) => {
      const command = chosen.join('');
      expect(commandRisks(command).length > 0 && isReadOnly(command)).toBe(false);
    }),
    { seed: 1, numRuns: 2_000 },
  );
});

test.each([
  ['substitutions', `${'echo $('.repeat(400)}ls${')'.repeat(400)}`],
  ['subshells', `${'( '.repeat(400)}ls${' )'.repeat(400)}`],
  ['wrappers', `${'sudo '.repeat(5_000)}ls`],
  ['a variable that doubles', `a=ls; ${'a="$a $a"; '.repeat(60)} $a`],
])('a script that nests %s too deeply to be read asks', (_what, command) =>
  expect(commandRisks(command)).toMatchObject([{ kind: 'destroys-data', text: expect.stringContaining('too deeply') }]),
);

test('a long script of ordinary commands is read to its end', () => {
  const script = lists['read-only'].map((command) => `(\n${command}\n)\n`).join('');
  expect(kindOf(script.repeat(30))).not.toBe('destructive');
  expect(commandRisks(`${script.repeat(30)}rm store`)).toEqual([{ kind: 'destroys-data', text: 'Deletes files.' }]);
});

test.each([
  ['docker run -d -p 5432:5432 postgres', ['opens-port']],
  ['docker run -d -p 127.0.0.1:5432:5432 postgres', []],
  ['sudo ufw allow 5432', ['opens-port']],
  ['sudo reboot', ['disrupts']],
  ['docker compose restart web', ['disrupts']],
  ['docker compose down -v', ['destroys-data', 'disrupts']],
  ['docker logs web | grep restart', []],
])('%j has the risks %j', (command, kinds) => expect(commandRisks(command).map(({ kind }) => kind)).toEqual(kinds));

// Last, because replacing a method of strings slows whatever runs after it.
test.each(['echo $(', '"$(', '<(', '$(a ")" ', '$(case a in a) '])(
  'the parser is stopped before it has passed over an unclosed %j hundreds of times',
  (piece) => {
    const command = piece.repeat(20_000 / piece.length);
    const { charCodeAt } = String.prototype;
    let looks = 0;
    String.prototype.charCodeAt = function (at) {
      looks++;
      return charCodeAt.call(this, at);
    };
    try {
      expect(kindOf(command)).toBe('destructive');
    } finally {
      String.prototype.charCodeAt = charCodeAt;
    }
    expect(looks / command.length).toBeLessThan(50);
  },
);
