import { type ReactNode, useState } from 'react';
import type { PreviewItem } from '../../controller/contract/projects.ts';
import { plainText, size } from '../../controller/contract/text.ts';
import { Age, Moment } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { RowActions } from '../components/RowActions.tsx';
import { ConditionStatus, Status } from '../components/Status.tsx';
import { WebLink } from '../components/WebLink.tsx';
import { EndPreviewDialog } from './EndPreviewDialog.tsx';
import { MemberRow } from './MemberRow.tsx';
import type { ProjectProps } from './members.ts';
import { PromoteDialog } from './PromoteDialog.tsx';
import { StartPreviewDialog } from './StartPreviewDialog.tsx';

export function Previews({ project, members }: ProjectProps): ReactNode {
  const { previews, settings } = project;
  const [starting, setStarting] = useState(false);
  return (
    <section className="stack">
      <div className="row">
        <h2>Previews</h2>
        <span className="grow soft small">
          {settings.count === 0
            ? 'Turned off'
            : `${previews.filter(({ state }) => state !== 'ending').length} of ${settings.count}`}
        </span>
        <button type="button" className="button small" onClick={() => setStarting(true)}>
          Start a preview
        </button>
      </div>
      <Problem text={project.pullRequestProblem} />
      <ul className="list" aria-label="Previews">
        {previews.length === 0 && (
          <li className="soft">
            None now. A preview runs a branch for a while, apart from production and its secrets.
          </li>
        )}
        {previews.map((preview) => (
          <Preview key={preview.applicationId} {...{ project, members, preview }} />
        ))}
      </ul>
      {starting && <StartPreviewDialog {...{ project, members }} onClose={() => setStarting(false)} />}
    </section>
  );
}

function Preview({ project, members, preview }: ProjectProps & { preview: PreviewItem }): ReactNode {
  const { applicationId, parentId, ref, state, publicUrl, createdAt, expiresAt, diskBytes, problem } = preview;
  const [open, setOpen] = useState<'update' | 'promote' | 'end' | null>(null);
  const close = () => setOpen(null);
  const application = members.find(({ id }) => id === applicationId);
  const parent = project.environments.find((each) => each.applicationId === parentId);
  const statuses = {
    starting: <Status tone="busy">Starting</Status>,
    ready: application && <ConditionStatus condition={application.condition} />,
    ending: problem ? <Status tone="bad">Not removed yet</Status> : <Status tone="busy">Ending</Status>,
  };
  const actions = (
    <>
      <RowActions
        name={ref}
        actions={{
          Update: state === 'ready' && (() => setOpen('update')),
          Promote: state === 'ready' && (() => setOpen('promote')),
          End: (state !== 'ending' || problem !== null) && (() => setOpen('end')),
        }}
      />
      {open === 'update' && <StartPreviewDialog {...{ project, members, preview }} onClose={close} />}
      {open === 'promote' && (
        <PromoteDialog {...{ project, members }} source={preview} name={ref} to={parentId} onClose={close} />
      )}
      {open === 'end' && application && <EndPreviewDialog application={application} onClose={close} />}
    </>
  );
  return (
    <MemberRow member={preview} title={ref} status={statuses[state]} actions={actions}>
      {publicUrl && (
        <dd>
          <WebLink url={publicUrl} /> <span className="soft">asks for the project’s password</span>
        </dd>
      )}
      <dt>Began</dt>
      <dd>
        <Age at={createdAt} />
        {parent && `, from ${plainText(parent.environment)}`}
        {diskBytes !== null && ` · ${size(diskBytes)} of disk`}
      </dd>
      <dt>Ends</dt>
      <dd>
        {state === 'ending' ? 'As soon as it is off its server' : <Moment at={expiresAt} />}
        <Problem text={problem} />
      </dd>
    </MemberRow>
  );
}
