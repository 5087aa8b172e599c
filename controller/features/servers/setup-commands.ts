import { z } from 'zod';
import { hostInput, parseInput, sshDestinationInput } from '../../contract/inputs.ts';
import type { CallPreview, HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import type { HostReport } from '../../contract/server.ts';
import { duration } from '../../contract/time.ts';
import { checkHost } from '../../hosts/facts.ts';
import { hostLabel } from '../../hosts/hosts.ts';
import { showCard, withdrawCards } from '../../operator/cards.ts';
import {
  type CallContext,
  type CallEnd,
  type CommandContext,
  gatedCommand,
  openCommand,
} from '../../operator/command.ts';
import { ask, intent, reason } from '../../operator/fields.ts';
import { asksUnlessBypass, asksWithCause } from '../../operator/gate.ts';
import { asJob, type JobPlan } from '../../operator/job-command.ts';
import { installDockerScript } from '../../runtime/compose/install.ts';
import { moveApplication } from './move.ts';

const destination = z.object({
  address: z.string().describe("A host name, an IP address or a name from the owner's SSH config."),
  port: z.int().optional(),
  user: z.string().optional(),
});

export const readHostKey = gatedCommand({
  name: 'read_host_key',
  description: 'Fetch the fingerprint of a server’s host key, for connect_server. It does not sign in.',
  offered: 'without-server',
  rules: asksWithCause,
  onlyReads: true,
  input: destination.extend({ intent, ask }),

  // Even this waits in Always ask, so nothing is contacted while preparing.
  prepare({ intent, ask, ...typed }) {
    const plan = parseInput(sshDestinationInput, typed);
    const target = plan.port ? `${plan.address}, port ${plan.port}` : plan.address;
    const command = `Read the host key of ${target}, without signing in`;
    return { plan, ask, preview: { intent, target, command, details: [], secrets: [], risks: [] } };
  },

  async run(plan, { hosts }) {
    const { target, type, fingerprint } = await hosts.showKey(plan);
    return { status: 'succeeded', summary: `${target} shows the ${type} key ${fingerprint}.` };
  },
});

export const connectServer = gatedCommand({
  name: 'connect_server',
  description:
    "Make a server the application's own: sign in with the owner's SSH keys, then check sudo, Docker, Compose, Buildx, disk and memory. Use it when you were told the address; otherwise use ask_where_to_run.",
  offered: 'without-server',
  // The owner's keys open their other servers too, so which one Pi works on is never Pi's choice alone.
  rules: asksUnlessBypass('Only you can tell whether this is the right server and its real key.'),
  input: destination.extend({
    intent,
    identityFile: z.string().optional().describe('A key file that the owner named.'),
    hostKeyFingerprint: z.string().describe('From the owner, or from read_host_key.'),
  }),

  async prepare({ intent, ...typed }, { hosts, application }) {
    const input = parseInput(hostInput, { ...typed, kind: 'ssh' });
    const host = await hosts.adopt(input);
    const target = hostLabel(host);
    const preview: CallPreview = {
      intent,
      target,
      command: `Trust the host key ${host.kind === 'ssh' && host.hostKeyFingerprint}\nSign in to ${target} and check it\nSend this application’s later commands, code and secrets there`,
      details: [{ label: 'Signs in with', value: typed.identityFile || 'Your SSH agent and usual keys' }],
      secrets: [],
      risks: application.host
        ? [{ kind: 'disrupts', text: `Takes the place of ${hostLabel(application.host)}. Nothing is moved from it.` }]
        : [],
    };
    return { plan: host, preview };
  },

  async run(host, context) {
    const { store, application } = context;
    const report = await check(host, context);
    store.write(() => {
      moveApplication(store, application.id, host);
      withdrawCards(store, application.id, { kind: 'host' });
    });
    return { status: 'succeeded', summary: `Connected ${hostLabel(host)}.`, output: checkLines(report) };
  },
});

export const installDocker = gatedCommand({
  name: 'install_docker',
  description:
    "Install Docker and Compose on the application's Ubuntu or Debian server, start it, and let the user use it. Prefer this to commands of your own.",
  rules: asksUnlessBypass('It installs software on the server.'),
  slash: {
    words: '/install-docker',
    help: 'Install Docker on the server',
  },
  printsProgress: true,
  input: z.object({}),

  async prepare(_input, context) {
    const { host } = context.application;
    if (!host) throw new Refusal(409, 'This application has no server yet. The owner chooses where it runs in Hallvi.');
    const report = await check(host, context);
    if (!report.canInstallDocker) throw new Refusal(409, whyNotInstall(report));

    const command = installDockerScript(report.user);
    const plan: JobPlan = { host, command, secrets: [], timeoutSeconds: 1_200, asRoot: true };
    const preview: CallPreview = {
      intent: `Set up Docker and Compose on ${report.system}`,
      target: hostLabel(host),
      steps: ['Install Docker and Compose, and start Docker', `Let ${report.user} use it`],
      command,
      details: [{ label: 'Time limit', value: duration(plan.timeoutSeconds * 1_000) }],
      secrets: [],
      risks: [{ kind: 'root', text: 'Runs as root. Whoever may use Docker can also become root.' }],
    };
    return { plan, preview };
  },

  run: async (plan, context) => confirmDocker(await asJob.run(plan, context), plan, context),
  resume: async (plan, context) => confirmDocker(await asJob.resume(plan, context), plan, context),
  cleanUp: asJob.cleanUp,
});

function whyNotInstall({ docker, root, system, checks }: HostReport): string {
  const fixFor = (name: string) => checks.find((check) => check.name === name)?.fix ?? '';
  if (docker === 'ready') return `Docker already works on this server. ${fixFor('Compose') || fixFor('Buildx')}`.trim();
  if (docker === 'snap') return `Docker is installed as a snap, which cannot read ~/.hallvi. ${fixFor('Docker')}`;
  if (root === 'none' || root === 'sudo-needs-password') return `Installing Docker needs root. ${fixFor('Sudo')}`;
  return `Hallvi installs Docker on Ubuntu and Debian only, and this is ${system}. ${fixFor('Docker')}`;
}

/** The script proved that root can use Docker. Releases run as the user. */
async function confirmDocker(result: CallEnd, { host }: JobPlan, context: CallContext): Promise<CallEnd> {
  if (result.status !== 'succeeded') return result;
  const report = await check(host, context);
  return report.docker === 'ready'
    ? {
        ...result,
        summary: `${report.user} can use Docker ${report.dockerVersion} and Compose ${report.composeVersion}.`,
      }
    : { ...result, status: 'failed', summary: `Docker is installed, but ${report.user} still cannot use it.` };
}

function check(host: HostAddress, { hosts, stop, quit }: CommandContext): Promise<HostReport> {
  return checkHost(hosts, host, AbortSignal.any([stop, quit]));
}

function checkLines({ checks }: HostReport): string {
  return checks.map(({ name, status, found, fix = '' }) => `${name} (${status}): ${found}. ${fix}`.trim()).join('\n');
}

export const askWhereToRun = openCommand({
  name: 'ask_where_to_run',
  description:
    'Show the owner a card on which they choose the server for this application: one that they have, or one to rent from Hetzner.',
  offered: 'without-server',
  input: z.object({ reason }),
  intent: () => 'Ask where the application runs',
  run: ({ reason }, context) => showCard(context, { kind: 'host' }, reason),
});
