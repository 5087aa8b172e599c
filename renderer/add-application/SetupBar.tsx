import '../downtime/downtime.css';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { setupPath } from './steps.ts';
import { useUnfinished } from './unfinished.ts';

/** The way back to the guided path. */
export function SetupBar({ application }: ApplicationProps): ReactNode {
  if (useUnfinished([application]).length === 0) return null;
  return (
    <p className="downtime-bar">
      It has not been deployed yet. <Link href={setupPath(application.id)}>Continue setting it up</Link>.
    </p>
  );
}
