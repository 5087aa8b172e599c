/**
 * An upgraded database lives in a volume that its Compose file does not name. Each deployment hands the list of
 * upgrades to the next, so an upgrade takes effect, and is undone, with the deployment that makes it.
 */
import { Refusal } from '../../../contract/refusal.ts';
import type { DeploymentKind } from '../../../contract/releases.ts';
import type { ComposeConfig, ComposeService } from './compose-config.ts';
import { repositoryPath } from './mounts.ts';

export interface Upgrade {
  service: string;
  /** The release that made it. */
  release: number;
  /** The volume or folder that the Compose file gives the database. */
  source: string;
  oldImage: string;
  newImage: string;
}

interface Deploying {
  kind: DeploymentKind;
  stack: string;
  release: { number: number };
  upgrade?: Pick<Upgrade, 'service' | 'oldImage'>;
}

type Mount = ComposeService['volumes'][number];

/** In the Compose project, which puts its own name before it. */
export const upgradeVolume = (release: number): string => `hallvi-upgraded-${release}`;
export const isUpgradeVolume = (key: string | undefined): boolean => /^hallvi-upgraded-\d+$/.test(key ?? '');

export function upgradeRecord({ service, release, source, oldImage, newImage }: Upgrade): string {
  return ['upgrade', service, release, source, oldImage, newImage].map(encodeURIComponent).join(' ');
}

/** Takes the line that remote/release/configure.sh prints. */
export function readUpgrades(printed: string): Upgrade[] {
  return printed.split(';').flatMap((record) => {
    if (!record.startsWith('upgrade ')) return [];
    const [, service = '', release, source = '', oldImage = '', newImage = ''] = record
      .split(' ')
      .map(decodeURIComponent);
    return [{ service, release: Number(release), source, oldImage, newImage }];
  });
}

/** The Compose file as the upgrades leave it, and the upgrades to hand on, oldest first. */
export function applyUpgrades(
  written: ComposeConfig,
  earlier: Upgrade[],
  { kind, stack, release, upgrade }: Deploying,
  releaseFolder: string,
): { config: ComposeConfig; upgrades: Upgrade[] } {
  function sourceOf({ type, source = '', volume }: Mount): string {
    if (type !== 'bind') return [written.volumes[source]?.name ?? source, volume?.subpath].filter(Boolean).join('/');
    const path = repositoryPath(source, releaseFolder);
    return path ? `./${path}` : source;
  }

  // A commit with the old image asks for the old files, and the check of the data then stops it until that is accepted.
  const revertedAt = (service: string) =>
    earlier.findIndex(
      (it) => it.service === service && it.oldImage !== it.newImage && it.oldImage === written.services[service]?.image,
    );
  const isReverted = ({ service }: Upgrade, index: number) => revertedAt(service) >= 0 && index >= revertedAt(service);
  const upgrades = earlier.filter((it, index) => kind !== 'deploy' || !isReverted(it, index));
  if (upgrade) {
    const source = sourceOf(databaseMount(written, upgrade.service));
    upgrades.push({
      ...upgrade,
      release: release.number,
      source,
      newImage: written.services[upgrade.service]?.image ?? '',
    });
  }

  const config = structuredClone(written);
  for (const [name, service] of Object.entries(config.services)) {
    service.volumes = service.volumes.map((mount) => {
      const latest = upgrades.findLast(({ source }) => source === sourceOf(mount));
      if (!latest) return mount;
      const key = upgradeVolume(latest.release);
      config.volumes[key] = { name: `${stack}_${key}` };
      // A rollback takes the code back, and not the data.
      if (name === latest.service && release.number < latest.release && !service.build) service.image = latest.newImage;
      return { type: 'volume', source: key, target: mount.target, read_only: mount.read_only };
    });
  }
  return { config, upgrades };
}

/** The job checks this choice against the image, which has the last word on PGDATA. */
function databaseMount({ services }: ComposeConfig, name: string): Mount {
  const service = services[name];
  if (!service)
    throw new Refusal(409, `This commit has no service "${name}". Upgrade it first, and rename it in a later release.`);
  if (service.network_mode)
    throw new Refusal(
      409,
      `"${name}" sets network_mode, so its writers cannot be kept out during an upgrade. Remove that line.`,
    );
  const { PGDATA } = service.environment;
  const holdsIt = ({ target }: Mount) =>
    PGDATA
      ? `${PGDATA}/`.startsWith(`${target.replace(/\/$/, '')}/`)
      : /^\/(var\/lib\/postgresql(\/data)?|home\/postgres\/pgdata(\/data)?)\/?$/.test(target);
  const [mount] = service.volumes.filter(holdsIt).toSorted((a, b) => b.target.length - a.target.length);
  if (mount?.source && !mount.read_only) return mount;
  throw new Refusal(
    409,
    `"${name}" has no named volume or folder for its PostgreSQL data. Release its present version with one first, and set PGDATA if the data is in an unusual place.`,
  );
}
