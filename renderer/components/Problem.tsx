import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { Explanation } from './Explanation.tsx';

export function Problem({ text }: { text: string | null | undefined }): ReactNode {
  if (!text) return null;
  return (
    <div className="problem" role="alert">
      <CircleAlert size={14} aria-hidden />
      <Explanation text={text} />
    </div>
  );
}
