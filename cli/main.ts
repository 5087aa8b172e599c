#!/usr/bin/env node
import { version } from '../controller/contract/version.ts';
import type { Command } from './command.ts';
import { runCommand } from './run-command.ts';

/** Each command is loaded when it is called, so that a quick one never pays for a heavy one. */
const commands: Record<string, { summary: string; load(args: string[]): Promise<{ command: Command }> }> = {
  apps: { summary: 'List the applications', load: () => import('./commands/apps.ts') },
  app: {
    summary: 'Deploy, roll back, read the status or logs, and the other everyday commands',
    load: async (args) => ({ command: (await import('./commands/app.ts')).commandFor(args) }),
  },
  inspect: {
    summary: 'Show what Hallvi has recorded about an application',
    load: () => import('./commands/inspect.ts'),
  },
  exec: { summary: 'Send Pi a request and follow it', load: () => import('./commands/exec.ts') },
  wait: { summary: 'Follow a request by its handle', load: () => import('./commands/wait.ts') },
  mcp: { summary: 'Serve MCP, or register it with a coding agent', load: () => import('./commands/mcp.ts') },
  ledger: {
    summary: 'Serve, read or verify a ledger of why things happened',
    load: () => import('./commands/ledger.ts'),
  },
  hapi: { summary: 'Serve MCP for the coding agents of a HAPI Hub', load: () => import('./commands/hapi.ts') },
  start: { summary: 'Start Hallvi', load: () => import('./commands/start.ts') },
  stop: { summary: 'Stop Hallvi', load: () => import('./commands/stop.ts') },
  restart: { summary: 'Restart Hallvi once its running work has ended', load: () => import('./commands/restart.ts') },
  status: { summary: 'Show whether Hallvi is running, and where', load: () => import('./commands/status.ts') },
  url: { summary: 'Print the controller’s address', load: () => import('./commands/url.ts') },
  logs: { summary: 'Show Hallvi’s own log', load: () => import('./commands/logs.ts') },
  remote: { summary: 'Set up use from another computer, over SSH', load: () => import('./commands/remote.ts') },
  export: { summary: 'Save Hallvi’s own state in one sealed file', load: () => import('./commands/export.ts') },
  import: { summary: 'Set a new computer up from such a file', load: () => import('./commands/import.ts') },
  serve: {
    summary: 'Run the controller in the foreground, without the desktop app',
    load: () => import('./commands/serve.ts'),
  },
};

const help = `Usage: hallvi <command> [options]

${Object.entries(commands)
  .map(([name, { summary }]) => `  ${name.padEnd(9)}${summary}`)
  .join('\n')}

Run hallvi <command> --help for its options.
`;

async function main([name = '', ...args]: string[]): Promise<number> {
  if (name === 'help' && args[0] && !args[0].startsWith('-')) return main([args[0], '--help']);
  if (['--version', '-v', 'version'].includes(name)) process.stdout.write(`${version}\n`);
  else if (['--help', '-h', 'help'].includes(name)) process.stdout.write(help);
  else {
    const loaded = Object.hasOwn(commands, name) ? await commands[name]?.load(args) : undefined;
    return runCommand(name, loaded?.command, args);
  }
  return 0;
}

// A reader that has seen enough, as in `hallvi apps | head -1`, is not a failure.
process.stdout.on('error', () => {});
main(process.argv.slice(2)).then((code) => {
  process.exitCode = code;
  // Node takes milliseconds to wind down, and a request command leaves it nothing to do once its output has gone.
  const allWritten = process.stdout.writableLength + process.stderr.writableLength === 0;
  if (allWritten && ['apps', 'app', 'inspect', 'exec', 'wait'].includes(process.argv[2] ?? '')) process.exit();
});
