import type { ReactNode } from 'react';
import type { CheckStatus, Finding } from '../../controller/contract/watching.ts';
import { Explanation } from '../components/Explanation.tsx';
import { Status, type Tone } from '../components/Status.tsx';

const statuses: Record<CheckStatus, [Tone, string]> = {
  passed: ['good', 'Passed'],
  warning: ['warning', 'Warning'],
  failed: ['bad', 'Failed'],
  unknown: ['unknown', 'Unknown'],
};

/** `past` findings are never green: they say how it was. */
export function Findings({ findings, past }: { findings: Finding[]; past?: boolean }): ReactNode {
  return (
    <ul className="findings">
      {findings.map(({ check, name, status, found, detail }) => {
        const [tone, word] = statuses[status];
        return (
          <li key={check} aria-label={name}>
            <Status tone={past && tone === 'good' ? 'unknown' : tone}>{word}</Status>
            <span className="soft">{name}</span>
            <div>
              <Explanation text={found} />
              {detail && <Explanation text={detail} className="soft small" />}
            </div>
          </li>
        );
      })}
    </ul>
  );
}
