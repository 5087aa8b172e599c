import { z } from 'zod';
import type { CallPreview, Risk } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { namesOf } from '../../contract/sites.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  type PreparedCall,
} from '../../operator/command.ts';
import { asksUnlessBypass } from '../../operator/gate.ts';
import { markConnection } from '../../providers/connections.ts';
import { setPublicPorts } from '../../providers/hetzner/firewall.ts';
import { repositoryOf } from '../../runtime/compose/backups/scripts.ts';
import { isData, readDataPlaces, teardownScript } from '../../runtime/compose/downtime.ts';
import { stackPath } from '../../runtime/compose/names.ts';
import { publishingScript } from '../../runtime/compose/proxy/edge.ts';
import { changeApplication } from '../../store/applications.ts';
import { beginDowntime, endDowntime, findDowntime } from '../../store/downtimes.ts';
import { domainSettings } from '../../store/settings.ts';
import { readBackups, saveBackups } from '../backups/queries.ts';
import { apiFor } from '../connections/provider-call.ts';
import { refuseWhileOldCallsWait } from '../domains/prepare-change.ts';
import { savePublicCheck, saveSite, siteOf } from '../domains/queries.ts';
import { findStack } from '../releases/queries.ts';
import { hostOf, lastLiveRelease, serverOf } from '../releases/running.ts';
import { saveObservedResident, setWatchWanted } from '../resident/queries.ts';
import { forgetObserved } from '../servers/move.ts';
import { type DowntimePlan, downtimeJob, type Ended, preparedJob, unfinished, warningsIn } from './job.ts';

interface TeardownPlan extends DowntimePlan {
  deletesData: boolean;
  /** The rented server whose firewall lets its public ports in. */
  firewall?: string;
}

const result = z.object({ kept: z.array(z.string()), deleted: z.array(z.string()) });

const deleteFlag = '--delete-data';

export const teardown = gatedCommand({
  name: 'teardown',
  description: 'Remove the application from its server, with its domains and backup plan. Its data stays.',
  rules: asksUnlessBypass('The application would be removed from its server, with its domains and backup plan.'),
  disrupts: true,
  printsProgress: true,
  slash: {
    words: '/teardown',
    help: 'Remove it from its server, and keep its data',
    parse: (text) => (text === deleteFlag ? { deleteData: true } : text ? undefined : {}),
    usage: `Write /teardown alone to keep the data, or /teardown ${deleteFlag} to delete that too.`,
    argument: ({ deleteData }) => (deleteData ? deleteFlag : undefined),
  },
  verb: {
    name: 'teardown',
    description: 'Remove the application from its server. Its data stays for the next deploy.',
    inputs: { deleteData: 'Also delete its volumes and files' },
  },
  input: z.object({ deleteData: z.boolean().optional().describe('Only if the owner said to.') }),
  result,
  prepare: ({ deleteData = false }, context) => prepare(context, deleteData),
  ...downtimeJob(conclude),
});

async function prepare(context: CommandContext, deletesData: boolean): Promise<PreparedCall<TeardownPlan>> {
  const { store, hosts, application, stop, quit } = context;
  const host = hostOf(application);
  const known = findStack(store, application.id);
  if (!known) throw new Refusal(409, 'Hallvi has put nothing of this application on a server.');
  const { name: stack, linkPort } = known;
  const site = siteOf(store, application);
  const names = namesOf(site.domains);
  if (names.length > 0 && host.kind === 'ssh') refuseWhileOldCallsWait(context, host);
  const backups = backupRepository(context, stack);
  if (deletesData && backups?.includes(`/${stackPath(stack)}/`))
    throw new Refusal(409, `Its backups are in its own folder, at ${backups}. Move them out first.`);

  const { own, foreign } = await readDataPlaces(hosts.open(host), stack, AbortSignal.any([stop, quit]));
  const deletes = deletesData ? own : [];
  const kept = deletesData ? foreign : [...own, ...foreign];
  const unpublish = publishingScript({ stack, site: { ...site, domains: [] }, settings: domainSettings(store) });
  const hasPorts = lastLiveRelease(store, application)?.recipe.publicPorts?.length;
  const firewall = (hasPorts && host.kind === 'ssh' && host.serverId) || undefined;
  const details: CallPreview['details'] = [
    ...(kept.length > 0 ? [{ label: 'Keeps', value: kept.map(describePlace).join('; ') }] : []),
    ...(backups ? [{ label: 'Backups', value: `They stay in ${backups}` }] : []),
    ...(firewall ? [{ label: 'Firewall', value: 'Hetzner’s firewall then lets in no port for this application' }] : []),
  ];
  const risks: Risk[] = [
    { kind: 'disrupts', text: `Nobody can use the application${names.length > 0 ? ` at ${names.join(' or ')}` : ''}.` },
    ...deletes.map((place): Risk => ({ kind: 'destroys-data', text: `Deletes ${describePlace(place)}.` })),
  ];
  const script = teardownScript(stack, deletes, names.length > 0 ? unpublish : undefined);
  const { plan, preview } = preparedJob(host, { stack, linkPort }, script, {
    intent: `Remove it from its server, and ${deletesData ? 'delete' : 'keep'} its data`,
    steps: [
      'Stop the services, with the databases last',
      'Remove its routes from the proxy, and its backup plan. DNS records stay',
      deletesData
        ? 'Remove its containers with any data in them, its networks, and the images that were built for it'
        : 'Remove its containers, networks and built images. A container that holds data of its own stays, stopped',
      ...(deletesData ? ['Delete the volumes and the folder that are named above'] : []),
    ],
    details,
    risks,
  });
  return { plan: { ...plan, deletesData, firewall }, preview };
}

