/** Keys that Compose does not know. It refuses them, but a newer one on the server may know more than this list. */
import { asList, asMapping, type Mapping } from './values.ts';

export interface UnknownKey {
  path: string;
  /** The key that it seems to be a misspelling of. */
  meant: string | undefined;
}

const words = (text: string) => text.trim().split(/\s+/);
const keys = {
  top: words('version name include services models networks volumes secrets configs'),
  service: words(`annotations attach blkio_config build cap_add cap_drop cgroup cgroup_parent command configs
    container_name cpu_count cpu_percent cpu_period cpu_quota cpu_rt_period cpu_rt_runtime cpu_shares cpus cpuset
    credential_spec depends_on deploy develop device_cgroup_rules devices dns dns_opt dns_search domainname entrypoint
    env_file environment expose extends external_links extra_hosts gpus group_add healthcheck hostname image init ipc
    isolation label_file labels links logging mac_address mem_limit mem_reservation mem_swappiness memswap_limit models
    network_mode networks oom_kill_disable oom_score_adj pid pids_limit platform ports post_start pre_stop privileged
    profiles provider pull_policy pull_refresh_after read_only restart runtime scale secrets security_opt shm_size
    stdin_open stop_grace_period stop_signal storage_opt sysctls tmpfs tty ulimits use_api_socket user userns_mode uts
    volumes volumes_from working_dir`),
  build: words(`additional_contexts args cache_from cache_to context dockerfile dockerfile_inline entitlements
    extra_hosts isolation labels network no_cache no_cache_filter platforms privileged provenance pull sbom secrets
    shm_size ssh tags target ulimits`),
  healthcheck: words('disable interval retries start_interval start_period test timeout'),
  deploy: words('endpoint_mode labels mode placement replicas resources restart_policy rollback_config update_config'),
  mount: words('bind consistency image read_only source target tmpfs type volume'),
  port: words('app_protocol host_ip mode name protocol published target'),
  volume: words('driver driver_opts external labels name'),
  network: words('attachable driver driver_opts enable_ipv4 enable_ipv6 external internal ipam labels name'),
};

export function unknownKeys(model: Mapping): UnknownKey[] {
  const check = (prefix: string, value: unknown, known: string[]): UnknownKey[] =>
    Object.keys(asMapping(value))
      .filter((key) => !known.includes(key) && !key.startsWith('x-'))
      .map((key) => ({ path: prefix + key, meant: known.find((each) => isMisspelling(key, each)) }));
  const named = (field: string) =>
    Object.entries(asMapping(model[field])).map(([name, it]) => [`${field}.${name}.`, asMapping(it)] as const);
  return [
    ...check('', model, keys.top),
    ...named('services').flatMap(([at, service]) => [
      ...check(at, service, keys.service),
      ...(['build', 'healthcheck', 'deploy'] as const).flatMap((it) => check(`${at}${it}.`, service[it], keys[it])),
      ...asList(service.volumes).flatMap((mount) => check(`${at}volumes.`, mount, keys.mount)),
      ...asList(service.ports).flatMap((port) => check(`${at}ports.`, port, keys.port)),
    ]),
    ...named('volumes').flatMap(([at, volume]) => check(at, volume, keys.volume)),
    ...named('networks').flatMap(([at, network]) => check(at, network, keys.network)),
  ];
}

/** Apart from case, dashes and underscores, they differ by one letter, or by two that have changed places. */
function isMisspelling(written: string, key: string): boolean {
  const [a = '', b = ''] = [written, key].map((text) => text.toLowerCase().replace(/[-_]/g, ''));
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  const agreeAfter = (inA: number, inB: number) => a.slice(at + inA) === b.slice(at + inB);
  const isSwap = a[at] === b[at + 1] && a[at + 1] === b[at] && agreeAfter(2, 2);
  return isSwap || agreeAfter(1, 1) || agreeAfter(1, 0) || agreeAfter(0, 1);
}
