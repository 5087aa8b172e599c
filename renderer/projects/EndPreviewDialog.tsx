import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { useOverview } from '../api/overview.ts';
import { Confirm } from '../components/Confirm.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { submitAndFollow } from './followed.ts';
import { projectPath } from './members.ts';

/** It leads to the project's screen, since the request is the parent's and the preview's own screens go with it. */
export function EndPreviewDialog({ application, onClose }: ApplicationProps & { onClose(): void }): ReactNode {
  const { id, name, project } = application;
  const parent = useOverview().applications.find((each) => each.id === project?.parentId);
  const [location, navigate] = useLocation();
  if (!project || !parent) return null;

  const end = async () => {
    await submitAndFollow(parent, 'end_preview', { ref: id });
    if (location !== projectPath(project.id)) navigate(projectPath(project.id));
  };
  return (
    <Confirm title={`End the preview ${name}?`} submit="End preview" onConfirm={end} onClose={onClose}>
      <p>It is taken off its server with all that it has stored, and its conversation goes too. Its branch stays.</p>
    </Confirm>
  );
}
