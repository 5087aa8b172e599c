/** A deployment's output is cut into steps by lines that remote/lib/step.sh also writes. */
import type { DeploymentStep } from '../../../contract/releases.ts';
import { plainText } from '../../../contract/text.ts';

export interface StepLog {
  begin(name: string): void;
  write(text: string): void;
  end(status: 'done' | 'failed' | 'stopped'): void;
  text(): string;
}

/** For the steps that Hallvi takes itself, before the job. */
export function createStepLog(onChange: (text: string) => void): StepLog {
  let text = '';
  let open: { name: string; began: number } | undefined;
  const log: StepLog = {
    begin(name) {
      log.end('done');
      open = { name, began: Date.now() };
      log.write(`==> ${name}\n`);
    },
    write(more) {
      text += more;
      onChange(text);
    },
    end(status) {
      if (open) log.write(`\n==> ${open.name}: ${status} after ${Math.round((Date.now() - open.began) / 1_000)} s\n`);
      open = undefined;
    },
    text: () => text,
  };
  return log;
}

/** Stands where a job's output broke off, before that of the job that cleared up after it. */
export const cutOffLine = '==> The job was cut off here.';

/** The output may have lost its beginning, which is why a step's last line names it again. */
export function readSteps(output: string): DeploymentStep[] {
  const steps: DeploymentStep[] = [];
  let name: string | undefined;
  let lines: string[] = [];
  const close = (step: Omit<DeploymentStep, 'output'>) => {
    steps.push({ ...step, output: lines.join('\n').replace(/^\n+/, '').trimEnd() });
    name = undefined;
    lines = [];
  };
  const closeOpen = () => {
    if (name || lines.some(Boolean)) close({ name: name ?? 'Output', status: 'open', seconds: null });
  };

  for (const line of plainText(output).split('\n')) {
    const [, marked, status, seconds] =
      /^==> ([A-Z][\w ]+)(?:: (done|failed|stopped) after (\d+) s)?$/.exec(line) ?? [];
    if (marked && status) close({ name: marked, status: status as DeploymentStep['status'], seconds: Number(seconds) });
    else if (line === cutOffLine) closeOpen();
    // Applications print such lines too. Ours come only between steps.
    else if (marked && !name && lines.every((each) => !each)) name = marked;
    else lines.push(line);
  }
  closeOpen();
  return steps;
}
