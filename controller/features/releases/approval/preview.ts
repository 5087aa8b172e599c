/** What the owner reads before a deployment. */

import { describeDowntime } from '../../../contract/downtime.ts';
import type { CallPreview, HostAddress, Risk } from '../../../contract/owner.ts';
import { endpointName, migrationWarning } from '../../../contract/releases.ts';
import { hostLabel } from '../../../hosts/hosts.ts';
import { commandRisks } from '../../../operator/risks.ts';
import { keptReleases } from '../../../runtime/compose/deployment/scripts.ts';
import { openPorts, type ResolvedRecipe } from '../../../runtime/compose/release.ts';
import { describeScale } from '../../cluster/describe.ts';
import { hasReplicas } from '../../cluster/places.ts';
import { linksOf, linkUrl } from '../links/addresses.ts';
import type { DeploymentPlan } from '../plan.ts';
import { describeRelease } from '../running.ts';
import { notPushedReason } from '../source/review.ts';
import { buildDetails, imageDetails } from './build.ts';
import { residentPreview, residentReasonToAsk } from './resident.ts';

export function previewOf(plan: DeploymentPlan): CallPreview {
  const resident = residentPreview(plan);
  const replicas = describeScale(plan.scale, plan.places);
  return {
    intent: plan.accepted ? `${intentOf(plan)}, accepting a loss of data` : intentOf(plan),
    target: hostLabel(plan.host),
    steps: [...resident.steps, ...stepsOf(plan)],
    command: commandOf(plan),
    details: [
      ...(replicas ? [{ label: 'Replicas', value: replicas }] : []),
      ...detailsOf(plan),
      ...resident.details,
      ...(plan.review?.details ?? []),
    ],
    secrets: plan.secrets,
    risks: [...risksOf(plan), ...resident.risks],
  };
}

/** A recipe is saved without asking, so this is where the owner chooses to open a port. */
export function reasonToAsk(plan: DeploymentPlan): string | undefined {
  const { release, replaces, endsDowntime, review } = plan;
  const { recipe, unpushed } = release;
  if (review && unpushed) return notPushedReason;
  if (endsDowntime) return `${describeDowntime(endsDowntime)}. This starts it again.`;
  const ports = openPorts(recipe).filter((port) => !replaces || !openPorts(replaces.recipe).includes(port));
  const services = recipe.onHostNetwork.filter((name) => !replaces?.recipe.onHostNetwork.includes(name));
  return ports.length + services.length > 0 ? 'It opens a port that is not open now.' : residentReasonToAsk(plan);
}

function intentOf({ kind, release, upgrade, updates }: DeploymentPlan): string {
  if (kind === 'deploy' && release.promotedFrom)
    return `Promote ${release.commit.slice(0, 7)} from ${release.promotedFrom}, as release ${release.number}`;
  if (updates) return `Update ${updates.join(', ')}, as release ${release.number}`;
  if (upgrade)
    return `Upgrade the database ${upgrade.service}, and deploy ${release.commit.slice(0, 7)} as release ${release.number}`;
  if (kind === 'deploy')
    return `Deploy ${release.commit.slice(0, 7)}${release.unpushed ? ', which is not pushed,' : ''} as release ${release.number}`;
  return `${kind === 'rollback' ? 'Roll back to' : 'Restart'} ${describeRelease(release)}`;
}

