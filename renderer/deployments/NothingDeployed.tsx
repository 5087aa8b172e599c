import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { setupPath } from '../add-application/steps.ts';
import { Empty } from '../components/Empty.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

export function NothingDeployed({
  application: { id, repositoryUrl },
  hasFiles,
}: ApplicationProps & { hasFiles: boolean }): ReactNode {
  const hasSource = repositoryUrl !== null || hasFiles;
  const action = (
    <Link href={setupPath(id, hasSource ? undefined : 'what')} className="button">
      {hasSource ? 'Continue setting it up' : 'Say what it runs'}
    </Link>
  );
  return (
    <Empty title="Nothing has been deployed yet" action={action}>
      {hasSource
        ? 'Hallvi shows what it found and asks for what is missing, before anything is sent to the server.'
        : 'A release is made from a repository, a Compose file or an image, and this application has none.'}
    </Empty>
  );
}
