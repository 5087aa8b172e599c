/** The parts of `docker compose config --format json` that Hallvi acts on. Compose has doubled each `$` in them. */
import { z } from 'zod';

const fileUse = z.array(z.looseObject({ source: z.string() })).default([]);

const service = z.looseObject({
  image: z.string().optional(),
  build: z.unknown().optional(),
  container_name: z.string().optional(),
  restart: z.string().optional(),
  hostname: z.string().optional(),
  environment: z.record(z.string(), z.unknown()).default({}),
  tmpfs: z.array(z.string()).default([]),
  network_mode: z.string().optional(),
  networks: z.record(z.string(), z.looseObject({ ipv4_address: z.string().optional() }).nullable()).default({}),
  depends_on: z.record(z.string(), z.looseObject({ condition: z.string().optional() })).default({}),
  ports: z
    .array(
      z.looseObject({
        target: z.number(),
        published: z.coerce.string().optional(),
        protocol: z.string().default('tcp'),
        host_ip: z.string().optional(),
      }),
    )
    .default([]),
  volumes: z
    .array(
      z.looseObject({
        type: z.string(),
        source: z.string().optional(),
        target: z.string(),
        read_only: z.boolean().optional(),
        volume: z.looseObject({ subpath: z.string().optional() }).optional(),
      }),
    )
    .default([]),
  volumes_from: z.array(z.string()).optional(),
  configs: fileUse,
  secrets: fileUse,
  deploy: z.looseObject({ replicas: z.number().optional() }).optional(),
  scale: z.number().optional(),
  user: z.string().optional(),
  pid: z.string().optional(),
  ipc: z.string().optional(),
});

const files = z.record(z.string(), z.looseObject({ file: z.string().optional() })).default({});

const resource = z.looseObject({
  name: z.string().optional(),
  external: z.unknown().optional(),
  driver_opts: z.record(z.string(), z.coerce.string()).optional(),
});
const resources = z.record(z.string(), resource).default({});

const network = resource.extend({
  driver: z.string().optional(),
  internal: z.boolean().optional(),
  attachable: z.boolean().optional(),
  enable_ipv4: z.boolean().optional(),
  enable_ipv6: z.boolean().optional(),
  labels: z.record(z.string(), z.coerce.string()).optional(),
  ipam: z
    .object({
      driver: z.string().optional(),
      config: z.array(z.looseObject({ subnet: z.string().optional() })).optional(),
    })
    .optional(),
});

export const composeConfig = z.object({
  services: z.record(z.string(), service).default({}),
  configs: files,
  secrets: files,
  volumes: resources,
  networks: z.record(z.string(), network).default({}),
});

export type ComposeConfig = z.output<typeof composeConfig>;
export type ComposeService = z.output<typeof service>;

export const replicasOf = ({ deploy, scale }: ComposeService): number => deploy?.replicas ?? scale ?? 1;

/** The service whose network, processes or memory this one shares. It is tied to one run of that container. */
export const carrierOf = ({ network_mode, pid, ipc }: ComposeService): string | undefined =>
  [network_mode, pid, ipc].find((mode) => mode?.startsWith('service:'))?.slice('service:'.length);

/** Everything that a service waits for, however indirectly. */
export function dependenciesOf({ services }: ComposeConfig, name: string): Set<string> {
  const found = new Set(Object.keys(services[name]?.depends_on ?? {}));
  for (const each of found) for (const next of Object.keys(services[each]?.depends_on ?? {})) found.add(next);
  return found;
}

/** The services that another waits for to end. */
export function awaitedToEnd({ services }: ComposeConfig): string[] {
  return Object.values(services).flatMap(({ depends_on }) =>
    Object.keys(depends_on).filter((name) => depends_on[name]?.condition === 'service_completed_successfully'),
  );
}
