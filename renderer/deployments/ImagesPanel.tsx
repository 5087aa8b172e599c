import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import type { ImageItem } from '../../controller/contract/images.ts';
import { imageRoutes } from '../../controller/contract/routes/images.ts';
import { sendCommand } from '../api/send-command.ts';
import { useRead } from '../api/useRead.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { Age } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status, type Tone } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { RegistryLogins } from './RegistryLogins.tsx';

const statuses: Record<ImageItem['status'], [Tone, string]> = {
  current: ['good', 'Up to date'],
  newer: ['warning', 'A newer image exists'],
  unknown: ['unknown', 'Could not be checked'],
};

export function ImagesPanel({ application, isRunning }: ApplicationProps & { isRunning: boolean }): ReactNode {
  const { id } = application;
  const { answer, problem } = useRead(imageRoutes.images, { applicationId: id });
  const [dialog, setDialog] = useState<'logins' | 'no-backup' | null>(null);
  const close = () => setDialog(null);
  const command = useAction();
  if (!answer) return <Problem text={problem} />;

  const { check, backsUp, logins } = answer;
  const disabled = application.status !== 'idle' || command.busy;
  const update = () =>
    backsUp === false ? setDialog('no-backup') : command.run(() => sendCommand(application, 'update_images', {}));
  return (
    <section className="panel stack" aria-label="Images">
      <div className="row">
        <h2 className="grow">Images</h2>
        <button type="button" className="button small" onClick={() => setDialog('logins')}>
          Registry logins
        </button>
        {isRunning && (
          <button
            type="button"
            className="button small"
            disabled={disabled}
            onClick={() => command.run(() => sendCommand(application, 'check_images', {}))}
          >
            Look for newer
          </button>
        )}
        {check?.images.some(({ status }) => status === 'newer') && (
          <button type="button" className="button small primary" disabled={disabled} onClick={update}>
            {backsUp ? 'Back up and update' : 'Update'}
          </button>
        )}
      </div>
      {check?.images.map(({ image, status, problem }) => (
        <div key={image}>
          <div className="row">
            <code className="grow clip">{image}</code>
            <Status tone={statuses[status][0]}>{statuses[status][1]}</Status>
          </div>
          {problem && <p className="soft small">{problem}</p>}
        </div>
      ))}
      <p className="soft small">
        {!check && 'Once a day, Hallvi looks for newer images of the tags that a release pulls.'}
        {check?.images.length === 0 && 'This release pulls no image by its tag.'}
        {check && check.images.length > 0 && (
          <>
            Checked <Age at={check.checkedAt} />.
          </>
        )}
        {logins.length > 0 && ` It signs in to ${logins.map(({ registry }) => registry).join(', ')}.`}
      </p>
      <Problem text={command.problem} />
      {dialog === 'logins' && (
        <Dialog title="Registry logins" onClose={close}>
          <RegistryLogins applicationId={id} logins={logins} onDone={close} />
        </Dialog>
      )}
      {dialog === 'no-backup' && (
        <Confirm
          title="Update with no backup?"
          submit="Update with no backup"
          onClose={close}
          onConfirm={() => sendCommand(application, 'update_images', { withoutBackup: true })}
        >
          <p>
            A newer image may change the data for good, and this application has no backup plan.{' '}
            <Link href={`/applications/${id}/backups`}>Make one first</Link>, and the update begins with a backup.
          </p>
        </Confirm>
      )}
    </section>
  );
}
