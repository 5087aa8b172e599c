import { test } from 'vitest';
import { limits } from '../../controller/contract/limits.ts';
import { commandRisks } from '../../controller/operator/risks.ts';
import { medians, report } from './measure.ts';

/** Each is a start, a piece that is repeated to fill the length, and an end. They are only read, never run. */
const shapes = {
  'one group of options': ['docker compose down -', 'v', '!'],
  'many arguments': ['cp ', 'data/a.txt ', 'data/'],
  'many commands': ['', 'docker compose logs web | grep -c error\n', ''],
  'one pipeline': ['echo a', ' | cat', ' | sh'],
  'changes of folder': ['', 'cd a; ', 'ls > a'],
  'a growing variable': ['', 'a="$a b"; ', '$a'],
  wrappers: ['', 'sudo ', 'ls'],
  'unknown programs': ['', 'tool xargs ', 'ls'],
  substitutions: ['', 'echo $(', ''],
  'open brackets': ['echo ', '{a,[', ''],
  'broken lines': ['', 'echo ) "\n', ''],
  'here-documents': ['', 'sh <<END\n', ''],
  'one SQL statement': ['psql -c "alter table a ', 'update delete drop type a ', '"'],
  'SQL comments': ['psql -c "', '/* -- ', '"'],
  'empty lines of SQL': ['psql -c "', ' \n', 'a"'],
  'inline code': ["python3 -c '", 'db.open("a\\" exec force: true ', "'"],
  'one long path': ['echo > ', 'a_', '/b'],
  'one long word': ['mongosh --eval ', 'a', ''],
  'a task’s arguments': ['tool ', 'migrate wp ', ''],
};

/** Most take a few milliseconds, so the clock would mainly show what else the machine was doing. */
function processorMs(commands) {
  const before = process.threadCpuUsage();
  for (const command of commands) commandRisks(command);
  const { user, system } = process.threadCpuUsage(before);
  return (user + system) / 1_000;
}

test('reading one command of the longest length, and ten of a tenth of it', async () => {
  const results = [];
  for (const [shape, [start, piece, end]] of Object.entries(shapes)) {
    const command = (length) => start + piece.repeat(length / piece.length) + end;
    const { short, long } = await medians(5, {
      short: () => processorMs(Array(10).fill(command(limits.commandCharacters / 10))),
      long: () => processorMs([command(limits.commandCharacters)]),
    });
    results.push({ shape, long, ratio: long / short });
  }
  const [worst, slowest] = ['ratio', 'long'].map((key) => results.toSorted((a, b) => b[key] - a[key])[0]);
  report({
    what: `Processor time to read a command of 200,000 characters, against ten of 20,000, in the worst of ${results.length} shapes`,
    measured: `${worst.ratio.toFixed(2)}x, for ${worst.shape}. The slowest, ${slowest.shape}, takes ${slowest.long.toFixed(0)} ms`,
    target: 'linear, within 2x',
    met: worst.ratio <= 2,
  });
});
