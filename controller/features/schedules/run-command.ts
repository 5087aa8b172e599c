import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { type RunStatus, runStatuses, scheduleName } from '../../contract/schedules.ts';
import { type CallContext, type CallEnd, gatedCommand } from '../../operator/command.ts';
import { asksWithCause } from '../../operator/gate.ts';
import type { JobPlan } from '../../operator/job-command.ts';
import { runNowScript } from '../../runtime/compose/resident/scripts.ts';
import { refuseWhileStopped } from '../downtime/stopped.ts';
import { requireRunning } from '../releases/running.ts';
import { type Ended, preparedJob, residentJob, unfinished } from '../resident/job.ts';
import { scheduleNamed } from './commands.ts';
import { scheduleDetail, scheduleRisks } from './preview.ts';
import { findRun } from './queries.ts';
import { describeRun } from './runs.ts';
import { takesName } from './slash.ts';

const result = z.object({
  name: z.string(),
  status: z.enum(Object.keys(runStatuses) as RunStatus[]),
  exitCode: z.int().nullable(),
  output: z.string(),
});

/** It may have to wait for a release or a restore first. */
const waitingSeconds = 600;

export const runSchedule = gatedCommand({
  name: 'run_schedule',
  description: 'Run a scheduled job now, also if it is paused, and give its exit code and output.',
  rules: asksWithCause,
  slash: { words: '/schedule run', help: 'Run a scheduled job now', ...takesName('run') },
  input: z.object({ name: scheduleName }),
  result,

  async prepare({ name }, context) {
    refuseWhileStopped(context.store, context.application.id, 'A scheduled job needs');
    const { host, stack, release } = requireRunning(context.store, context.application);
    const schedule = await scheduleNamed(context, name);
    const { plan, preview } = preparedJob(host, runNowScript(stack, name), {
      intent: `Run the scheduled job ${name} now`,
      steps: ['Have the server run its command once, and keep the output'],
      details: [scheduleDetail('Schedule', schedule, release.recipe)],
      risks: scheduleRisks(schedule),
    });
    const timeoutSeconds = (schedule.timeoutSeconds ?? limits.scheduleSeconds) + waitingSeconds;
    return { plan: { ...plan, timeoutSeconds, graceSeconds: 30 }, preview };
  },

  ...residentJob(conclude, (_plan, { executionId }) => ({ HALLVI_REQUEST: executionId })),
});

function conclude(_plan: JobPlan, context: CallContext, ended: Ended): CallEnd<z.output<typeof result>> {
  const run = findRun(context.store, context.application.id, { executionId: context.executionId });
  if (!run) return unfinished(ended, 'The server has no record of this run.');
  const { name, status, exitCode, output } = run;
  context.onOutput(() => ({ text: output, cut: false }));
  return {
    status: status === 'succeeded' ? status : status === 'stopped' ? 'interrupted' : 'failed',
    summary: describeRun(run),
    exitCode: exitCode ?? undefined,
    result: { name, status, exitCode, output },
    ownFields: ['status'],
  };
}
