import { findRunning } from '../../controller/service/entry.ts';
import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { prepareRestart, startService, usualFace } from '../service/lifecycle.ts';
import { placeOf, placeOptions, stateDirHelp } from '../service/place.ts';
import { describeStatus, exitCodeOf, readStatus } from '../service/status.ts';

export const command: Command = {
  help: `Usage: hallvi restart [options]

Restarts Hallvi into the installed version. Accepted work runs to its end first, and new work is refused meanwhile.
A call that waits for approval holds nothing up: it asks again when the owner continues its conversation.

  --now                    Do not wait. Running work is interrupted until the owner continues it
  --port N                 Default: $HALLVI_PORT, or the port that it is on
${stateDirHelp}
${jsonHelp}`,
  options: { ...placeOptions, ...jsonOption, now: { type: 'boolean' } },

  async run(invocation) {
    const { flag, print } = invocation;
    const place = placeOf(invocation);
    const running = findRunning(place.stateDir);
    const restart = running ? await prepareRestart(place, running) : () => startService(place, usualFace());
    await restart(invocation, { now: flag('now') });
    const status = await readStatus(place);
    print(status, describeStatus);
    return exitCodeOf(status);
  },
};
