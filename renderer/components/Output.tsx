import type { ReactNode } from 'react';

/** Printed text. Once it is long enough to scroll, it opens at its last line. */
export function Output({ text, tall }: { text: string; tall?: boolean }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
    <div className={tall ? 'output tall' : 'output'} tabIndex={0}>
      <pre>{text}</pre>
    </div>
  );
}
