/** The service's status: what `status` prints, and what `start` and `restart` end with. */
import { version as installedVersion } from '../../controller/contract/version.ts';
import { findRunning, logFile, type Running, savedPort } from '../../controller/service/entry.ts';
import { listApplications } from '../client/applications.ts';
import { toFailure } from '../client/failure.ts';
import { sandboxVariable } from '../client/unreachable.ts';
import type { Paint } from '../paint.ts';
import { loginService } from './launch.ts';
import { type Place, urlAt } from './place.ts';

export interface ServiceStatus {
  /** Of the running controller, or else the installed one. */
  version: string;
  installedVersion: string;
  service: 'running' | 'stopped';
  launch: Running['launch'] | null;
  pid: number | null;
  startsWhen: string | null;
  controller: string;
  worker: 'running' | 'finishing' | 'not-answering' | 'stopped';
  /** Why it does not answer, or why it may be running unseen. */
  problem: string | null;
  stateDir: string;
  logFile: string;
}

const answerPatienceMs = 10_000;

export function controllerUrl({ stateDir, port }: Place, running = findRunning(stateDir)): string {
  return urlAt(running?.port ?? port ?? savedPort(stateDir));
}

export async function readStatus(place: Place): Promise<ServiceStatus> {
  const { stateDir } = place;
  const running = findRunning(stateDir);
  const controller = controllerUrl(place, running);
  const problem = running ? await problemAt(controller) : sandboxWarning();
  return {
    version: running?.version ?? installedVersion,
    installedVersion,
    service: running ? 'running' : 'stopped',
    launch: running?.launch ?? null,
    pid: running?.pid ?? null,
    startsWhen: loginService(stateDir).startsWhen() ?? null,
    controller,
    worker: !running ? 'stopped' : problem ? 'not-answering' : running.finishing ? 'finishing' : 'running',
    problem,
    stateDir,
    logFile: logFile(stateDir),
  };
}

export function exitCodeOf({ service, problem }: ServiceStatus): number {
  return service === 'running' && !problem ? 0 : 1;
}

function sandboxWarning(): string | null {
  const variable = sandboxVariable();
  return variable ? `This command's sandbox (${variable}) may hide a running Hallvi. Ask again outside it.` : null;
}

async function problemAt(controller: string): Promise<string | null> {
  const signal = AbortSignal.timeout(answerPatienceMs);
  try {
    await listApplications(controller, signal);
    return null;
  } catch (error) {
    return signal.aborted ? 'No answer came in ten seconds. Run hallvi restart --now.' : toFailure(error).message;
  }
}

const withoutLogin: Partial<Record<Running['launch'], string>> = {
  desktop: 'in the desktop app',
  foreground: 'in the foreground, as hallvi serve',
  background: 'in the background; does not start at login',
};

export function describeStatus(status: ServiceStatus, paint: Paint): string {
  const { version, service, launch, startsWhen, worker, problem } = status;
  const running = service === 'running';
  const how = startsWhen ? `; starts when ${startsWhen}` : launch ? ` ${withoutLogin[launch] ?? ''}` : '';
  const workers: Record<ServiceStatus['worker'], string> = {
    running: paint('good', 'running'),
    finishing: `${paint('waiting', 'running')}; takes no new work until it has restarted`,
    'not-answering': paint('bad', 'not answering'),
    stopped: 'stopped',
  };
  const rows = [
    ['service', `${paint(running ? 'good' : 'quiet', service)}${how}${running ? '' : '; hallvi start starts it'}`],
    ['interface', status.controller],
    ['Pi worker', workers[worker]],
    ['state', status.stateDir],
    ['logs', 'hallvi logs'],
  ];
  if (problem) rows.push(['problem', problem]);
  if (version !== installedVersion) rows.push(['update', `${installedVersion} is installed; hallvi restart starts it`]);
  return [
    `Hallvi ${version} (${launch === 'desktop' ? 'desktop' : running ? 'headless' : 'installed'})`,
    ...rows.map(([name = '', text]) => `  ${name.padEnd(11)}${text}`.trimEnd()),
  ].join('\n');
}
