import type { ReactNode } from 'react';
import { splitProgramText } from '../../controller/contract/program-text.ts';
import { plainText } from '../../controller/contract/text.ts';

/** Hallvi's own sentences, with any program's text that follows them folded away. */
export function Explanation({ text, className = '' }: { text: string; className?: string }): ReactNode {
  const { sentences, detail } = splitProgramText(plainText(text));
  return (
    <div className={`explanation ${className}`}>
      <p>{sentences}</p>
      {detail && (
        <details>
          <summary className="small">Details</summary>
          <pre>{detail}</pre>
        </details>
      )}
    </div>
  );
}
