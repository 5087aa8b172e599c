import type { ReactNode } from 'react';
import { ExactText } from '../components/ExactText.tsx';

export function PlainValue({ value }: { value: string }): ReactNode {
  if (value === '') return <span className="soft small">Empty</span>;
  return (
    <span className="plain-value">
      <ExactText text={value} />
    </span>
  );
}
