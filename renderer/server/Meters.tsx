import type { ReactNode } from 'react';
import type { ServerUsage, Space } from '../../controller/contract/servers.ts';
import { counted, size } from '../../controller/contract/text.ts';
import { Status } from '../components/Status.tsx';

interface Reading {
  percent: number;
  text: string;
  /** A word for what is wrong. */
  trouble?: { tone: 'warning' | 'bad'; word: string };
}

/** With no `usage` yet, they keep their place. */
export function Meters({ usage }: { usage: ServerUsage | null }): ReactNode {
  const { load, memory, disk } = usage ?? {};
  const readings = { Load: load && ofLoad(load), Memory: memory && ofSpace(memory), Disk: disk && ofSpace(disk) };
  return (
    <dl className="meters">
      {Object.entries(readings).map(([label, reading]) => (
        <div key={label} className={reading?.trouble?.tone}>
          <dt className="row soft small">
            <span className="grow">{label}</span>
            {reading?.trouble && <Status tone={reading.trouble.tone}>{reading.trouble.word}</Status>}
          </dt>
          <dd>
            {reading?.text ?? <span className="soft">{usage ? 'Not reported' : '…'}</span>}
            <div className="meter" aria-hidden>
              <div style={{ width: `${Math.min(reading?.percent ?? 0, 100)}%` }} />
            </div>
          </dd>
        </div>
      ))}
    </dl>
  );
}

function ofLoad({ average, cores }: NonNullable<ServerUsage['load']>): Reading {
  return {
    percent: (100 * average) / cores,
    text: `${average.toFixed(2)} on ${counted(cores, 'core')}`,
    trouble: average > cores ? { tone: 'warning', word: 'Busy' } : undefined,
  };
}

const troubles = {
  passed: undefined,
  warning: { tone: 'warning', word: 'Nearly full' },
  failed: { tone: 'bad', word: 'Full' },
} as const;

function ofSpace({ percentUsed, freeBytes, status }: Space): Reading {
  const text = `${Math.round(percentUsed)}% used, ${size(freeBytes)} free`;
  return { percent: percentUsed, text, trouble: troubles[status] };
}
