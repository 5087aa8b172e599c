import { z } from 'zod';
import { limits } from '../../contract/limits.ts';
import { messageOf, Refusal } from '../../contract/refusal.ts';
import { type ObservedSchedule, runStatuses, scheduleInput, scheduleName } from '../../contract/schedules.ts';
import { ago } from '../../contract/time.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  openCommand,
} from '../../operator/command.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import type { JobPlan } from '../../operator/job-command.ts';
import { checkSchedules } from '../../runtime/compose/resident/cron.ts';
import { changeScheduleScript, setScheduleScript } from '../../runtime/compose/resident/scripts.ts';
import { requireRunning } from '../releases/running.ts';
import { collect } from '../resident/collect.ts';
import { type Ended, installStep, preparedJob, residentJob, unfinished, usesDocker } from '../resident/job.ts';
import { observedResident } from '../resident/queries.ts';
import { isSameSchedule, scheduleDetail, scheduleRisks } from './preview.ts';
import { readSchedule, takesName, writeSchedule } from './slash.ts';
import { describeNextRun, schedulesOf, stayingServices } from './view.ts';

export const listSchedules = openCommand({
  name: 'list_schedules',
  description: 'The scheduled jobs, with each one’s next run and latest runs.',
  onlyReads: true,
  slash: {
    words: '/schedule',
    help: 'List the scheduled jobs',
    parse: (text) => (/^(list)?$/i.test(text) ? {} : undefined),
    usage: 'Write /schedule alone, /schedule run, pause, resume or remove with a name, or /schedule set.',
  },
  input: z.object({}),
  intent: () => 'List the scheduled jobs',
  async run(_input, context) {
    const { store, application, stop, quit } = context;
    const unreached = await collect(context, application, AbortSignal.any([stop, quit])).catch(messageOf);
    quit.throwIfAborted();
    const { schedules, problem } = schedulesOf(store, application, 3);
    const lines = schedules.map((schedule) => {
      const { name, when, command, runs } = schedule;
      const last =
        runs[0] &&
        `Last run: ${runStatuses[runs[0].status].toLowerCase()}, ${ago(Date.now() - Date.parse(runs[0].endedAt))}.`;
      return `- ${name}: ${when}. ${describeNextRun(schedule)} ${last ?? 'It has not run yet.'}\n  ${command}`;
    });
    const parts = [unreached && `The server was not inspected just now. ${unreached}`, problem, ...lines];
    const summary = parts.filter(Boolean).join('\n') || 'This application has no scheduled jobs.';
    return { status: 'succeeded', summary, output: JSON.stringify(schedules) };
  },
});

export const setSchedule = gatedCommand({
  name: 'set_schedule',
  description:
    'Add a job that the server runs by the clock in a running container, or replace the one of that name. It takes effect at once, and outlasts releases. Runs never overlap, and a failure is an incident.',
  rules: asksUnlessBypass('It runs again and again, without asking.'),
  slash: {
    words: '/schedule set',
    help: 'Add a scheduled job, or replace one',
    parse: readSchedule,
    usage:
      'Write /schedule set NAME --cron "EXPRESSION" [--timezone ZONE] [--service SERVICE] [--timeout SECONDS] COMMAND, as in: /schedule set tidy --cron "30 4 * * *" npm run tidy',
    argument: writeSchedule,
  },
  input: scheduleInput,

  async prepare(schedule, context) {
    const { store, vault, application } = context;
    const { host, stack, release } = requireRunning(store, application);
    if (vault.redact(schedule.command) !== schedule.command)
      throw new Refusal(
        400,
        'The command seems to hold a secret, and is stored in the clear. Write $ITS_NAME in its place.',
      );
    const present = await presentSchedules(context);
    const others = present.filter(({ name }) => name !== schedule.name);
    checkSchedules([schedule], stayingServices(store, application));
    checkSchedules([...others, schedule]);
    if (others.length >= limits.schedules)
      throw new Refusal(409, `An application can have ${limits.schedules} scheduled jobs. Remove one first.`);
    const replaced = present.find(({ name }) => name === schedule.name);
    const { plan, preview } = preparedJob(host, setScheduleScript(stack, schedule), {
      intent: `${replaced ? 'Change' : 'Add'} the scheduled job ${schedule.name}`,
      steps: [installStep, 'Run the command at each of its times, also while Hallvi is off'],
      details: [
        scheduleDetail('Schedule', schedule, release.recipe),
        ...(replaced
          ? [
              scheduleDetail(
                replaced.from === 'release' ? 'In place of the release’s' : 'In place of',
                replaced,
                release.recipe,
              ),
            ]
          : []),
      ],
      risks: [...scheduleRisks(schedule), usesDocker],
    });
    return { plan: { ...plan, schedule }, preview };
  },

  ...residentJob(({ schedule }: JobPlan & { schedule: z.output<typeof scheduleInput> }, context, ended) => {
    const found = itemNamed(context, schedule.name);
    if (!found || !isSameSchedule(found, schedule)) return unfinished(ended, 'The schedule was not set.');
    return { status: 'succeeded', summary: `${found.name} is scheduled: ${found.when}. ${describeNextRun(found)}` };
  }),
});