function backupRepository({ store, application }: CommandContext, stack: string): string | undefined {
  const { plan, stopped } = readBackups(store, application.id);
  const settings = (plan ?? stopped)?.settings;
  return settings && repositoryOf(settings, stack);
}

function describePlace(place: string): string {
  if (/\/\.hallvi\/apps\/[^/]+$/.test(place)) return `the folder ${place}, with its shared files and secrets`;
  return place.startsWith('the ') ? place : `the ${place.startsWith('/') ? 'folder' : 'volume'} ${place}`;
}

async function conclude(
  plan: TeardownPlan,
  context: CallContext,
  ended: Ended,
): Promise<CallEnd<z.output<typeof result>>> {
  const { store, application } = context;
  const { job, output } = ended;
  // The script ignores Stop, so it may have finished although the job counts as stopped.
  if (job.status !== 'succeeded' && !/^Torn down\.$/m.test(output))
    return unfinished(ended, 'The teardown did not finish. Send it again.');

  const kept = (output.match(/(?<=^Kept: ).+/gm) ?? []).filter(isData);
  const deleted: string[] = output.match(/(?<=^Deleted: ).+/gm) ?? [];
  const names = namesOf(siteOf(store, application).domains);
  const backups = backupRepository(context, plan.stack);
  const data = [
    ...(deleted.length > 0 ? [`Deleted ${deleted.map(describePlace).join('; ')}.`] : []),
    ...(kept.length > 0 ? [`Kept ${kept.map(describePlace).join('; ')}.`] : []),
    ...(backups ? [`The backups stay in ${backups}.`] : []),
  ].join(' ');
  store.write(() => {
    forgetDeployed(plan, context);
    const since = findDowntime(store, application.id, 'teardown')?.since;
    beginDowntime(store, application.id, { kind: 'teardown', since, note: data });
  });
  const back = [
    plan.deletesData || kept.length === 0 ? '/deploy starts it afresh' : '/deploy brings it back with that data',
    ...(backups ? [plan.deletesData ? '/restore latest brings a backup back' : '/backup plan resumes backups'] : []),
    ...(names.length > 0 ? [`/domain add publishes it again at ${names.join(' and ')}`] : []),
  ].join(', and ');
  const firewall = await closeFirewall(plan, context);
  const summary = ['Torn down.', data, `${back}.`, firewall, ...warningsIn(ended)].filter(Boolean).join('\n');
  return { status: 'succeeded', summary, result: { kept, deleted } };
}

function forgetDeployed({ host, stack, deletesData }: TeardownPlan, { store, application }: CallContext): void {
  const [{ id }, server] = [application, serverOf(host)];
  endDowntime(store, id, 'down');
  // Its password and its snippet are kept for when it is published again.
  saveSite(store, { ...siteOf(store, application), domains: [], server, stack, applicationId: id });
  savePublicCheck(store, id, server, null);
  changeApplication(store, id, { address: null });
  forgetObserved(store, id, () => true);
  saveObservedResident(store, id, null);
  setWatchWanted(store, id, false);
  const { plan, stopped } = readBackups(store, id);
  const off = plan ?? stopped;
  if (off)
    saveBackups(store, id, {
      plan: null,
      sent: null,
      stopped: { ...off, ...(deletesData && { awaitsRestore: true }) },
    });
}

async function closeFirewall({ firewall, stack }: TeardownPlan, context: CallContext): Promise<string | undefined> {
  try {
    if (firewall) await setPublicPorts(apiFor(context, markConnection(context.store, 'hetzner')), firewall, stack, []);
    return undefined;
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return `Hetzner’s firewall may still let its ports in. ${error.message} /teardown tries again.`;
  }
}
