import { type AppItem, modeLabels } from '../../controller/contract/wire.ts';
import { chooseController } from '../client/address.ts';
import { listApplications } from '../client/applications.ts';
import { Failure } from '../client/failure.ts';
import { type Command, requestOptions, requestOptionsHelp } from '../command.ts';
import { describeCondition } from '../describe.ts';
import type { Paint } from '../paint.ts';

export const command: Command = {
  help: `Usage: hallvi apps [options]

Lists the applications as Hallvi recorded them. It calls no model and inspects no server.

${requestOptionsHelp}`,
  options: requestOptions,

  async run({ words, option, chosen, print, onInterrupt }) {
    if (words.length > 0) throw new Failure('usage', 'hallvi apps takes no arguments.');
    const controller = chooseController(option('controller'));
    chosen.controller = controller;
    const applications = await listApplications(controller, onInterrupt());
    print({ controller, applications }, (plain, paint) => describe(plain.applications, paint));
    return 0;
  },
};

function describe(applications: AppItem[], paint: Paint): string {
  const width = Math.max(...applications.map(({ name }) => name.length));
  const lines = applications.map(({ id, name, condition, permissionMode, address }) =>
    [id, paint('strong', name.padEnd(width)), describeCondition(condition, paint), modeLabels[permissionMode], address]
      .filter(Boolean)
      .join('  '),
  );
  return lines.join('\n') || 'No applications yet. The owner adds them in Hallvi.';
}
