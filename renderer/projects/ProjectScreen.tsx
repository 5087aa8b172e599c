import './projects.css';
import { type ReactNode, useState } from 'react';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { call } from '../api/call.ts';
import { useOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { NameDialog } from '../components/NameDialog.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { NotFound } from '../shell/NotFound.tsx';
import { AddEnvironmentDialog } from './AddEnvironmentDialog.tsx';
import { Environments } from './Environments.tsx';
import { membersOf } from './members.ts';
import { PreviewSettings } from './PreviewSettings.tsx';
import { Previews } from './Previews.tsx';
import { Requests } from './Requests.tsx';
import { Variables } from './Variables.tsx';

export function ProjectScreen({ id }: { id: string }): ReactNode {
  const members = membersOf(useOverview().applications, id);
  const { answer: project, problem } = useRead(projectRoutes.read, { projectId: id });
  const [open, setOpen] = useState<'rename' | 'add' | null>(null);
  const close = () => setOpen(null);
  const first: OwnerApplication | undefined = members[0];
  if (!first?.project) return <NotFound />;

  const actions = (
    <>
      <button type="button" className="button" disabled={!project} onClick={() => setOpen('rename')}>
        Rename
      </button>
      <button type="button" className="button" onClick={() => setOpen('add')}>
        Add an environment
      </button>
    </>
  );
  return (
    <Page title={first.project.name} lead={first.repositoryUrl && first.source} actions={actions} wide>
      <Problem text={problem} />
      <Requests members={members} />
      {project && (
        <>
          <Environments project={project} members={members} />
          <Previews project={project} members={members} />
          <Variables project={project} />
          <PreviewSettings project={project} />
        </>
      )}
      {open === 'add' && <AddEnvironmentDialog application={first} onClose={close} />}
      {open === 'rename' && project && (
        <NameDialog
          title={`Rename the project ${project.name}`}
          hint="Its applications keep their names."
          current={project.name}
          onRename={(name) => call(projectRoutes.change, { projectId: project.id, body: { name } })}
          onClose={close}
        />
      )}
    </Page>
  );
}
