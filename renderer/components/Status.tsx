import { CircleCheck, CircleDashed, CircleX, Hand, LoaderCircle, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { plainText } from '../../controller/contract/text.ts';
import type { Condition } from '../../controller/contract/wire.ts';
import { conditionText } from '../../controller/contract/wire.ts';
import { Age } from './Moment.tsx';

const icons = {
  good: CircleCheck,
  waiting: Hand,
  warning: TriangleAlert,
  bad: CircleX,
  unknown: CircleDashed,
  busy: LoaderCircle,
};
export type Tone = keyof typeof icons;

/** A state is always an icon and a word, never a colour alone. */
export function Status({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const Icon = icons[tone];
  return (
    <span className={`status ${tone}`}>
      <Icon size={13} aria-hidden />
      <span className="clip">{children}</span>
    </span>
  );
}

const conditionTones: Record<Condition['tone'], Tone> = { live: 'good', warn: 'warning', bad: 'bad', muted: 'unknown' };

export function ConditionStatus({ condition: { tone, text, observedAt } }: { condition: Condition }): ReactNode {
  return (
    <span className="condition row">
      <Status tone={conditionTones[tone]}>
        {tone === 'live'
          ? conditionText({ tone, text }).replace(/ \d+ \w+ ago$/, '')
          : plainText(conditionText({ tone, text }))}
      </Status>
      {observedAt && (
        <span className="soft small">
          <Age at={observedAt} />
        </span>
      )}
    </span>
  );
}
