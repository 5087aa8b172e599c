import { type ReactNode, useState } from 'react';
import type { ProjectView } from '../../controller/contract/projects.ts';
import { projectRoutes } from '../../controller/contract/routes/projects.ts';
import { counted } from '../../controller/contract/text.ts';
import { modeLabels } from '../../controller/contract/wire.ts';
import { call } from '../api/call.ts';
import { Confirm } from '../components/Confirm.tsx';
import { Dialog } from '../components/Dialog.tsx';
import { ExactText } from '../components/ExactText.tsx';
import { Moment } from '../components/Moment.tsx';
import { PreviewSettingsForm } from './PreviewSettingsForm.tsx';

export function PreviewSettings({ project }: { project: ProjectView }): ReactNode {
  const { id: projectId, settings, dataConsent } = project;
  const { count, memoryMegabytes, diskMegabytes, hours, mode, routeOut, domain, user, pullRequests } = settings;
  const [open, setOpen] = useState<'edit' | 'withdraw' | null>(null);
  const close = () => setOpen(null);
  const withdraw = () => call(projectRoutes.change, { projectId, body: { dataConsent: false } });
  return (
    <section className="stack" aria-label="Settings for previews">
      <div className="row wraps">
        <h2 className="grow">Settings for previews</h2>
        {dataConsent && (
          <button type="button" className="button small" onClick={() => setOpen('withdraw')}>
            Withdraw consent
          </button>
        )}
        <button type="button" className="button small" onClick={() => setOpen('edit')}>
          Edit settings
        </button>
      </div>
      <dl className="facts panel">
        <dt>Limits</dt>
        <dd>
          {count === 0
            ? 'Previews are turned off'
            : `${count} at a time, each with ${memoryMegabytes} MB of memory and ${diskMegabytes} MB of disk, for ${counted(hours, 'hour')}`}
        </dd>
        <dt>Mode</dt>
        <dd>{mode ? `At most ${modeLabels[mode]}` : 'Never looser than the environment that it is made from'}</dd>
        <dt>Domain</dt>
        <dd>{domain ? `Under ${domain}, for the user ${user} with the password` : 'None, so private links only'}</dd>
        <dt>Pull requests</dt>
        <dd>{pullRequests ? 'Each open one gets a preview' : 'Get no preview'}</dd>
        <dt>Route out</dt>
        <dd>{routeOut ? 'Allowed, also with real data' : 'None for a preview or environment with real data'}</dd>
        <dt>Real data</dt>
        <dd>
          {dataConsent ? (
            <>
              You agreed to copies of it (<Moment at={dataConsent.at} />
              ), {dataConsent.scrub ? 'scrubbed by ' : 'with no scrub command'}
              {dataConsent.scrub && (
                <code>
                  <ExactText text={dataConsent.scrub} />
                </code>
              )}
            </>
          ) : (
            'The next copy of it asks for your consent'
          )}
        </dd>
      </dl>
      {open === 'edit' && (
        <Dialog title="Settings for previews" wide onClose={close}>
          <PreviewSettingsForm project={project} onDone={close} />
        </Dialog>
      )}
      {open === 'withdraw' && (
        <Confirm
          title="Withdraw your consent?"
          submit="Withdraw consent"
          danger={false}
          onConfirm={withdraw}
          onClose={close}
        >
          <p>
            The next copy of a backup asks you again, in every mode. A preview or an environment that has the data
            already keeps it.
          </p>
        </Confirm>
      )}
    </section>
  );
}
