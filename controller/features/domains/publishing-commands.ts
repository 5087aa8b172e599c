import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import { describeRecords, domainInput } from '../../contract/domains.ts';
import type { CallPreview } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import type { Runner } from '../../operator/command.ts';
import { type CallContext, type CallEnd, type CommandContext, gatedCommand } from '../../operator/command.ts';
import { ask } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { asJob, type JobPlan } from '../../operator/job-command.ts';
import { lookUp } from '../../providers/dns/lookup.ts';
import { publishingScript } from '../../runtime/compose/proxy.ts';
import { changeApplication, getApplication } from '../../store/applications.ts';
import { linkUrl } from '../releases/links.ts';
import { findStack } from '../releases/queries.ts';
import { runningDeployment, serverOf } from '../releases/running.ts';
import { noCertificateYet } from './domain-check.ts';
import { type CheckPlan, describeStep, firstProblem, runPublicCheck } from './public-check.ts';
import { keepCheck, planCheck } from './publication.ts';
import { publicationsOn, savePublication } from './queries.ts';

interface Plan extends JobPlan {
  /** Its domains are those that the application is to have. */
  check: CheckPlan;
  address: string;
}

const certificateSeconds = 60;

/** Changing an application's domains is one job, and then a check from outside. */
const changingDomains: Runner<Plan> = {
  run: (plan, context) => change(asJob.run, plan, context),
  resume: (plan, context) => change(asJob.resume, plan, context),
  cleanUp: asJob.cleanUp,
};

export const publish = gatedCommand({
  name: 'publish',
  description:
    'Serve the deployed application to everyone at its domains, over HTTPS, then run the public check. Their DNS must point at the server first. The list replaces the domains that it had, and the first becomes its address.',
  rules: asksUnlessBypass('It opens the application to the internet.'),
  slash: {
    words: '/publish',
    help: 'Serve it to everyone at the domains that you name',
    parse: (rest) => (rest ? { domains: rest.match(/[^\s,]+/g) } : undefined),
    usage: 'Write its domains after /publish, as in: /publish app.example.com',
    argument: ({ domains }) => domains.join(' '),
  },
  input: z.object({ domains: z.array(domainInput).min(1).max(10) }),

  async prepare(input, context) {
    const { store, application, stop, quit } = context;
    const domains = [...new Set(input.domains)];
    const { plan, preview } = prepareChange(
      context,
      domains,
      `Publish it at ${domains.map((domain) => `https://${domain}`).join(' and ')}`,
    );
    for (const domain of domains) {
      const holder = publicationsOn(store, serverOf(plan.host)).find(
        (each) => each.applicationId !== application.id && each.domains.includes(domain),
      );
      if (holder)
        throw new Refusal(
          409,
          `${domain} is the domain of ${getApplication(store, holder.applicationId).name}. Make that private first.`,
        );
      const { records } = await lookUp(domain, plan.check.settings.resolvers, AbortSignal.any([stop, quit]));
      // Each failed try counts against the certificate authority's limit for the name.
      if (records.length === 0)
        throw new Refusal(409, `${domain} has no DNS record yet. Point it at the server first.`);
      preview.details.push({ label: `DNS of ${domain}`, value: describeRecords(records) });
    }
    const text =
      'Anyone on the internet can reach the application, on ports 80 and 443. If it has no login of its own, they can use it.';
    preview.risks.unshift({ kind: 'opens-port', text });
    return { plan, preview };
  },
  ...changingDomains,
});

export const makePrivate = gatedCommand({
  name: 'make_private',
  description: 'Stop serving the application at its domains. Its private link and its DNS records stay.',
  rules: asksWithCause,
  slash: {
    words: '/unpublish',
    help: 'Make it private again',
  },
  input: z.object({ ask }),
  prepare: ({ ask }, context) => ({ ...prepareChange(context, [], 'Make it private'), ask: ask?.trim() }),
  ...changingDomains,
});

export const publicCheck = gatedCommand({
  name: 'public_check',
  description:
    "Visit the application from the owner's computer: DNS, the certificate that is served, HTTPS, the HTTP redirect, and which of the server's ports are open. It names the step that is wrong.",
  rules: asksWithCause,
  onlyReads: true,
  slash: {
    words: '/check-public',
    help: 'Check its domains and ports from outside',
  },
  input: z.object({ ask }),

  prepare({ ask }, { store, application }) {
    const plan = planCheck(store, application);
    const lines = [
      ...plan.domains.map((domain) => `Look up ${domain}, read its certificate, and fetch it over HTTPS and HTTP`),
      'List the ports that the server listens on, and try each from this computer',
    ];
    const preview = { intent: 'Check it from outside', target: hostLabel(plan.host), command: lines.join('\n') };
    return { plan, ask: ask?.trim(), preview: { ...preview, details: [], secrets: [], risks: [] } };
  },
  run: (plan, context) => check(plan, context, 0),
});

