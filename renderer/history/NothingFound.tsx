import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { Empty } from '../components/Empty.tsx';

interface NothingFoundProps {
  applicationId: string;
  /** The title, if a filter is why there is nothing. */
  noMatch: string | undefined;
  onClear(): void;
}

export function NothingFound({ applicationId, noMatch, onClear }: NothingFoundProps): ReactNode {
  const clear = (
    <button type="button" className="button" onClick={onClear}>
      Show everything
    </button>
  );
  const ask = (
    <Link href={`/applications/${applicationId}`} className="button">
      Make a request
    </Link>
  );
  return noMatch ? (
    <Empty title={noMatch} action={clear}>
      A match holds every word that you typed.
    </Empty>
  ) : (
    <Empty title="Nothing has happened yet" action={ask}>
      Each request, approval, command and result is kept here, with its output and what led to it.
    </Empty>
  );
}