function stepsOf(plan: DeploymentPlan): string[] {
  const { kind, release, replaces, backsUp, accepted, upgrade, updates, endsDowntime, fill } = plan;
  const { recipe, source } = release;
  const builds = kind === 'deploy';
  const http = recipe.http !== false;
  return [
    builds && `Check the disk space, and send ${source ? 'its files' : 'this commit'} to the server`,
    builds &&
      (release.images
        ? `Build nothing, and take the images that exist${plan.imagesFrom ? ', copying those that this server lacks' : ''}`
        : updates
          ? 'Pull the newer images'
          : source
            ? 'Pull or build the images that the server lacks'
            : 'Build its images'),
    backsUp &&
      `Back up the data, since this release ${fill ? 'replaces' : source || updates ? 'may migrate' : 'migrates'} it`,
    `Stop if ${accepted ? 'any other ' : ''}data would be erased, left behind, or shared with a container outside the application`,
    plan.places && hasReplicas(plan.scale) && 'Send the other servers the layers of its images that they lack',
    upgrade &&
      `Hold visitors, stop the services that may write, and take ${upgrade.service} (${upgrade.oldImage}) off the network`,
    upgrade && 'Dump it, load the dump into a new volume with this commit’s image, and compare the rows of every table',
    upgrade &&
      `Give ${upgrade.service} the new volume, and keep the old one. If a step fails, the old database serves again`,
    fill &&
      `Load the backup into scratch containers with no network${fill.scrub ? ', scrub it there' : ''}, and put it in place of the data`,
    kind === 'restart'
      ? 'Restart the services that run the application’s code, with the secrets as they are now'
      : 'Start the services that changed',
    builds && recipe.migrate && `Migrate: ${recipe.migrate}`,
    `Start the service “${recipe.service}”, and wait until it ${http ? `answers ${recipe.healthPath ?? '/'}` : 'stays up'}`,
    endsDowntime && 'Leave the application running. If a step fails, it stays stopped',
    replaces && fill && 'If a step fails after the data is replaced, no release runs',
    replaces &&
      !endsDowntime &&
      !fill &&
      http &&
      `Switch the traffic to it. If a step fails, ${describeRelease(replaces)} keeps the traffic`,
    replaces && !endsDowntime && !fill && !http && `If a step fails, start ${describeRelease(replaces)} again`,
    !replaces && http && 'Send it traffic through a Caddy container, and open the private link',
    builds && `Keep the last ${keptReleases} releases, and trim Docker’s build cache`,
  ].filter((step) => typeof step === 'string');
}

