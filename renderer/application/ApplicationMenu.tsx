import { Ellipsis } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import type { Downtime } from '../../controller/contract/downtime.ts';
import { Menu, MenuItem } from '../components/Menu.tsx';
import { DowntimeDialog } from '../downtime/DowntimeDialog.tsx';
import { AddEnvironmentDialog } from '../projects/AddEnvironmentDialog.tsx';
import { EndPreviewDialog } from '../projects/EndPreviewDialog.tsx';
import { GroupDialog, UngroupDialog } from '../projects/GroupingDialogs.tsx';
import { isPreview } from '../projects/members.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { RemoveDialog } from './RemoveDialog.tsx';
import { RenameDialog } from './RenameDialog.tsx';

type Task = 'rename' | 'environment' | 'group' | 'ungroup' | 'end' | 'remove' | Downtime['kind'];

export function ApplicationMenu({ application }: ApplicationProps): ReactNode {
  const [open, setOpen] = useState<Task | null>(null);
  const [, navigate] = useLocation();
  const close = () => setOpen(null);
  const showRequest = () => {
    close();
    navigate(`/applications/${application.id}`);
  };
  const { isReleased, downtimes, address, project } = application;
  const isIn = (wanted: Downtime['kind']) => downtimes.some(({ kind }) => kind === wanted);
  const button = (
    <button type="button" className="button quiet" aria-label={`Actions for ${application.name}`}>
      <Ellipsis size={16} aria-hidden />
    </button>
  );
  return (
    <>
      <Menu button={button} align="end">
        <MenuItem onSelect={() => setOpen('rename')}>Rename…</MenuItem>
        {isPreview(application) ? (
          <>
            <MenuItem onSelect={() => setOpen('end')}>End preview…</MenuItem>
            <MenuItem onSelect={() => setOpen('remove')}>Forget it, if its server is lost…</MenuItem>
          </>
        ) : (
          <>
            <MenuItem onSelect={() => setOpen('environment')}>Add an environment…</MenuItem>
            <MenuItem onSelect={() => setOpen(project ? 'ungroup' : 'group')}>
              {project ? 'Take out of its project…' : 'Put in a project…'}
            </MenuItem>
            <hr />
            {isReleased && address?.startsWith('https:') && !isIn('maintenance') && (
              <MenuItem onSelect={() => setOpen('maintenance')}>Maintenance page…</MenuItem>
            )}
            {isReleased && !isIn('down') && <MenuItem onSelect={() => setOpen('down')}>Stop application…</MenuItem>}
            {(isReleased || isIn('teardown')) && <MenuItem onSelect={() => setOpen('teardown')}>Tear down…</MenuItem>}
            <MenuItem onSelect={() => setOpen('remove')}>Remove…</MenuItem>
          </>
        )}
      </Menu>
      {open === 'rename' && <RenameDialog application={application} onClose={close} />}
      {open === 'environment' && <AddEnvironmentDialog application={application} onClose={close} />}
      {open === 'group' && <GroupDialog application={application} onClose={close} />}
      {open === 'ungroup' && project && (
        <UngroupDialog application={application} projectId={project.id} onClose={close} />
      )}
      {open === 'end' && <EndPreviewDialog application={application} onClose={close} />}
      {(open === 'maintenance' || open === 'down' || open === 'teardown') && (
        <DowntimeDialog kind={open} application={application} onClose={close} onSent={showRequest} />
      )}
      {open === 'remove' && <RemoveDialog application={application} onClose={close} />}
    </>
  );
}
