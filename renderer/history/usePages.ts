import { useState } from 'react';

/** Where each page after the first starts. Another `filter` goes back to the first. */
export function usePages(filter: unknown): [starts: number[], setStarts: (starts: number[]) => void] {
  const of = JSON.stringify(filter);
  const [pages, setPages] = useState({ of, starts: [] as number[] });
  if (pages.of !== of) setPages({ of, starts: [] });
  return [pages.starts, (starts) => setPages({ of, starts })];
}
