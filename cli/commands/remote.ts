import { hostname, userInfo } from 'node:os';
import { cliLaunch } from '../../controller/contract/launch.ts';
import { commandLine, findRunning, savePort } from '../../controller/service/entry.ts';
import { Failure } from '../client/failure.ts';
import { type Command, jsonHelp, jsonOption } from '../command.ts';
import { prepareRestart } from '../service/lifecycle.ts';
import { placeOf, placeOptions, stateDirHelp, urlAt } from '../service/place.ts';

const remotePort = 5747;

export const command: Command = {
  help: `Usage: hallvi remote [options]

Sets Hallvi up for use from another computer, and prints the SSH forward and the MCP entry to use there.
Hallvi moves to port ${remotePort} for good, so that the forward does not clash with a Hallvi on that computer. It still
listens on loopback only. If it is running, it restarts once its work has ended.

  --host DESTINATION       This computer as ssh on the other one names it. Default: user@hostname
  --port N                 Another port. 4747 moves it back
${stateDirHelp}
${jsonHelp}`,
  options: { ...placeOptions, ...jsonOption, host: { type: 'string' } },

  async run(invocation) {
    const { option, print, progress } = invocation;
    const { stateDir, port: named } = placeOf(invocation);
    const port = option('port') === undefined ? remotePort : named;
    if (!port) throw new Failure('usage', 'A forward needs a fixed port, so --port cannot be 0.');
    const host = option('host') ?? `${userInfo().username}@${hostname()}`;
    if (!/^\w\S*$/.test(host)) throw new Failure('usage', '--host takes what you would give ssh, such as me@server.');

    const running = findRunning(stateDir);
    const restart = running && running.port !== port ? await prepareRestart({ stateDir, port }, running) : undefined;
    savePort(stateDir, port);
    await restart?.(invocation, { now: false });
    if (named && named !== port) progress(`HALLVI_PORT=${named} wins over this choice wherever it is set. Unset it.`);

    print({ controller: urlAt(port), running: Boolean(running), ...remoteCommands(host, port) }, describe);
    return 0;
  },
};

function remoteCommands(host: string, port: number): { forward: string; mcp: { command: string; args: string[] } } {
  // The whole path, since a command that ssh runs gets no ~/.local/bin on its PATH.
  const { command, args, env } = cliLaunch(process, import.meta.dirname);
  const variables = Object.entries(env).map(([name, value]) => `${name}=${value}`);
  const adapter = [
    ...(variables.length > 0 ? ['env', ...variables] : []),
    command,
    ...args,
    'mcp',
    '--controller',
    urlAt(port),
  ];
  return {
    forward: commandLine([
      'ssh',
      '-N',
      '-o',
      'ExitOnForwardFailure=yes',
      '-L',
      `127.0.0.1:${port}:127.0.0.1:${port}`,
      host,
    ]),
    mcp: { command: 'ssh', args: ['-T', '-o', 'BatchMode=yes', host, commandLine(adapter)] },
  };
}

function describe({
  controller,
  running,
  forward,
  mcp,
}: { controller: string; running: boolean } & ReturnType<typeof remoteCommands>): string {
  return `${running ? `Hallvi answers at ${controller}, now and at every later start.` : `Hallvi will answer at ${controller}. Run hallvi start.`}

On the other computer, keep this running and open the same address in a browser:

  ${forward}

For Claude Code there:

  ${commandLine(['claude', 'mcp', 'add', 'hallvi-remote', '--', mcp.command, ...mcp.args])}

For Codex there, in ~/.codex/config.toml:

  [mcp_servers.hallvi-remote]
  command = "${mcp.command}"
  args = [${mcp.args.map((word) => JSON.stringify(word)).join(', ')}]
  startup_timeout_sec = 30
  tool_timeout_sec = 60`;
}