function prepareChange(
  { store, application }: CommandContext,
  domains: string[],
  intent: string,
): { plan: Plan; preview: CallPreview } {
  const present = planCheck(store, application);
  const { host, settings } = present;
  const stack = findStack(store, application.id);
  if (!stack || !runningDeployment(store, application))
    throw new Refusal(409, 'No release is running. Deploy the application first.');
  if (domains.length > 0 && runningDeployment(store, application)?.release.recipe.http === false)
    throw new Refusal(
      409,
      'This application answers no HTTP, so it cannot be published. "publicPorts" in its recipe opens a port.',
    );

  const command = publishingScript(stack.name, domains, settings);
  const address = domains[0] ? `https://${domains[0]}` : linkUrl(stack.linkPort);
  const preview: CallPreview = {
    intent,
    target: hostLabel(host),
    command,
    details: [{ label: 'Afterwards', value: 'The public check runs' }],
    secrets: [],
    risks: [],
  };
  const dropped = present.domains.filter((domain) => !domains.includes(domain));
  if (dropped.length > 0) preview.risks.push({ kind: 'disrupts', text: `Visitors lose ${dropped.join(' and ')}.` });
  const alone = publicationsOn(store, serverOf(host)).every(
    (each) => each.applicationId === application.id || each.domains.length === 0,
  );
  if (alone && (domains.length === 0) !== (present.domains.length === 0))
    preview.risks.push({
      kind: 'disrupts',
      text: 'The proxy restarts to change its ports, so private links to this server pause for a few seconds.',
    });
  return {
    plan: {
      host,
      command,
      secrets: [],
      timeoutSeconds: 300,
      graceSeconds: 120,
      asRoot: false,
      check: { ...present, domains },
      address,
    },
    preview,
  };
}

async function change(follow: typeof asJob.run, plan: Plan, context: CallContext): Promise<CallEnd> {
  const { store, application } = context;
  const { domains } = plan.check;
  let output = () => ({ text: '' });
  const job = await follow(plan, {
    ...context,
    onOutput(read) {
      output = read;
      context.onOutput(read);
    },
  });
  // The script undoes its own failure. Any other end leaves the proxy in doubt, unless nothing was sent.
  if (job.exitCode) return { ...job, summary: `Its domains are as they were. ${output().text.trim()}` };
  if (!job.needsCleanUp) return job;
  if (job.status !== 'succeeded') {
    // What may be public must not be shown as private.
    const known = planCheck(store, { ...application, host: plan.host }).domains;
    savePublication(store, {
      applicationId: application.id,
      server: serverOf(plan.host),
      domains: [...new Set([...known, ...domains])],
      lastCheck: null,
    });
    return { ...job, summary: `${job.summary} The change may have been made. Send it again to be sure.` };
  }

  store.write(() => {
    savePublication(store, { applicationId: application.id, server: serverOf(plan.host), domains, lastCheck: null });
    changeApplication(store, application.id, { address: plan.address });
  });
  const done = domains.length > 0 ? `Published at ${plan.address}.` : `It is private, at ${plan.address}.`;
  const checked = await check(plan.check, context, certificateSeconds).catch((error): CallEnd => {
    if (context.stop.aborted)
      return { status: 'interrupted', summary: 'The owner pressed Stop before the public check ended.' };
    throw error;
  });
  return { ...checked, needsCleanUp: true, summary: `${done} ${checked.summary}` };
}

/** While Caddy is still obtaining a certificate, it checks again for up to `patienceSeconds`. */
async function check(plan: CheckPlan, context: CallContext, patienceSeconds: number): Promise<CallEnd> {
  const { store, vault, hosts, operation, stop, quit } = context;
  const signal = AbortSignal.any([stop, quit]);
  const deadline = performance.now() + patienceSeconds * 1_000;
  let result = await runPublicCheck(hosts, plan, signal);
  while (firstProblem(result)?.found === noCertificateYet && performance.now() < deadline) {
    await sleep(1_000, undefined, { signal });
    result = await runPublicCheck(hosts, plan, signal);
  }
  keepCheck(
    store,
    { ...operation, executionId: context.executionId },
    plan,
    vault.redactJson(result, ['status', 'checkedAt']),
  );

  const problem = firstProblem(result);
  // A domain whose DNS could not be read was not visited at all.
  const visited = plan.domains.every((domain) => result.steps.some(({ name }) => name === `HTTPS of ${domain}`));
  return {
    status: problem?.status === 'failed' || !visited ? 'failed' : 'succeeded',
    summary: problem ? `Public check: ${describeStep(problem)}` : 'Every step of the public check passed.',
    output: result.steps.map(describeStep).join('\n'),
  };
}
