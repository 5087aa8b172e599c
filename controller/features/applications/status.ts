/** An application’s status, for a script and for a person. Each observation comes with its time. */
import { z } from 'zod';
import { latestBackup } from '../../contract/backups.ts';
import { downtimeLabels } from '../../contract/downtime.ts';
import { guardReport } from '../../contract/guard.ts';
import { endpointName, isDown, type ServiceItem } from '../../contract/releases.ts';
import { clipped } from '../../contract/text.ts';
import { ago } from '../../contract/time.ts';
import { type Condition, conditionText } from '../../contract/wire.ts';
import { describeCard } from '../../operator/cards.ts';
import type { Run } from '../../operator/command.ts';
import { knownDataMounts, likelyDataMounts } from '../../runtime/compose/backups/data-mounts.ts';
import type { Application } from '../../store/applications.ts';
import { openCards } from '../../store/cards.ts';
import { listDowntimes } from '../../store/downtimes.ts';
import { readBackups } from '../backups/queries.ts';
import { conditionOf } from '../checks/condition.ts';
import { describeReplicas } from '../cluster/describe.ts';
import { waitingCalls } from '../conversations/attention.ts';
import { findStop } from '../downtime/stopped.ts';
import { currentGuardReport, evidenceText } from '../guard/report.ts';
import { waitingHandoffs } from '../handoffs/views.ts';
import { deploymentInDoubt } from '../releases/doubt.ts';
import { runningEndpoints } from '../releases/links/addresses.ts';
import { lastObserved, runningDeployment } from '../releases/running.ts';

type Needs = Pick<Run, 'store' | 'operator'>;

const waitingKinds = ['approval', 'input', 'interrupted', 'handoff'] as const;

export const statusResult = z.object({
  condition: z.object({
    tone: z.enum(['muted', 'live', 'warn', 'bad']),
    text: z.string(),
    nextStep: z.string().optional(),
    observedAt: z.string().optional(),
  }),
  downtime: z.object({ kind: z.enum(['teardown', 'down', 'maintenance']), since: z.string() }).nullable(),
  release: z.int().nullable(),
  /** Only while this release may be running instead, since its server was lost during its deployment. */
  releaseInDoubt: z.int().optional(),
  commit: z.string().nullable(),
  imageId: z.string().nullable(),
  address: z.string().nullable(),
  endpoints: z.array(z.object({ service: z.string(), port: z.int().nullable(), url: z.string() })),
  services: z.record(z.string(), z.string()),
  /** Only if a service is spread over a cluster. */
  replicas: z.array(z.object({ service: z.string(), server: z.string().nullable(), state: z.string() })).optional(),
  data: z.array(z.string()),
  /** When the server showed the release, its services and its data. */
  observedAt: z.string().nullable(),
  /** Why the server could not be inspected just now. */
  problem: z.string().nullable(),
  lastBackup: z.object({ id: z.string(), at: z.string(), observedAt: z.string() }).nullable(),
  /** Only if the server guards the running release, or has rolled one back. */
  guard: guardReport.optional(),
  waiting: z.array(z.object({ kind: z.enum(waitingKinds), reason: z.string() })),
});
export type Status = z.output<typeof statusResult>;

/** The fields of a status that hold no text of anyone else's. */
export const ownStatusFields = [
  'tone',
  'status',
  'kind',
  'commit',
  'imageId',
  'address',
  'url',
  'services',
  'id',
  'at',
  'since',
  'observedAt',
];

export function statusOf(needs: Needs, application: Application, problem: string | null): Status {
  const { store } = needs;
  const release = runningDeployment(store, application)?.release;
  const inDoubt = problem ? deploymentInDoubt(store, application.id)?.release.number : undefined;
  const observed = lastObserved(store, application);
  const services = observed?.services ?? [];
  const [downtime] = listDowntimes(store, application.id);
  const { seen: backups } = readBackups(store, application.id);
  const backup = backups && latestBackup(backups.copies);
  const mounts = knownDataMounts(likelyDataMounts(services), backups?.holdings ?? []);
  const replicas = services.flatMap(({ name, instances = [] }) =>
    instances.map(({ server, state }) => ({ service: name, server, state })),
  );
  return {
    condition: currentCondition(needs, application, problem),
    downtime: downtime ? { kind: downtime.kind, since: downtime.since } : null,
    release: release?.number ?? null,
    ...(inDoubt && inDoubt !== release?.number && { releaseInDoubt: inDoubt }),
    commit: release?.commit ?? null,
    imageId: observed?.imageId ?? null,
    address: application.address,
    endpoints: runningEndpoints(store, application).map(({ service, port, url }) => ({ service, port, url })),
    services: Object.fromEntries(services.map((service) => [service.name, stateOf(service)])),
    ...(replicas.length > 0 && { replicas }),
    data: mounts.filter(({ how }) => how !== 'system').map(({ mount }) => mount),
    observedAt: observed?.observedAt ?? null,
    problem,
    lastBackup: backups && backup ? { id: backup.id, at: backup.at, observedAt: backups.observedAt } : null,
    guard: currentGuardReport(store, application),
    waiting: waitingForOwner(needs, application),
  };
}

