/** Replicas across a cluster, which Swarm starts. remote/swarm/ reads these files. */

import { asLines } from '../compose/lines.ts';
import { asList, asMapping } from '../compose/recipe/reader/values.ts';
import { composeRuntime } from '../compose/replicas.ts';
import type { Arranged } from '../compose/stack/arrangement.ts';
import { filesUsedBy, unescapeDollars } from '../compose/stack/mounts.ts';
import { isClockFile } from '../compose/stack/overlap.ts';
import type { Runtime, Starting } from '../runtime.ts';
import { balancerNetwork, keyOf, overlayOf, serviceFile, settingsOf } from './service-file.ts';

export const swarmRuntime: Runtime = {
  composeStarts: false,
  ignores: ({ config }) => settingsOf(config).ignored,

  obstacles(stack, service) {
    const { config } = service;
    const read = config.volumes.filter((it) => it.type !== 'tmpfs' && it.read_only && !isClockFile(it.source));
    const { unsupported } = settingsOf(config);
    const isInline = filesUsedBy(stack.config, config).some((used) => used?.content !== undefined || used?.external);
    return [
      ...composeRuntime.obstacles(stack, service),
      read.length > 0 &&
        `reads ${read.map(({ target }) => target).join(' and ')} from this server’s disk (copy that into its image, or make it one of Compose’s configs)`,
      Object.keys(config.networks).some((key) => stack.config.networks[key]?.external) &&
        'is on a network that only this server has',
      isInline && 'has a config or a secret that is not read from a file',
      unsupported.length > 0 && `sets ${unsupported.join(' and ')}, which Swarm does not have`,
    ].filter((obstacle) => typeof obstacle === 'string');
  },

  files(starting, scaled, all) {
    const used = new Set(scaled.flatMap(({ config }) => Object.keys(config.networks)));
    const overlays = [...used].map(
      (key) => `${overlayOf(starting, key)} ${starting.config.networks[key]?.internal ? '--internal' : ''}`,
    );
    const staying = all.filter(({ name }) => !scaled.some((each) => each.name === name));
    const own = scaled.flatMap((service) => [
      [`${service.name}.key`, `${keyOf(service.name)}\n`],
      [`${service.name}.source`, `${unescapeDollars(service.image)}\n`],
      [`${service.name}.swarm.json`, JSON.stringify(serviceFile(starting, service))],
    ]);
    return {
      overlays: asLines([...overlays, `${balancerNetwork(starting)} --internal --label hallvi.balancer=yes`]),
      joined: asLines(staying.flatMap((service) => joins(starting, service, used))),
      ...Object.fromEntries(own),
    };
  },
};

function joins(starting: Starting, { name, config }: Arranged, used: Set<string>): string[] {
  return Object.entries(config.networks).flatMap(([key, network]) => {
    const names = [name, config.container_name ?? [], asList(asMapping(network).aliases)].flat();
    return used.has(key)
      ? `${name} ${overlayOf(starting, key)} ${names.map((each) => `--alias=${each}`).join(' ')}`
      : [];
  });
}
