import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { placeOf, stateDirHelp, stateDirOption } from '../service/place.ts';
import { describeStatus, exitCodeOf, readStatus } from '../service/status.ts';

export const command: Command = {
  help: `Usage: hallvi status [options]

Shows whether Hallvi is running, its version and its address. Exits 0 only when it is running and answers.

${stateDirHelp}
${jsonHelp}`,
  options: { ...stateDirOption, ...jsonOption },

  async run(invocation) {
    const status = await readStatus(placeOf(invocation));
    invocation.print(status, describeStatus);
    return exitCodeOf(status);
  },
};
