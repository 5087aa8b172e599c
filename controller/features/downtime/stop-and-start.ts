import { z } from 'zod';
import { latestBackup } from '../../contract/backups.ts';
import { describeDowntime, waysToEnd } from '../../contract/downtime.ts';
import { isDown } from '../../contract/releases.ts';
import { ago } from '../../contract/time.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { type CallContext, type CommandContext, gatedCommand } from '../../operator/command.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { downScript, upScript } from '../../runtime/compose/downtime.ts';
import { findDowntime } from '../../store/downtimes.ts';
import { readBackups } from '../backups/queries.ts';
import { recordDeployment, recordServices } from '../releases/records.ts';
import { describeServing, visit } from '../releases/run/serving.ts';
import { describeRelease } from '../releases/running.ts';
import {
  type DowntimePlan,
  downtimeJob,
  type Ended,
  preparedJob,
  type StateEnd,
  servedRelease,
  stateResult,
  succeeded,
  unfinished,
  warningsIn,
} from './job.ts';
import { findStop } from './stopped.ts';

export const down = gatedCommand({
  name: 'down',
  description: 'Stop the application until up starts it. Its data stays, and no alarm is raised.',
  rules: asksUnlessBypass('The application would stay stopped, with no alarm, until it is started again.'),
  disrupts: true,
  printsProgress: true,
  slash: { words: '/down', help: 'Stop it until /up, and keep its data', urgent: true },
  verb: { name: 'down', description: 'Stop the application until hallvi_up. Its data stays.' },
  input: z.object({}),
  result: stateResult,
  prepare(_input, context) {
    const { host, site, release } = servedRelease(context);
    const backups = describeBackups(context);
    return preparedJob(host, site, downScript(site), {
      intent: `Stop ${describeRelease(release)}`,
      steps: [
        ...(site.http ? ['Answer visitors with a 503 page, and give requests under way 30 seconds to finish'] : []),
        'Stop the services, with the databases last, and keep them stopped when the server restarts',
      ],
      details: [
        { label: 'Data', value: 'No container, volume or file is removed' },
        ...(backups ? [{ label: 'Backups', value: backups }] : []),
      ],
      risks: [{ kind: 'disrupts', text: 'Nobody can use the application until /up or a release starts it.' }],
    });
  },
  ...downtimeJob(concludeDown),
});

export const up = gatedCommand({
  name: 'up',
  description: 'Start a stopped application in the containers that it has, and wait until it is healthy.',
  rules: asksWithCause,
  disrupts: true,
  printsProgress: true,
  slash: { words: '/up', help: 'Start it again after /down' },
  verb: { name: 'up', description: 'Start a stopped application, and wait until it is healthy.', harmless: true },
  input: z.object({}),
  result: stateResult,
  prepare(_input, context) {
    const { host, site, release } = servedRelease(context);
    return preparedJob(host, site, upScript(site), {
      intent: `Start ${describeRelease(release)}`,
      steps: [
        'Start the containers that it has, with the databases first. They keep the variables that they had',
        'Wait until it is healthy, and let visitors in. If it is not, leave it running and say why',
      ],
    });
  },
  ...downtimeJob(concludeUp),
});

function describeBackups({ store, application }: CommandContext): string | undefined {
  const { plan, seen } = readBackups(store, application.id);
  const newest = latestBackup(seen?.copies ?? []);
  const age = newest ? ` The newest was taken ${ago(Date.now() - Date.parse(newest.at))}.` : '';
  return plan ? `No backup is taken while it is stopped.${age}` : undefined;
}

function concludeDown(_plan: DowntimePlan, context: CallContext, ended: Ended): StateEnd {
  const { store, application } = context;
  const stop = findStop(store, application.id);
  if (!stop) return unfinished(ended, 'It was not stopped.');
  recordServices(store, application.id, ended.observed);
  const running = ended.observed.services.filter(({ state }) => state === 'running' || state === 'restarting');
  if (running.length > 0 || stop.kind !== 'down')
    return unfinished(ended, `Not all of it has stopped. Send /down again, or /up.`);
  const sentences = [`${describeDowntime(stop)}, with its data untouched.`, describeBackups(context), waysToEnd.down];
  const summary = [sentences.filter(Boolean).join(' '), ...warningsIn(ended)].join('\n');
  return succeeded(context, summary);
}

async function concludeUp(plan: DowntimePlan, context: CallContext, ended: Ended): Promise<StateEnd> {
  const { store, application, executionId, operation } = context;
  const { job, observed } = ended;
  if (findStop(store, application.id)) return unfinished(ended, 'It is still stopped.');

  const serving = await visit(plan, context, observed);
  const isHealthy = job.status === 'succeeded' && 'answers' in serving && serving.answers;
  const isWell = isHealthy && !observed.services.some(isDown);
  const headline = isWell ? 'Started' : 'Started, but not healthy';
  const maintenance = findDowntime(store, application.id, 'maintenance');
  const said = [
    `${headline}. ${describeServing(plan, 'live', serving)}`,
    ...(maintenance ? [`${describeDowntime(maintenance)}. ${waysToEnd.maintenance}`] : []),
    ...warningsIn(ended),
  ].join('\n');
  const causes = [findEvent(store, application.id, 'execution', executionId)];
  recordDeployment(store, application.id, {
    result: isWell ? 'live' : 'failed',
    serving,
    headline,
    nextStep: 'Read its logs, then send /restart, /rollback or /down.',
    hasUnkeptData: false,
    body: said,
    operationSeq: operation.seq,
    causes,
  });
  recordServices(store, application.id, observed, causes);
  return isWell ? succeeded(context, said) : unfinished(ended, said);
}
