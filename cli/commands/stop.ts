import { callOffRestart, findRunning } from '../../controller/service/entry.ts';
import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { loginService } from '../service/launch.ts';
import { endController } from '../service/lifecycle.ts';
import { placeOf, stateDirHelp, stateDirOption } from '../service/place.ts';
import { readStatus } from '../service/status.ts';

export const command: Command = {
  help: `Usage: hallvi stop [options]

Stops Hallvi, desktop or headless. A headless controller no longer starts at login. Applications keep running, and so
does a command that has begun: its conversation is interrupted until the owner continues it.

${stateDirHelp}
${jsonHelp}`,
  options: { ...stateDirOption, ...jsonOption },

  async run(invocation) {
    const place = placeOf(invocation);
    const running = findRunning(place.stateDir);
    const service = loginService(place.stateDir);
    const login = service.startsWhen() ? ' It will not start by itself until you run hallvi start.' : '';
    if (running?.finishing) callOffRestart(place.stateDir, running);
    // First, or the system would take a controller that had to be killed for one that crashed, and start it again.
    service.remove();
    if (running) await endController(running);
    invocation.print(await readStatus(place), () => `Hallvi ${running ? 'has stopped' : 'was not running'}.${login}`);
    return 0;
  },
};
