import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { hapiLimits } from '../../contract/hapi-limits.ts';
import { HapiFailure } from '../failure.ts';
import type { Hub } from '../hub/client.ts';
import { activeSession } from '../hub/sessions.ts';
import type { Redaction } from '../redaction.ts';
import { type JobScript, jobLine, jobScript } from './job-script.ts';
import type { Terminal } from './terminal.ts';
import { shownOutput, type Terminals } from './terminals.ts';

export type JobResult = {
  kind: 'command';
  job_id: string;
  operation_id: string;
  terminal_id: string;
  session_id: string;
  status: 'running' | 'completed' | 'timed_out' | 'unknown';
  exit_code: number | null;
  output: string;
  truncated: boolean;
  started_at: string;
  completed_at: string | null;
};

export interface JobRequest {
  id: string;
  sessionId: string;
  command: string;
  cwd?: string;
  waitMs: number;
  maxSeconds: number;
}

/** Commands, each in a terminal of its own. */
export interface Jobs {
  /** Resolves when the command ends or `waitMs` has passed. */
  run(request: JobRequest): Promise<JobResult>;
  /** The result so far of a job that this process is following. */
  current(id: string): JobResult | undefined;
  /** Resolves once every job whose terminal has closed is saved. */
  allEnded(): Promise<unknown>;
}

interface Parts {
  hub: Hub;
  terminals: Terminals;
  redaction: Redaction;
  mostAtOnce: number;
  /** Is called with each job's last result. It must not throw. */
  save(result: JobResult): void;
}

const setUpMs = 5_000;
const charactersPerWrite = 32_768;

export function createJobs({ hub, terminals, redaction, mostAtOnce, save }: Parts): Jobs {
  const running = new Map<string, { snapshot(): JobResult; ended: Promise<JobResult> }>();
  let starting = 0;

  async function start({ id, sessionId, command, cwd }: JobRequest, script: JobScript): Promise<Terminal> {
    const { metadata } = await activeSession(hub, sessionId);
    if (metadata?.os === 'win32')
      throw new HapiFailure('POSIX_REQUIRED', 'This session is on Windows, which has no sh. Use terminal_open.');
    const terminal = await terminals.open({ terminalId: id, sessionId, cols: 120, rows: 40 });
    try {
      terminal.write(script.setUp);
      if (!(await terminal.expect(script.ready, setUpMs))) {
        const message = "The session's shell did not start sh within 5 seconds. The command was not sent.";
        throw new HapiFailure('SHELL_SETUP_FAILED', message);
      }
      // The terminal starts in the session's folder, but the owner's .bashrc may leave it.
      const line = jobLine(command, cwd ?? metadata?.path ?? undefined);
      for (let at = 0; at < line.length; at += charactersPerWrite)
        terminal.write(line.slice(at, at + charactersPerWrite));
      return terminal;
    } catch (error) {
      terminal.close();
      throw error;
    }
  }

  function follow({ id, sessionId, maxSeconds }: JobRequest, script: JobScript, terminal: Terminal) {
    const started_at = new Date().toISOString();
    const snapshot = (status: JobResult['status'] = 'running', exit_code: number | null = null): JobResult => {
      const { output, truncated } = terminal.state;
      const raw = { output: script.outputIn(output, truncated), truncated };
      return {
        kind: 'command',
        job_id: id,
        operation_id: id,
        terminal_id: id,
        session_id: sessionId,
        status,
        exit_code,
        ...shownOutput(redaction, raw, hapiLimits.jobOutputCharacters, status === 'running'),
        started_at,
        completed_at: status === 'running' ? null : new Date().toISOString(),
      };
    };
    const ended = terminal.expect(script.end, maxSeconds * 1_000).then((end) => {
      const result = end
        ? snapshot('completed', Number(end[1]))
        : snapshot(terminal.isOpen() ? 'timed_out' : 'unknown');
      terminal.close();
      running.delete(id);
      save(result);
      return result;
    });
    running.set(id, { snapshot, ended });
    return { snapshot, ended };
  }

  return {
    async run(request) {
      if (starting + running.size >= mostAtOnce) {
        const message = `${mostAtOnce} commands are running, which is the policy's max_concurrent_commands. Wait for one.`;
        throw new HapiFailure('COMMAND_LIMIT', message);
      }
      const script = jobScript(randomBytes(12).toString('hex'));
      starting++;
      let job: ReturnType<typeof follow>;
      try {
        job = follow(request, script, await start(request, script));
      } finally {
        starting--;
      }
      return (await Promise.race([job.ended, sleep(request.waitMs, undefined, { ref: false })])) ?? job.snapshot();
    },
    current: (id) => running.get(id)?.snapshot(),
    allEnded: () => Promise.all([...running.values()].map(({ ended }) => ended)),
  };
}
