/** What the owner reads before an adoption. */
import type { CallPreview, Risk } from '../../contract/owner.ts';
import { domainLabel } from '../../contract/sites.ts';
import type { Project, RunningService } from '../../runtime/compose/adoption/projects.ts';
import { openPorts } from '../../runtime/compose/release.ts';
import { prepared } from '../releases/as-deployment.ts';
import type { AdoptionPlan, Findings } from './plan.ts';

export function previewAdoption(plan: AdoptionPlan, findings: Findings): CallPreview {
  const { project: name, deployment } = plan;
  const release = prepared(deployment, undefined).preview;
  // Its ports are open already, which risksOf says.
  const isOfKeptPort = ({ kind, text }: Risk) => kind === 'opens-port' && /^Opens port \d/.test(text);
  return {
    ...release,
    intent: `Adopt ${name} as release ${deployment.release.number}${deployment.accepted ? ', accepting a loss of data' : ''}`,
    steps: stepsOf(plan),
    details: [
      ...detailsOf(plan, findings),
      ...release.details.filter(({ label }) => label !== 'Public ports' && label !== 'Variables'),
    ],
    risks: [...risksOf(plan, findings), ...release.risks.filter((risk) => !isOfKeptPort(risk))],
  };
}

function stepsOf({ project, isOwn, takesCopy, deployment }: AdoptionPlan): string[] {
  const { release, accepted } = deployment;
  return [
    'Store its variables and secrets, and the recipe',
    `Send the files, and get the images ready${takesCopy ? '. Stop if the disk has no room for a safety copy' : ''}`,
    `Stop if ${accepted ? 'any other ' : ''}data would be erased, left behind, or shared with a container outside the project`,
    isOwn ? `Hold visitors, and stop the containers of ${project}` : `Stop the containers of ${project}`,
    takesCopy && 'Take a safety copy of its data, on the server',
    release.recipe.migrate && `Migrate: ${release.recipe.migrate}`,
    'Start new containers on the same volumes and folders, and wait until they are healthy',
    isOwn
      ? 'If a step fails, start the running release again'
      : 'If a step fails, remove them and start the old containers again',
    !isOwn && 'Remove the old containers, and hold their names, so that “docker compose up” cannot start them again',
  ].filter((step) => typeof step === 'string');
}

function detailsOf({ values, isOwn, site, differences }: AdoptionPlan, findings: Findings): CallPreview['details'] {
  const { project, places, replaced, warnings, off } = findings;
  const named = (wanted: string) => values.flatMap(({ name, kind }) => (kind === wanted ? name : [])).join(', ');
  return [
    {
      label: 'Found',
      value: [isOwn ? 'A stack that a Hallvi deployed' : project.folder, ...project.services.map(describeService)].join(
        '\n',
      ),
    },
    {
      label: 'Keeps',
      value:
        places.map((place) => describePlace(project, place)).join('\n') || 'It has no volume or folder to write to',
    },
    { label: 'Stays off', value: off.join(', ') },
    { label: 'Stays public at', value: site?.domains.map(domainLabel).join(', ') ?? '' },
    { label: 'Imports as variables', value: named('variable') },
    { label: 'Imports as secrets', value: named('secret') },
    { label: 'Replaces the value of', value: replaced.join(', ') },
    { label: 'Will differ', value: differences.join('\n') },
    { label: 'Stored unencrypted', value: warnings.join('\n') },
  ].filter(({ value }) => value);
}

function describePlace({ services }: Project, place: string): string {
  const uses = services.flatMap(({ name, mounts }) =>
    mounts.flatMap(({ source, target }) => (source === place ? `${name}:${target}` : [])),
  );
  return `${/^[\da-f]{64}$/.test(place) ? 'An unnamed volume' : place}, at ${uses.join(' and ')}`;
}

function describeService({ name, image, ports, replicas }: RunningService): string {
  if (replicas === 0) return `${name}: ${image}, not running`;
  const published = ports.flatMap(({ host_ip, published }) =>
    published ? [host_ip, published].filter(Boolean).join(':') : [],
  );
  return `${name}: ${image}${replicas > 1 ? `, ${replicas} containers` : ''}${published.length > 0 ? `, on ${published.join(', ')}` : ''}`;
}

function risksOf(
  { isOwn, takesCopy, deployment, folderWarning, backupWarning }: AdoptionPlan,
  { project, places, oneShots, dropsEdits }: Findings,
): Risk[] {
  const open = openPorts(deployment.release.recipe);
  const risks: (Risk | false)[] = [
    {
      kind: 'disrupts',
      text: `${isOwn ? 'Visitors wait' : 'It is down'} while ${takesCopy ? 'its data is copied and ' : ''}its containers are replaced.`,
    },
    isOwn && { kind: 'disrupts', text: 'Another Hallvi that still has this application must no longer deploy it.' },
    oneShots.length > 0 && {
      kind: 'disrupts',
      text: `Runs ${oneShots.join(', ')} again on the live data, now and at each release.`,
    },
    !takesCopy && places.length > 0 && { kind: 'destroys-data', text: 'No safety copy is taken of its data.' },
    dropsEdits && {
      kind: 'disrupts',
      text: 'The server has changes that are not committed, and they will no longer run. “Will differ” names them.',
    },
    backupWarning !== undefined && { kind: 'disrupts', text: backupWarning },
    folderWarning !== undefined && { kind: 'disrupts', text: folderWarning },
    project.launchers.length > 0 && {
      kind: 'disrupts',
      text: `Its folder is named in ${project.launchers.join(' and ')}. If that starts the project or uses its containers, change it first.`,
    },
    open.length > 0 && {
      kind: 'opens-port',
      text: `Publishes to the network: ${open.join(', ')}.`,
    },
  ];
  return risks.filter((risk) => risk !== false);
}
