/** The file that tells a deployment's job, and the backup program, how its services are to be treated. */
import { withParameters } from '../../../hosts/parameters.ts';
import { type Arranged, isServer, saysWhenToRestart } from './arrangement.ts';
import { type ComposeService, carrierOf, replicasOf } from './compose-config.ts';
import { unescapeDollars } from './mounts.ts';
import { canBeMadeAhead, cannotRunTwice } from './overlap.ts';
import { webPort } from './ports.ts';
import { aliasOf, clusterReplicasOf, digest, type Start } from './start.ts';

const defaultHealthSeconds = 90;

interface Described extends Arranged {
  override: Pick<ComposeService, 'ports' | 'volumes'>;
  fingerprint: string;
}

/** A word for each writable mount and published port, which a service cannot hand to its successor while it runs. */
function exclusiveResources({ config: { volumes } }: Start, { name, role, config, override }: Described): string[] {
  const mounts = config.volumes.flatMap(({ source, target, read_only }) => {
    const moved = override.volumes.find((volume) => volume.target === target)?.source;
    return source && !read_only ? (moved ?? volumes[source]?.name ?? source) : [];
  });
  const ports = override.ports.flatMap(({ published, protocol }) => (published ? `${published}/${protocol}` : []));
  return [...mounts, ...ports].map((held) => `${role === 'web' ? '' : name}=${digest(held)}`);
}

/** remote/lib/plan.sh describes these variables. */
export function planFile(start: Start, services: Described[]): string {
  const { number, recipe } = start.release;
  const web = services.find(({ role }) => role === 'web') as Described;
  const list = (word: (service: Described) => unknown) => services.map(word).filter(Boolean).join(' ');
  const holdsPort = web.override.ports.some(({ published }) => published);
  const webIsBuilt = services.some(({ config, ownImage }) => config.build && ownImage === web.ownImage);

  const spread = list(({ name }) => clusterReplicasOf(start, name) && `${name}=${clusterReplicasOf(start, name)}`);

  const variables = {
    plan_format: 1,
    release: number,
    web: web.name,
    alias: aliasOf(start, web.name),
    no_http: recipe.http === false ? 'yes' : '',
    replicas: replicasOf(web.config),
    endpoints: (recipe.endpoints ?? [])
      .map(({ service, port }) => `${service}:${aliasOf(start, service)}:${port}`)
      .join(' '),
    health_host: recipe.host ?? start.domain ?? '127.0.0.1',
    health_scheme: start.domain ? 'https' : 'http',
    port: webPort(start) ?? '',
    health_path: recipe.healthPath ?? '/',
    healthy: recipe.healthPath ? '23' : '234',
    health_seconds: recipe.healthSeconds ?? defaultHealthSeconds,
    allows_start_period: recipe.healthSeconds ? '' : 'yes',
    in_place: holdsPort || cannotRunTwice(start, web) ? 'yes' : '',
    made_ahead: canBeMadeAhead(start, web) ? 'yes' : '',
    web_source: webIsBuilt ? '' : (web.config.image ?? ''),
    services: list(({ name, role, fingerprint }) => role !== 'web' && `${name}=${fingerprint}`),
    roles: list(({ name, role }) => `${name}=${role}`),
    own_images: list(({ name, ownImage }) => ownImage && `${name}=${ownImage}`),
    own: list(({ name, ownImage }) => ownImage && name),
    built: list(({ name, config }) => config.build && name),
    pulled: list(({ config, ownImage }) => !ownImage && config.image),
    jobs: list(({ name, role }) => role === 'job' && name),
    needed: list(({ name, needed }) => needed && name),
    later: list(({ name, later }) => later && name),
    unproven: list((it) => it.role !== 'job' && !saysWhenToRestart(it) && !isServer(it) && it.name),
    sidecars: list(({ name, config }) => carrierOf(config) && `${name}=${carrierOf(config)}`),
    borrowers: list(({ name, config }) => config.volumes_from && name),
    ...(spread && { spread }),
    holdings: services.flatMap((service) => exclusiveResources(start, service)).join(' '),
  };
  const texts = Object.entries(variables).map(([name, value]) => [name, unescapeDollars(String(value))]);
  return withParameters('', Object.fromEntries(texts));
}
