import { type ReactNode, useState } from 'react';
import { ExactText } from '../components/ExactText.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

/** A button that shows a value, and the place where it shows. The page holds the value only meanwhile. */
export function useReveal(subject: string, read: () => Promise<string>): { button: ReactNode; value: ReactNode } {
  const [shown, setShown] = useState<string | null>(null);
  const { problem, run } = useAction();
  const label = shown === null ? 'Reveal' : 'Hide';
  const toggle = () => run(async () => setShown(shown === null ? await read() : null));
  return {
    button: (
      <button type="button" className="button quiet small" aria-label={`${label} ${subject}`} onClick={toggle}>
        {label}
      </button>
    ),
    value: (
      <>
        {shown === '' && <p className="soft">It is empty.</p>}
        {shown && (
          <pre>
            <ExactText text={shown} />
          </pre>
        )}
        <Problem text={problem} />
      </>
    ),
  };
}
