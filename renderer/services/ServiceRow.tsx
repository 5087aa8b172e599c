import { ChevronDown, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { isDown, type ServiceItem, type UnkeptData } from '../../controller/contract/releases.ts';
import { counted } from '../../controller/contract/text.ts';
import { Moment } from '../components/Moment.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { Replicas } from './Replicas.tsx';
import { ServiceData } from './ServiceData.tsx';

const roles = {
  web: 'Answers visitors',
  process: 'Process',
  backing: 'Database, cache or queue',
  job: 'Runs once a release',
};

interface ServiceRowProps {
  service: ServiceItem;
  stale: boolean;
  /** The application is stopped on purpose. */
  isStopped: boolean;
  unkept: UnkeptData[] | undefined;
  onScale?(): void;
}

/** Its details are open from the start if they hold something that the owner should know. */
export function ServiceRow({ service, stale, isStopped, unkept, onScale }: ServiceRowProps): ReactNode {
  const { name, role, image, state, restarts, restartsByItself, startedAt, ports, replicas, instances } = service;
  const [tone, word] = isStopped ? statusWhileStopped(service) : statusOf(service);
  const mayStayDown = state === 'running' && role !== 'job' && !restartsByItself && !isStopped;
  const isAtRisk = role !== 'job' && Boolean(unkept?.length);
  const isExposed = ports.some(({ address }) => address !== '127.0.0.1');
  const [toggled, setToggled] = useState<boolean | null>(null);
  const isOpen = toggled ?? (tone === 'bad' || mayStayDown || isAtRisk || isExposed || Boolean(instances));
  const Chevron = isOpen ? ChevronDown : ChevronRight;
  return (
    <li className="stack" aria-label={name}>
      <div className="row wraps">
        <button
          type="button"
          className="button quiet small"
          aria-label={`Details of ${name}`}
          aria-expanded={isOpen}
          disabled={!image && !instances}
          onClick={() => setToggled(!isOpen)}
        >
          <Chevron size={14} aria-hidden />
        </button>
        <h3>{name}</h3>
        <span className="grow soft small">
          {roles[role]}
          {replicas && `, ${replicas} containers`}
        </span>
        {onScale && (
          <button type="button" className="button quiet small" aria-label={`Scale ${name}`} onClick={onScale}>
            Scale…
          </button>
        )}
        <Status tone={stale ? 'unknown' : tone}>{stale ? `Last seen: ${word}` : word}</Status>
      </div>
      {isOpen && (image || instances) && (
        <dl className="facts small">
          {instances && <Replicas replicas={instances} stale={stale} />}
          {image && <dt>Image</dt>}
          {image && (
            <dd>
              <code>{image}</code>
            </dd>
          )}
          {startedAt && <dt>Started</dt>}
          {startedAt && (
            <dd>
              <Moment at={startedAt} />
              {restarts > 0 && `, after ${counted(restarts, 'restart')}`}
              {mayStayDown && (
                <>
                  . It may stay down after a reboot: add <code>restart: unless-stopped</code> to it.
                </>
              )}
            </dd>
          )}
          {ports.length > 0 && <dt>Ports</dt>}
          {ports.map(({ address, port, target }) => (
            <dd key={`${address} ${port} ${target}`}>
              <code>
                {port} → {target}
              </code>{' '}
              {address === '127.0.0.1' ? 'from the server only' : <strong>open to the network on {address}</strong>}
            </dd>
          ))}
          <ServiceData service={service} unkept={unkept} />
        </dl>
      )}
    </li>
  );
}

const statusWhileStopped = ({ state }: ServiceItem): [Tone, string] =>
  state === 'running' || state === 'restarting'
    ? ['warning', 'Running, though it was stopped']
    : ['unknown', 'Stopped'];

function statusOf(service: ServiceItem): [Tone, string] {
  const { state, health, exitCode, instances = [] } = service;
  const down = isDown(service);
  if (!down && [service, ...instances].some((each) => each.state === 'unknown'))
    return ['unknown', 'Unknown: its cluster does not say'];
  if (state === 'running' && health === 'starting') return ['unknown', 'Running, not checked yet'];
  if (state === 'running') return down ? ['bad', 'Unhealthy'] : ['good', health ? 'Healthy' : 'Running'];
  if (exitCode === 0) return down ? ['bad', 'Stopped'] : ['good', 'Finished'];
  if (exitCode !== null) return ['bad', `Exited with code ${exitCode}`];
  const words: Record<string, string> = { restarting: 'Keeps restarting', missing: 'No container' };
  return [down ? 'bad' : 'unknown', words[state] ?? `Docker says “${state}”`];
}
