import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { Empty } from '../components/Empty.tsx';
import { EditDetails } from '../overview/EditDetails.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';

interface NothingDeployedProps extends ApplicationProps {
  hasFiles: boolean;
  onAddFiles(): void;
}

export function NothingDeployed({ application, hasFiles, onAddFiles }: NothingDeployedProps): ReactNode {
  const { id, host, repositoryUrl } = application;
  const [editing, setEditing] = useState(false);
  const addSource = (
    <div className="row">
      <button type="button" className="button" onClick={() => setEditing(true)}>
        Add a repository
      </button>
      <button type="button" className="button" onClick={onAddFiles}>
        Add a Compose file
      </button>
    </div>
  );
  const chooseServer = (
    <Link href={`/applications/${id}/server`} className="button">
      Choose a server
    </Link>
  );
  return (
    <>
      <Empty
        title="Nothing has been deployed yet"
        action={repositoryUrl || hasFiles ? !host && chooseServer : addSource}
      >
        {repositoryUrl &&
          'Deploy needs no model for a Compose file, a Dockerfile, a static site, or a Node or Python application. For anything else, ask Pi to deploy it.'}
        {hasFiles && 'Deploy runs the Compose file that Hallvi keeps for it, and needs no model.'}
        {!repositoryUrl &&
          !hasFiles &&
          'A release is made from a git repository or a Compose file, and this application has neither.'}
      </Empty>
      {editing && <EditDetails application={application} onClose={() => setEditing(false)} />}
    </>
  );
}
