import { choosePlace } from '../../controller/contract/place.ts';
import { Failure } from './failure.ts';

/** What a system-call filter, macOS's sandbox or a network with no loopback answers. A closed port never does. */
const blockedCodes = ['EPERM', 'EACCES', 'ENETUNREACH'];
/** Codex and Claude Code set these for a command whose network they have cut off. */
const sandboxVariables = ['CODEX_SANDBOX_NETWORK_DISABLED', 'SANDBOX_RUNTIME'];

export const sandboxVariable = (): string | undefined => sandboxVariables.find((name) => process.env[name] === '1');

const sandboxAdvice = "Allow this command to reach loopback, or run it outside the sandbox, or use Hallvi's MCP tools.";

/** Says why a connection failed. An agent told "not running" by its own sandbox would send the owner to fix nothing. */
export async function unreachable(controller: string, error: NodeJS.ErrnoException): Promise<Failure> {
  const { hostname, port } = new URL(controller);
  const cause = error.code ?? error.message;
  const fail = (message: string, transient = true) => new Failure('unreachable', message, transient);
  const nothingAnswered = `Nothing answered at ${controller} (${cause}).`;

  if (hostname === '[::1]') return fail(`${nothingAnswered} Hallvi itself listens at http://127.0.0.1:${port}.`);
  if (blockedCodes.includes(cause))
    return fail(`A sandbox or firewall blocked the connection to ${controller} (${cause}). ${sandboxAdvice}`, false);
  if (cause === 'ECONNREFUSED') {
    // A sandbox with a network of its own has its own loopback too, on which every port looks closed.
    if (await isRunningOn(Number(port)))
      return fail(`Hallvi is running at ${controller}, but a sandbox blocked the connection to it. ${sandboxAdvice}`);
    const variable = sandboxVariable();
    if (variable)
      return fail(`${nothingAnswered} This command's sandbox (${variable}) has probably blocked it. ${sandboxAdvice}`);
  }
  return fail(`${nothingAnswered} Run \`hallvi status\` to see whether Hallvi is running.`);
}

async function isRunningOn(port: number): Promise<boolean> {
  try {
    const [{ findRunning }, { homedir }] = await Promise.all([
      import('../../controller/service/entry.ts'),
      import('node:os'),
    ]);
    return findRunning(choosePlace(process.env, homedir()).stateDir)?.port === port;
  } catch {
    // A sandbox may hide the state folder as well.
    return false;
  }
}
