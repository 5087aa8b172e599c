import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { placeOf, stateDirHelp, stateDirOption } from '../service/place.ts';
import { controllerUrl } from '../service/status.ts';

export const command: Command = {
  help: `Usage: hallvi url [options]

Prints the controller's address alone: where it is running, or else where it would start.

  export HALLVI_CONTROLLER_URL=$(hallvi url)

${stateDirHelp}
${jsonHelp}`,
  options: { ...stateDirOption, ...jsonOption },

  async run(invocation) {
    invocation.print({ controller: controllerUrl(placeOf(invocation)) }, ({ controller }) => controller);
    return 0;
  },
};
