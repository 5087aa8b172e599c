/** The file that tells remote/release/networks.sh which networks a deployment needs. */
import { createHash } from 'node:crypto';
import { quotedWords, withParameters } from '../../../hosts/parameters.ts';
import { asMapping } from '../recipe/reader/values.ts';
import type { ComposeConfig } from './compose-config.ts';
import { unescapeDollars } from './mounts.ts';

type Network = ComposeConfig['networks'][string];

/** `adopted` has the settings of those external networks that are to be made if the server lacks them. */
export function networksFile(config: ComposeConfig, stack: string, adopted: ComposeConfig['networks']): string {
  const used = new Set(Object.values(config.services).flatMap(({ networks }) => Object.keys(networks)));
  const own = Object.entries(config.networks).filter(([key, { external }]) => used.has(key) && !external);
  const words = own.flatMap(([key, network]) => {
    const flags = flagsOf(network);
    const settings = createHash('sha256')
      .update(JSON.stringify([flags, setsAddresses(network) && network.ipam]))
      .digest('hex')
      .slice(0, 16);
    // With the first two, Compose takes the network for its own.
    const ours = {
      'com.docker.compose.project': stack,
      'com.docker.compose.network': key,
      'hallvi.settings': settings,
    };
    const options = [...flags, ...pairs('--label', { ...network.labels, ...ours })].map(unescapeDollars);
    return [network.name ?? `${stack}_${key}`, settings, isLeftToCompose(network) ? '' : quotedWords(options)];
  });
  const kept = Object.entries(adopted).filter(([key]) => used.has(key) && config.networks[key]?.external);
  for (const [key, network] of kept) {
    const options = [...flagsOf(network), ...addressFlags(network), ...pairs('--label', network.labels ?? {})];
    words.push(config.networks[key]?.name ?? key, 'adopted', quotedWords(options));
  }
  const subnets = [...kept, ...own].flatMap(
    ([, { ipam }]) => ipam?.config?.flatMap(({ subnet }) => subnet ?? []) ?? [],
  );
  return withParameters('', { reserved_subnets: subnets.join(' '), networks: quotedWords(words) });
}

const setsAddresses = ({ ipam }: Network) => Boolean(ipam?.config?.length || (ipam?.driver ?? 'default') !== 'default');

const isLeftToCompose = (network: Network) =>
  setsAddresses(network) || network.enable_ipv4 === false || (network.driver ?? 'bridge') !== 'bridge';

function flagsOf({ driver, driver_opts, internal, attachable, enable_ipv6 }: Network): string[] {
  return [
    `--driver=${driver ?? 'bridge'}`,
    ...(internal ? ['--internal'] : []),
    ...(attachable ? ['--attachable'] : []),
    ...(enable_ipv6 ? ['--ipv6'] : []),
    ...pairs('--opt', driver_opts ?? {}),
  ];
}

function addressFlags({ ipam }: Network): string[] {
  const ranges = (ipam?.config ?? []).flatMap(({ subnet, ip_range, gateway, aux_addresses }) => [
    ...Object.entries({ subnet, 'ip-range': ip_range, gateway }).flatMap(([flag, it]) => (it ? `--${flag}=${it}` : [])),
    ...pairs('--aux-address', asMapping(aux_addresses)),
  ]);
  return [...(ipam?.driver ? [`--ipam-driver=${ipam.driver}`] : []), ...ranges];
}

const pairs = (flag: string, values: Record<string, unknown>) =>
  Object.entries(values).map(([name, value]) => `${flag}=${name}=${value}`);