const changes = {
  pause: { help: 'Keep a scheduled job from running', intent: 'Pause', step: 'Skip its times until it is resumed' },
  resume: { help: 'Let a paused job run again', intent: 'Resume', step: 'Run its command again from its next time on' },
  remove: { help: 'Remove a scheduled job', intent: 'Remove', step: 'Take it off the server' },
};

function changeCommand<const Change extends keyof typeof changes>(change: Change) {
  const { help, intent, step } = changes[change];
  return gatedCommand({
    name: `${change}_schedule`,
    description: `${help}. A run under way goes on.`,
    rules: change === 'remove' ? asksUnlessBypass('The job will not run again.') : asksWithCause,
    slash: { words: `/schedule ${change}`, help, ...takesName(change) },
    input: z.object({ name: scheduleName }),

    async prepare({ name }, context) {
      const { host, stack, release } = requireRunning(context.store, context.application);
      const schedule = await scheduleNamed(context, name);
      if (change === 'remove' && schedule.from === 'release')
        throw new Refusal(
          409,
          `${name} comes with the release. Take it out of hallvi.yaml or the recipe and deploy, or send /schedule pause ${name}.`,
        );
      const { plan, preview } = preparedJob(host, changeScheduleScript(stack, name, change), {
        intent: `${intent} the scheduled job ${name}`,
        steps: [`${step}. A run under way goes on`],
        details: [scheduleDetail('Schedule', schedule, release.recipe)],
        // The owner may have paused it for what it does.
        risks: change === 'resume' ? scheduleRisks(schedule) : [],
      });
      return { plan: { ...plan, name }, preview };
    },

    ...residentJob(({ name }: JobPlan & { name: string }, context: CallContext, ended: Ended): CallEnd => {
      const found = itemNamed(context, name);
      const isDone = change === 'remove' ? found?.from !== 'owner' : found?.paused === (change === 'pause');
      if (!isDone) return unfinished(ended, `${name} is as it was.`);
      const instead =
        change === 'remove'
          ? `Your ${name} is removed, and the release’s own takes its place.`
          : `${name}: ${found?.when}.`;
      return { status: 'succeeded', summary: found ? `${instead} ${describeNextRun(found)}` : `${name} is removed.` };
    }),
  });
}

export const changeCommands = [changeCommand('pause'), changeCommand('resume'), changeCommand('remove')];

const itemNamed = ({ store, application }: CommandContext, wanted: string) =>
  schedulesOf(store, application, 0).schedules.find(({ name }) => name === wanted);

async function presentSchedules(context: CommandContext): Promise<ObservedSchedule[]> {
  await collect(context, context.application, AbortSignal.any([context.stop, context.quit]));
  return observedResident(context.store, context.application)?.schedules ?? [];
}

export async function scheduleNamed(context: CommandContext, wanted: string): Promise<ObservedSchedule> {
  const schedules = await presentSchedules(context);
  const found = schedules.find(({ name }) => name === wanted);
  if (found) return found;
  const names = schedules.map(({ name }) => name).join(', ');
  throw new Refusal(404, `There is no scheduled job "${wanted}". ${names ? `It has ${names}.` : 'It has none.'}`);
}
