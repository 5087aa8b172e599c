import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import type { LogLine } from '../../contract/logs.ts';
import type { HostAddress } from '../../contract/owner.ts';
import { Refusal } from '../../contract/refusal.ts';
import { HostFailure } from '../../hosts/host.ts';
import type { Hosts } from '../../hosts/hosts.ts';
import { askDocker } from '../../runtime/compose/ask.ts';
import { type ContainerLog, containerLog, contextLines } from '../../runtime/compose/logs/container-log.ts';
import { logsScript } from '../../runtime/compose/logs/script.ts';
import type { Place } from '../../runtime/runtime.ts';
import type { Application } from '../../store/applications.ts';
import type { Store } from '../../store/store.ts';
import type { Vault } from '../../vault/vault.ts';
import { otherPlacesInUse, placesOf } from '../cluster/places.ts';
import { findStack } from '../releases/queries.ts';

export interface LogSource {
  host: HostAddress;
  stack: string;
  service: string | undefined;
  /** The most that one reading gives of each container. */
  lines: number;
  /** For an application that is spread over a cluster: its own server, and then the others. */
  places?: Place[];
}

/** Each call gives the lines that are new since the last, oldest first. After a failure, call it again. */
export type LogReader = (signal: AbortSignal) => Promise<{ services: string[]; lines: LogLine[] }>;

/** Nothing, until the application has been deployed. */
export function placeOfLogs(
  store: Store,
  application: Application,
): Pick<LogSource, 'host' | 'stack' | 'places'> | undefined {
  const [{ host }, stack] = [application, findStack(store, application.id)?.name];
  const places = otherPlacesInUse(store, application).length > 0 ? placesOf(store, application) : undefined;
  return host && stack ? { host, stack, places } : undefined;
}

export function readingScript(source: LogSource, since: [string, string][] = []): string {
  return logsScript({ ...source, lines: source.lines + contextLines, since });
}

/** With `once`, the reader is called one time, so it keeps no line back for the next. */
export function logReader(
  parts: { hosts: Hosts; vault: Vault },
  source: LogSource,
  options = { once: false },
): LogReader {
  const readers = new Map(
    (source.places ?? [source]).map(({ host }) => [host, serverReader(parts, { ...source, host }, options)]),
  );
  return (signal) =>
    fromEachServer(source, signal, (host, within) => (readers.get(host) as LogReader)(within), otherServerSeconds);
}

/** A lost server must not hold up the lines of the others for long. */
const otherServerSeconds = 8;

/** Reads each of the application's servers at once. If another than its own does not answer, a line says so. */
export async function fromEachServer(
  { host, places }: LogSource,
  signal: AbortSignal,
  read: (host: HostAddress, signal: AbortSignal) => ReturnType<LogReader>,
  seconds: number,
): ReturnType<LogReader> {
  if (!places) return read(host, signal);
  const readings = await Promise.all(
    places.map(async ({ host: each, name: server }, at) => {
      const timeout = AbortSignal.timeout(seconds * 1_000);
      const { services, lines } = await read(each, at === 0 ? signal : AbortSignal.any([signal, timeout])).catch(
        (error) => {
          if (at === 0 || !(error instanceof Refusal || error instanceof HostFailure || error === timeout.reason))
            throw error;
          const text = `${server} did not answer, so the lines of its replicas are missing.`;
          return {
            services: [],
            lines: [{ at: new Date().toISOString(), service: 'cluster', text, notice: true as const }],
          };
        },
      );
      return { services, lines: lines.map((line) => ({ ...line, server })) };
    }),
  );
  return merged(
    readings.flatMap(({ services }) => services.map((service) => ({ service }))),
    readings.flatMap(({ lines }) => lines),
  );
}

function serverReader(
  { hosts, vault }: { hosts: Hosts; vault: Vault },
  source: LogSource,
  { once }: { once: boolean },
): LogReader {
  let logs = new Map<string, ContainerLog>();

  return async (signal) => {
    const since = [...logs].flatMap(([id, log]): [string, string][] => {
      const at = log.since();
      return at ? [[id, at]] : [];
    });
    const containers = await runReading(hosts, source.host, readingScript(source, since), signal);
    const known = logs;
    logs = new Map();
    let lines: LogLine[] = [];
    for (const { id, state, service, printed } of containers) {
      const log = known.get(id) ?? containerLog(service, vault.redact);
      logs.set(id, log);
      const reading = { asked: source.lines + contextLines, growing: state === 'running', once };
      lines = lines.concat(log.take(Buffer.concat(printed), reading));
      // Redacting a full reading takes some milliseconds, and the window shares this thread.
      await setImmediate();
    }
    return merged(containers, lines);
  };
}

interface PrintedLog {
  id: string;
  state: string;
  service: string;
  printed: Buffer[];
}

export function merged(containers: { service: string }[], lines: LogLine[]): Awaited<ReturnType<LogReader>> {
  return {
    services: [...new Set(containers.map(({ service }) => service))].sort(),
    lines: lines.sort((a, b) => Number(a.at > b.at) - Number(a.at < b.at)),
  };
}

export async function runReading(
  hosts: Hosts,
  host: HostAddress,
  script: string,
  signal: AbortSignal,
  seconds?: number,
): Promise<PrintedLog[]> {
  const containers: PrintedLog[] = [];
  const input = new PassThrough();
  await askDocker(hosts.open(host), script, {
    input,
    signal,
    seconds,
    onFrame: ([, id = '', state = '', service = '']) => containers.push({ id, state, service, printed: [] }),
    onData: (bytes) => containers.at(-1)?.printed.push(bytes),
  }).finally(() => input.end());
  return containers;
}
