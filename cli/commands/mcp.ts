import type { Registration } from '../../controller/contract/agents.ts';
import { cliLaunch } from '../../controller/contract/launch.ts';
import { chooseController } from '../client/address.ts';
import { Failure } from '../client/failure.ts';
import type { Command, Invocation } from '../command.ts';
import { adapterCommand } from '../mcp/command.ts';
import { placeOf } from '../service/place.ts';

const setUpOptions = { name: { type: 'string' }, replace: { type: 'boolean' }, json: { type: 'boolean' } } as const;
const actions = ['install', 'remove', 'uninstall', 'test', 'status'];

export const command: Command = {
  help: `${adapterCommand.help}

Usage: hallvi mcp install|remove|test <host> [options]
       hallvi mcp status [host] [options]

Registers the adapter with codex, claude-code, claude-desktop, cursor or vscode, changing only its own entry.
test starts the registered command and calls hallvi_apps.

  --controller URL   Default: $HALLVI_CONTROLLER_URL, or the address of the Hallvi on this computer
  --name NAME        The entry's name. Give a second controller another one. Default: hallvi
  --replace          Replace an entry of that name that starts something else
  --json             Print exactly one JSON object, and nothing on stderr`,
  options: { ...adapterCommand.options, ...setUpOptions },

  run(invocation) {
    const { words, option, flag } = invocation;
    const settingUp = actions.includes(words[0] ?? '');
    const others = settingUp ? ['http', 'ui-url'] : Object.keys(setUpOptions);
    const stray = others.find((name) => option(name) !== undefined || flag(name));
    if (stray) throw new Failure('usage', `--${stray} has no meaning here. Run hallvi mcp --help.`);
    return settingUp ? setUp(invocation) : adapterCommand.run(invocation);
  },
};

async function setUp(invocation: Invocation): Promise<number> {
  const { words, option, flag, chosen, print } = invocation;
  const agents = await import('../../controller/features/agents/entry.ts');
  const [action, hostId] = words;
  const host = agents.mcpHosts.find(({ id }) => id === hostId?.toLowerCase());
  if (words.length > 2 || (!host && (hostId !== undefined || action !== 'status')))
    throw new Failure('usage', `Name one host: ${agents.mcpHosts.map(({ id }) => id).join(', ')}.`);
  const name = option('name');
  if (name !== undefined && !/^[a-z][\w-]{0,63}$/i.test(name))
    throw new Failure('usage', '--name takes a letter followed by letters, digits, "-" and "_".');

  const controller = await controllerToRegister(invocation);
  chosen.controller = controller;
  const account = agents.accountOf(process.env);
  const server = agents.adapterServer(cliLaunch(process, import.meta.dirname), controller, name);

  if (!host || action === 'status') {
    const registrations = (host ? [host] : agents.mcpHosts).map((each) => agents.registrationOf(account, each, server));
    print({ controller, registrations }, (plain) => plain.registrations.map(statusLine).join('\n'));
  } else if (action === 'test') {
    const result = await agents.testRegistration(account, host, server);
    print(
      { host: host.id, result },
      () => `The entry in ${host.name} works: it started, and ${server.testTool} answered.`,
    );
  } else if (action === 'install') {
    agents.register(account, host, server, { replace: flag('replace') });
    print(
      { controller, ...agents.registrationOf(account, host, server) },
      ({ file, entry, reloadHint }) => `Registered with ${host.name}, in ${file}:\n\n${entry}\n\n${reloadHint}`,
    );
  } else {
    const removed = agents.unregister(account, host, server);
    print({ controller, removed, ...agents.registrationOf(account, host, server) }, ({ file }) =>
      removed ? `Removed "${server.name}" from ${file}.` : `${file} has no "${server.name}" entry.`,
    );
  }
  return 0;
}

/** Registering is the owner's act on their own installation, so unlike a request it needs no address named. */
async function controllerToRegister(invocation: Invocation): Promise<string> {
  const named = invocation.option('controller');
  if (named !== undefined || process.env.HALLVI_CONTROLLER_URL?.trim()) return chooseController(named);
  const { controllerUrl } = await import('../service/status.ts');
  return chooseController(controllerUrl(placeOf({ ...invocation, words: [] })));
}

function statusLine({ host, state, file, problem }: Registration): string {
  const words = state === 'absent' ? 'not registered' : state === 'different' ? 'different entry' : state;
  return `${host.padEnd(16)}${words.padEnd(17)}${problem ?? file}`;
}
