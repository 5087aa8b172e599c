/** Works out a change to an application's site, and what its approval must say. */
import type { CallPreview, Risk, SshAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import {
  type Domain,
  describeTarget,
  domainLabel,
  domainUrl,
  isSameDomain,
  mainDomain,
  mostDomains,
  namesOf,
  type Site,
} from '../../contract/sites.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { CommandContext, Services } from '../../operator/command.ts';
import type { JobPlan } from '../../operator/job-command.ts';
import { unsealCall } from '../../operator/sealed-call.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { publishingScript } from '../../runtime/compose/proxy/edge.ts';
import { type Exposure, readExposure, type ServedSite } from '../../runtime/compose/proxy/exposure.ts';
import { listApplications } from '../../store/applications.ts';
import { findUnfinishedExecution } from '../../store/executions.ts';
import { linkUrl, runningLinks } from '../releases/links/addresses.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import { judgeDns } from './dns-check.ts';
import { type CheckPlan, serverAddresses } from './public-check.ts';
import { listSites, siteOf } from './queries.ts';
import { planCheck } from './run-check.ts';

export interface ChangePlan extends JobPlan {
  /** Its site is the one that the application is to have. */
  check: CheckPlan;
  address: string | null;
  /** The stacks whose sites it takes down. */
  replaces?: string[];
  password?: string;
}

/** What `change` leaves out stays as it is. */
export async function prepareChange(
  context: CommandContext,
  intent: string,
  change: Partial<Site>,
): Promise<{ plan: ChangePlan; preview: CallPreview }> {
  const { store, application, hosts } = context;
  const { host, settings } = planCheck(store, application);
  const stored = siteOf(store, application);
  const { domains = stored.domains } = change;
  const stack = findStack(store, application.id);
  const recipe = runningDeployment(store, application)?.release.recipe;
  const onlyRemoves = domains.length < stored.domains.length && domains.every((each) => isAmong(stored.domains, each));
  if (!stack || (!recipe && !onlyRemoves))
    throw new Refusal(409, 'No release is running. Deploy the application first.');
  if (domains.length > 0 && !onlyRemoves && recipe?.http === false)
    throw new Refusal(
      409,
      'This application answers no HTTP, so it cannot be published. "publicPorts" in its recipe opens a port.',
    );
  if (domains.length > mostDomains)
    throw new Refusal(409, `An application can have at most ${mostDomains} domains and paths.`);
  refuseWhileOldCallsWait(context, host);

  const signal = AbortSignal.any([context.stop, context.quit]);
  const exposure = await readExposure(hosts.open(host), signal);
  // After a change that was cut off, only the server knows whether there is a password.
  const before = { ...stored, user: exposure.users.get(stack.name) ?? stored.user };
  const site = { ...before, ...change };
  const check = planCheck(store, application, site);
  const replaced = sitesInTheWay(context, check, exposure);
  const dns = await describeDns(check, exposure, namesOf(before.domains), signal);
  const replaces = replaced.map((each) => each.stack);
  const command = publishingScript({ stack: stack.name, site, settings, replaces });
  const { mainPort } = runningLinks(store, application);
  const main = mainDomain(site.domains);
  const address = main ? domainUrl(main) : mainPort ? linkUrl(mainPort) : null;
  const risks: Risk[] = [...accessRisks(before, site), ...dns.risks];
  if (before.domains.length === 0 && domains.length > 0) risks.push(...notCarriedOver(context, site));
  for (const { names } of replaced)
    risks.push({
      kind: 'disrupts',
      text: `An application that is no longer here left ${names.join(' and ')} on this server. That site is taken down.`,
    });
  if (exposure.sites.some((each) => each.withoutEdge))
    risks.push({
      kind: 'disrupts',
      text: 'The proxy restarts once, to hand ports 80 and 443 to the edge. This server’s sites are away for a few seconds.',
    });

  const details = [
    ...site.domains.map((domain) => ({ label: domainLabel(domain), value: `It ${describeTarget(domain)}` })),
    ...dns.details,
  ];
  return {
    plan: {
      host,
      command,
      secrets: [],
      timeoutSeconds: 300,
      graceSeconds: 120,
      asRoot: false,
      check,
      address,
      replaces,
    },
    preview: { intent, target: hostLabel(host), steps: stepsOf(site), command, details, secrets: [], risks },
  };
}

function stepsOf({ domains }: Site): string[] {
  return [
    domains.length > 0
      ? 'Have Caddy check the new configuration, then load it. Caddy gets and renews the certificates'
      : 'Take its site out of the proxy. Its private link and its DNS records stay',
    'If the proxy does not take the change, put the old configuration back',
    'Check it from outside',
  ];
}

/** The script of a call in format 1 would take every site out of the proxy's configuration. */
export function refuseWhileOldCallsWait(services: Services, host: SshAddress): void {
  for (const { id, name, mainChatId, host: own } of listApplications(services.store)) {
    const call =
      own &&
      serverOf(own) === serverOf(host) &&
      findUnfinishedExecution(services.store, { applicationId: id, chatId: mainChatId });
    if (call && unsealCall(services, call)?.format === 1)
      throw new Refusal(409, `${name} has a call that an earlier Hallvi prepared. Approve or decline it first.`);
  }
}

/** The server is asked, since it may serve sites that this Hallvi has no record of. */
function sitesInTheWay(
  { store }: CommandContext,
  { host, stack, domains }: CheckPlan,
  { sites }: Exposure,
): ServedSite[] {
  const inTheWay = sites.filter((each) => each.stack !== stack && each.names.some((name) => domains.includes(name)));
  for (const application of listApplications(store)) {
    if (!application.host || serverOf(application.host) !== serverOf(host)) continue;
    const held = inTheWay.find((each) => each.stack === findStack(store, application.id)?.name);
    const name = held?.names.find((each) => domains.includes(each));
    if (name) throw new Refusal(409, `${name} is the domain of ${application.name}. Remove it there first.`);
  }
  return inTheWay;
}

async function describeDns(
  check: CheckPlan,
  exposure: Exposure,
  known: string[],
  signal: AbortSignal,
): Promise<Pick<CallPreview, 'details' | 'risks'>> {
  const described: Pick<CallPreview, 'details' | 'risks'> = { details: [], risks: [] };
  const server = await serverAddresses(check, exposure, signal);
  for (const name of check.domains.filter((each) => !known.includes(each))) {
    const lookup = await lookUp(name, check.settings.resolvers, signal);
    // Each failed try counts against the certificate authority's limit for the name.
    if (lookup.records.length === 0)
      throw new Refusal(409, `${name} has no DNS record yet. Point it at the server first.`);
    const { status, found, fix } = judgeDns(lookup, server, check.settings);
    described.details.push({ label: `DNS of ${name}`, value: found });
    if (status === 'failed')
      described.risks.push({
        kind: 'disrupts',
        text: `The DNS of ${name} points elsewhere: ${found}. Visitors go there, and no certificate can be had here. ${fix}`,
      });
  }
  return described;
}

const isAmong = (domains: Domain[], domain: Domain) =>
  domains.some((each) => JSON.stringify(each) === JSON.stringify(domain));

/** A password and a snippet are kept on one server, and may be what kept the site private. */
function notCarriedOver({ store, application }: CommandContext, site: Site): Risk[] {
  const earlier = listSites(store).filter(({ applicationId }) => applicationId === application.id);
  const lost = [
    !site.user && earlier.some(({ user }) => user) && 'a password',
    !site.snippet && earlier.some(({ snippet }) => snippet) && 'a Caddy snippet',
  ].filter(Boolean);
  return lost.length > 0
    ? [{ kind: 'opens-port', text: `On an earlier server it had ${lost.join(' and ')}. Here it has none.` }]
    : [];
}

function accessRisks(before: Site, after: Site): Risk[] {
  const risks: Risk[] = [];
  const serving = after.domains.filter(({ redirect }) => !redirect);
  const isNew = serving.some((domain) => !isAmong(before.domains, domain));
  if (serving.length > 0 && (isNew || (before.user && !after.user)))
    risks.push({
      kind: 'opens-port',
      text: after.user
        ? 'Anyone on the internet who has the password can reach the application, on ports 80 and 443.'
        : 'Anyone on the internet can reach the application, on ports 80 and 443. If it has no login of its own, they can use it.',
    });
  const dropped = before.domains.filter((old) => !after.domains.some((domain) => isSameDomain(old, domain)));
  if (dropped.length > 0)
    risks.push({ kind: 'disrupts', text: `Visitors lose ${dropped.map(domainLabel).join(' and ')}.` });
  for (const domain of after.domains)
    if (dropped.some((old) => domain.redirect && isSameDomain(old, domain.redirect)))
      risks.push({ kind: 'disrupts', text: `${domainLabel(domain)} still ${describeTarget(domain)}.` });
  return risks;
}