/** The checks may be minutes old, so what the server has shown since counts against them. */
function currentCondition({ store }: Needs, application: Application, problem: string | null): Condition {
  const checked = conditionOf(store, application);
  const { services = [], observedAt } = lastObserved(store, application) ?? {};
  const states = (found: ServiceItem[]) => found.map((service) => `${service.name} is ${stateOf(service)}`).join(', ');
  const stop = findStop(store, application.id);
  const started = services.filter(({ state }) => state === 'running');
  if (stop && checked.tone === 'muted' && started.length > 0)
    return { ...checked, tone: 'warn', text: `${checked.text}, but ${states(started)}`, observedAt };
  if (checked.tone !== 'live') return checked;

  const nextStep = 'Send /check.';
  if (problem) return { tone: 'warn', text: 'The server could not be inspected', nextStep };
  const down = services.filter((each) => isDown(each) || (each.role === 'web' && each.state !== 'running'));
  if (down.length === 0) return checked;
  // As in the checks, a failure is bad only once it is confirmed.
  return { tone: 'warn', text: states(down), nextStep, observedAt };
}

function stateOf({ role, state, health, exitCode }: ServiceItem): string {
  if (state === 'running') return health ?? state;
  return role === 'job' && exitCode === 0 ? 'finished' : state;
}

function waitingForOwner(needs: Needs, { id, mainChatId }: Application): Status['waiting'] {
  const main = { applicationId: id, chatId: mainChatId };
  const reasons = {
    approval: waitingCalls(needs, main).map(({ intent }) => `Approve or decline “${clipped(intent, 100)}”.`),
    input: openCards(needs.store, id).map(describeCard),
    interrupted:
      needs.operator.status(main) === 'interrupted' ? ['Continue or stop the work that was interrupted.'] : [],
    handoff: waitingHandoffs(needs, id).map(({ title }) => `See to the handoff “${clipped(title, 100)}”.`),
  };
  return waitingKinds.flatMap((kind) => reasons[kind].map((reason) => ({ kind, reason })));
}

export function describeStatus(status: Status, { host }: Application, nowMs = Date.now()): string {
  const { condition, downtime, release, commit, imageId, address, observedAt, problem, lastBackup, guard } = status;
  const age = (at: string) => ago(nowMs - Date.parse(at));
  const list = (label: string, items: string[], separator = ', ') =>
    items.length > 0 && `${label}: ${items.join(separator)}`;
  // A condition that has passed its checks names its own age, once that is long.
  const checked = condition.observedAt && !condition.text.endsWith(' ago') ? ` (${age(condition.observedAt)})` : '';
  const running = release === null ? 'none' : `${release}, commit ${commit?.slice(0, 7)}`;
  const image = imageId ? `, image ${imageId.replace('sha256:', '').slice(0, 12)}` : '';
  const services = Object.entries(status.services).map(([name, state]) => {
    const replicas = describeReplicas(status.replicas?.filter(({ service }) => service === name) ?? []);
    return `${name} ${state}${replicas && ` (${replicas})`}`;
  });
  const links = status.endpoints
    .filter(({ url }) => url !== address)
    .map(({ service, port, url }) => `${port ? endpointName({ service, port }) : service} at ${url}`);
  return [
    `Condition: ${conditionText(condition)}${checked}${condition.nextStep ? `. ${condition.nextStep}` : ''}`,
    downtime && `${downtimeLabels[downtime.kind]} on purpose, ${age(downtime.since)}`,
    host ? problem && `The server was not inspected just now. ${problem}` : 'Server: none yet',
    `Release: ${running}${image}${observedAt ? ` (seen ${age(observedAt)})` : ''}`,
    status.releaseInDoubt &&
      `Release ${status.releaseInDoubt} may be running instead: the server was lost during its deployment.`,
    guard && `Guard: ${guard.summary}${guard.evidence ? `\n${evidenceText(guard.evidence)}` : ''}`,
    list('Services', services),
    address && `Address: ${address}`,
    list('Private links', links),
    list('Data', status.data),
    `Last backup: ${lastBackup ? `${lastBackup.id}, ${age(lastBackup.at)} (seen ${age(lastBackup.observedAt)})` : 'none'}`,
    list(
      'Waits for the owner',
      status.waiting.map(({ reason }) => reason),
      ' ',
    ),
  ]
    .filter(Boolean)
    .join('\n');
}
