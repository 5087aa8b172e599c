import './schedules.css';
import { type ReactNode, useState } from 'react';
import { scheduleRoutes } from '../../controller/contract/routes/schedules.ts';
import type { ScheduleItem } from '../../controller/contract/schedules.ts';
import { useRead } from '../api/useRead.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Empty } from '../components/Empty.tsx';
import { Age } from '../components/Moment.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useCommand } from '../conversation/useCommand.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { ScheduleForm } from './ScheduleForm.tsx';
import { SchedulePanel } from './SchedulePanel.tsx';

export function SchedulesScreen({ application }: ApplicationProps): ReactNode {
  const { answer, problem } = useRead(scheduleRoutes.list, { applicationId: application.id });
  const [editing, setEditing] = useState<ScheduleItem | 'new' | null>(null);
  const [removing, setRemoving] = useState<string | null>(null);
  const { send, submit, progress } = useCommand(application);
  const canChange = application.isReleased && application.status === 'idle';
  const button = (label: string, onClick: () => void, kind = 'small') => (
    <button type="button" className={`button ${kind}`} disabled={!canChange} onClick={onClick}>
      {label}
    </button>
  );
  const add = button('Add a job', () => setEditing('new'), 'primary');

  return (
    <Page
      title="Schedules"
      lead="The server runs these by itself, also while this computer is off."
      actions={answer?.schedules.length ? add : null}
      wide
    >
      <Problem text={problem ?? answer?.problem} />
      {progress}
      {answer?.schedules.length === 0 && (
        <Empty title="No scheduled jobs" action={application.isReleased && add}>
          A job is a command that runs by the clock in one of the release’s containers.{' '}
          {application.isReleased ? 'Add one here, or' : 'Deploy first, or'} list it under “schedules” in hallvi.yaml.
        </Empty>
      )}
      {answer?.schedules.map((schedule) => {
        const { name, paused, from } = schedule;
        return (
          <SchedulePanel key={name} applicationId={application.id} schedule={schedule}>
            {button('Run now', () => send('run_schedule', { name }))}
            {button(paused ? 'Resume' : 'Pause', () => send(paused ? 'resume_schedule' : 'pause_schedule', { name }))}
            {from === 'owner' && button('Change', () => setEditing(schedule))}
            {from === 'owner' && button('Remove', () => setRemoving(name), 'small quiet')}
          </SchedulePanel>
        );
      })}
      {answer?.observedAt && answer.schedules.length > 0 && (
        <p className="soft small">
          As the server showed them <Age at={answer.observedAt} />.
        </p>
      )}
      {editing && answer && (
        <Dialog
          title={editing === 'new' ? 'Add a scheduled job' : `Change ${editing.name}`}
          wide
          onClose={() => setEditing(null)}
        >
          <ScheduleForm
            schedule={editing === 'new' ? undefined : editing}
            taken={answer.schedules.map(({ name }) => name)}
            services={answer.services}
            onSubmit={(schedule) => submit('set_schedule', schedule).then(() => setEditing(null))}
            onCancel={() => setEditing(null)}
          />
        </Dialog>
      )}
      {removing && (
        <Confirm
          title={`Remove ${removing}?`}
          submit="Remove"
          onConfirm={() => submit('remove_schedule', { name: removing })}
          onClose={() => setRemoving(null)}
        >
          <p>It will not run again. To keep it for later, pause it.</p>
        </Confirm>
      )}
    </Page>
  );
}
