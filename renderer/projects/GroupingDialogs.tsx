import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { call } from '../api/call.ts';
import { readOverview, useOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { Dialog } from '../components/Dialog.tsx';
import { Field } from '../components/Field.tsx';
import { Form } from '../components/Form.tsx';
import { Select } from '../components/Select.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { grouped, projectPath } from './members.ts';

type DialogProps = ApplicationProps & { onClose(): void };

/** For an application that is in no project. */
export function GroupDialog({ application: { id, name, source }, onClose }: DialogProps): ReactNode {
  const [, navigate] = useLocation();
  const others = grouped(useOverview().applications)
    .flatMap((members) => members.slice(0, 1))
    .filter((each) => each.id !== id && each.source.toLowerCase() === source.toLowerCase());
  const [otherId, setOtherId] = useState('');
  const [environment, setEnvironment] = useState('staging');
  const other = others.find((each) => each.id === otherId);

  async function group(): Promise<void> {
    const body = other ? { with: other.id, environment } : {};
    const { projectId } = await call(projectRoutes.group, { applicationId: id, body });
    await readOverview();
    navigate(projectPath(projectId));
  }

  return (
    <Dialog title={`Put ${name} in a project`} onClose={onClose}>
      <Form submit={other ? 'Group them' : 'Make the project'} onSubmit={group} onCancel={onClose}>
        <p className="soft">
          A project has the environments and previews of one repository, with their shared variables and limits. Nothing
          changes on a server.
        </p>
        {others.length > 0 && (
          <Select
            label="Project"
            placeholder="A new one of its own"
            options={others.map((each) => [each.id, each.project?.name ?? `A new one, with ${each.name}`])}
            value={otherId}
            onChange={setOtherId}
          />
        )}
        {other && <Field label={`${name} is its`} required value={environment} onChange={setEnvironment} />}
        {!other?.project && <p>{other?.name ?? name} becomes the project’s production.</p>}
      </Form>
    </Dialog>
  );
}

export function UngroupDialog({
  application: { id, name },
  projectId,
  onClose,
}: DialogProps & { projectId: string }): ReactNode {
  const [location, navigate] = useLocation();
  const { answer: project } = useRead(projectRoutes.read, { projectId });
  const isLast = project?.environments.length === 1;
  const filledFrom = project?.environments.find(({ applicationId }) => applicationId === id)?.filledFrom;

  async function ungroup(): Promise<void> {
    await call(projectRoutes.ungroup, { applicationId: id });
    onClose();
    if (isLast && location === projectPath(projectId)) navigate(`/applications/${id}`, { replace: true });
  }

  return (
    <Dialog title={`Take ${name} out of its project?`} onClose={onClose}>
      <Form submit="Take it out" danger disabled={!project} onSubmit={ungroup} onCancel={onClose}>
        <p>It keeps running, and keeps the values of the shared variables as its own.</p>
        {isLast && <p>It is the last one, so the project goes, with its settings for previews.</p>}
        {filledFrom && (
          <p className="panel waiting">
            It has a copy of the data of {filledFrom.application}. Outside a project that allows one, its next release
            or restart has no route out.
          </p>
        )}
      </Form>
    </Dialog>
  );
}
