import { followLog, lastLogLines, logFile } from '../../controller/service/entry.ts';
import { Failure } from '../client/failure.ts';
import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { placeOf, stateDirHelp, stateDirOption } from '../service/place.ts';

export const command: Command = {
  help: `Usage: hallvi logs [options]

Shows Hallvi's own log: its starts, stops and faults, with secrets redacted.
For an application's logs, run hallvi app logs.

  -f, --follow             Keep printing new lines until Ctrl-C
  -n, --lines N            How many of the last lines to show. Default: 200
${stateDirHelp}
${jsonHelp}`,
  options: {
    ...stateDirOption,
    ...jsonOption,
    follow: { type: 'boolean', short: 'f' },
    lines: { type: 'string', short: 'n' },
  },

  async run(invocation) {
    const { option, flag, print, progress } = invocation;
    const { stateDir } = placeOf(invocation);
    const count = option('lines') ?? '200';
    if (!/^\d+$/.test(count)) throw new Failure('usage', '--lines takes a whole number.');
    if (flag('follow') && flag('json'))
      throw new Failure('usage', '--json prints one object, so it takes no --follow.');

    const log = { file: logFile(stateDir), lines: lastLogLines(stateDir, Number(count)) };
    if (log.lines.length > 0 || flag('json')) print(log, ({ lines }) => lines.join('\n'));
    else if (!flag('follow')) progress(`Nothing has been logged in ${stateDir}.`);
    if (!flag('follow')) return 0;

    // A reader that has gone, as in `hallvi logs -f | head`, ends it too.
    process.stdout.once('error', () => process.exit(0));
    await followLog(stateDir, invocation.onInterrupt(), (bytes) => process.stdout.write(bytes));
    return 130;
  },
};
