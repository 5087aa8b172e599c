import type { ReactNode } from 'react';
import type { ServiceItem, UnkeptData } from '../../controller/contract/releases.ts';
import { Status } from '../components/Status.tsx';

interface ServiceDataProps {
  service: ServiceItem;
  /** Undefined while it is not known. */
  unkept: UnkeptData[] | undefined;
}

/** The rows of a service's facts that say what outlives its container, and what does not. */
export function ServiceData({ service: { role, mounts }, unkept }: ServiceDataProps): ReactNode {
  const built = mounts.filter(({ source }) => source.includes('_hallvi-built-'));
  const lasting = mounts.filter((mount) => mount.source && !built.includes(mount));
  const kept = lasting.filter(({ writable }) => writable);
  const read = lasting.filter(({ writable }) => !writable);
  const atRisk = role === 'job' ? [] : (unkept ?? []);
  return (
    <>
      {kept.length > 0 && <dt>Kept</dt>}
      {kept.map(({ source, target }) => (
        <dd key={target}>
          <code>{target}</code> <span className="soft">in {describeSource(source)}</span>
        </dd>
      ))}
      {read.length > 0 && <dt>Reads</dt>}
      {read.map(({ source, target }) => (
        <dd key={target}>
          <code>{target}</code> <span className="soft">from {describeSource(source)}</span>
        </dd>
      ))}
      <dt>Not kept</dt>
      {atRisk.map(({ what, path }) => (
        <dd key={`${what} ${path}`}>
          <Status tone="warning">In no volume</Status>
          <p>
            It has {what} at <code>{path}</code>. A release stops before it would erase that. Mount a volume there, and
            copy it in.
          </p>
        </dd>
      ))}
      {built.map(({ target }) => (
        <dd key={target}>
          <code>{target}</code> <span className="soft">is filled from the image at each release</span>
        </dd>
      ))}
      <dd className="soft">
        {kept.length + atRisk.length > 0 ? 'Anything else' : 'Anything'} that it writes goes when its container is
        replaced.
        {unkept?.length === 0 && ' No database or uploads were found there.'}
      </dd>
    </>
  );
}

function describeSource(source: string): string {
  if (/^[\da-f]{64}$/.test(source))
    return `an unnamed volume (${source.slice(0, 12)}), which “compose down” leaves behind`;
  return source.startsWith('/') ? source : `the volume ${source}`;
}