export function commandOf({ scripts, guard }: Pick<DeploymentPlan, 'scripts' | 'guard'>): string {
  const { images, scratch } = scripts;
  return [
    scripts.receive && `### Receive the commit\n${scripts.receive}`,
    `### Store the secrets, and have Compose read its files\n${scripts.configure}`,
    `### Take a checksum of what containers mount from the repository\n${scripts.checksums}`,
    images && `### Give the images their tags\n${images.tag}`,
    images &&
      `### Any that the server lacks are read on the other with this, and taken in with ${images.load}\n${images.save}`,
    scratch?.exportBackup &&
      `### Read the backup on its own server\n${scratch.exportBackup}\n\n### Store it on this one\n${scratch.receiveBackup}`,
    scratch && `### Store this as the file “program”\n${scratch.program}`,
    `### From those answers Hallvi writes override.yaml and the lists that the job reads beside the secrets. Then, as one job:\n${scripts.job}`,
    guard?.rollback &&
      `### The same files and job are stored for release ${guard.rollback.release.number}, as a rollback. The guard runs that after a clear regression.`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

const backupOffer =
  'None is taken before this release, which may migrate the data. For one, decline, and tick “Back up before a release that migrates” in a plan on the Backups screen.';

export function filesOf({ dockerfile, template, composeFiles: [first, ...overrides] }: ResolvedRecipe): string {
  return dockerfile ?? [template?.path ?? first, ...overrides].join(' + ');
}

function detailsOf({
  kind,
  confinement,
  release,
  replaces,
  linkPort,
  links,
  backsUp,
  variables,
  updates,
  logins,
}: DeploymentPlan): CallPreview['details'] {
  const { commit, branch, subject, source, recipe } = release;
  const port = recipe.port ? `port ${recipe.port}` : 'the port its image exposes';
  const files = kind === 'deploy' && !updates ? (recipe.files ?? []) : [];
  return [
    { label: source ? 'Version' : 'Commit', value: `${commit}${branch ? ` on ${branch}` : ''}: ${subject}` },
    ...(replaces && kind !== 'restart'
      ? [{ label: 'In place of', value: `${describeRelease(replaces)}: ${replaces.subject}` }]
      : []),
    {
      label: 'Recipe',
      value: `${filesOf(recipe)}, with ${recipe.service}${recipe.http === false ? ', which answers no HTTP' : ` on ${port}`}`,
    },
    ...(kind === 'deploy' ? (recipe.notes ?? []) : []),
    ...files.map(({ path, content }) => ({
      label: source ? 'File' : 'Adds a file',
      value: `${path}:\n${content.trimEnd()}`,
    })),
    ...(kind === 'deploy' && !release.images ? buildDetails(recipe) : []),
    ...(confinement?.isolated
      ? [
          {
            label: 'Isolated',
            value: 'Its volumes and networks are its own, also in place of named ones and of the server’s folders',
          },
        ]
      : []),
    ...(confinement?.sealed
      ? [{ label: 'Network', value: 'It has no route out, since it has a copy of real data' }]
      : []),
    ...(variables?.length ? [{ label: 'Variables', value: variables.join(', ') }] : []),
    ...imageDetails(release, updates, logins),
    { label: 'Public ports', value: openPorts(recipe).join(', ') || 'None published' },
    ...(recipe.loopbackPorts?.length ? [{ label: 'On loopback only', value: recipe.loopbackPorts.join(', ') }] : []),
    ...(backsUp === false && !updates ? [{ label: 'Backup', value: backupOffer }] : []),
    ...(replaces || recipe.http === false
      ? []
      : [{ label: 'Private link', value: `${linkUrl(linkPort)}, for this computer only` }]),
    ...linksOf(recipe, links).map((link) => ({
      label: 'Endpoint',
      value: `${endpointName(link)}, at ${linkUrl(link.linkPort)}`,
    })),
  ];
}

function risksOf({
  kind,
  host,
  release: { recipe },
  accepted = [],
  upgrade,
  updates,
  backsUp,
}: DeploymentPlan): Risk[] {
  const risks: (Risk | false)[] = [
    ...accepted.map(({ text }): Risk => ({ kind: 'destroys-data', text })),
    updates !== undefined &&
      backsUp === false && {
        kind: 'destroys-data',
        text: 'Takes no backup, and a newer image may change the data for good.',
      },
    upgrade !== undefined && {
      kind: 'disrupts',
      text: 'Visitors wait while the database is copied, and get an error after ten minutes.',
    },
    kind === 'rollback' && { kind: 'disrupts', text: migrationWarning },
    ...recipeRisks(recipe, host, kind === 'deploy'),
  ];
  return risks.filter((risk) => risk !== false);
}

/** `migrates` is false for a restart or a rollback, which runs no migration command. */
export function recipeRisks(recipe: ResolvedRecipe, host: HostAddress | null, migrates: boolean): Risk[] {
  const risks: (Risk | false)[] = [
    ...openPorts(recipe).map((port): Risk => ({ kind: 'opens-port', text: `Opens port ${port} to the internet.` })),
    ...recipe.onHostNetwork.map(
      (name): Risk => ({
        kind: 'opens-port',
        text: `${name} uses the server’s own network, so any port it opens is public.`,
      }),
    ),
    ...accessRisks(recipe),
    host?.kind === 'local' && {
      kind: 'unconfined',
      text: 'Runs on this computer, where a container can mount any of your files.',
    },
    ...(migrates ? commandRisks(recipe.migrate ?? '') : []),
  ];
  return risks.filter((risk) => risk !== false);
}

function accessRisks({ privileged, hostAccess = [] }: ResolvedRecipe): Risk[] {
  const accessOf = Map.groupBy(hostAccess, ({ service }) => service);
  return [...new Set([...privileged, ...accessOf.keys()])].map((name) => {
    const reach = privileged.includes(name) ? 'can control the whole server' : 'reaches outside its container';
    const how = accessOf.get(name)?.map(({ access }) => access);
    return { kind: 'root', text: `${name} ${reach}.${how ? ` It ${how.join(', and ')}.` : ''}` };
  });
}
