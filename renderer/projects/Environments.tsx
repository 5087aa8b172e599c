import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { type EnvironmentItem, production } from '../../controller/contract/projects.ts';
import { plainText } from '../../controller/contract/text.ts';
import { ApplicationMenu } from '../application/ApplicationMenu.tsx';
import { Confirm } from '../components/Confirm.tsx';
import { RowActions } from '../components/RowActions.tsx';
import { ConditionStatus } from '../components/Status.tsx';
import { describeMode } from '../conversation/ModeButton.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { submitAndFollow } from './followed.ts';
import { MemberRow } from './MemberRow.tsx';
import type { ProjectProps } from './members.ts';
import { PromoteDialog } from './PromoteDialog.tsx';

export function Environments({ project, members }: ProjectProps): ReactNode {
  return (
    <section className="stack">
      <h2>Environments</h2>
      <ul className="list" aria-label="Environments">
        {project.environments.map((item) => {
          const application = members.find(({ id }) => id === item.applicationId);
          return application && <Environment key={application.id} {...{ project, members, item, application }} />;
        })}
      </ul>
    </section>
  );
}

function Environment({
  project,
  members,
  item,
  application,
}: ProjectProps & ApplicationProps & { item: EnvironmentItem }): ReactNode {
  const { environment, release, branch, server } = item;
  const [open, setOpen] = useState<'promote' | 'refresh' | null>(null);
  const close = () => setOpen(null);
  const isProduction = environment === production;
  const hasProduction = project.environments.some((each) => each.environment === production);
  const actions = (
    <>
      {!release && (
        <Link href={`/applications/${application.id}/deployments`} className="button quiet small">
          Go to Deployments
        </Link>
      )}
      <RowActions
        name={environment}
        actions={{
          'Refresh data': !isProduction && hasProduction && (() => setOpen('refresh')),
          Promote: !isProduction && release !== null && project.environments.length > 1 && (() => setOpen('promote')),
        }}
      />
      <ApplicationMenu application={application} />
      {open === 'promote' && (
        <PromoteDialog {...{ project, members }} source={item} name={environment} onClose={close} />
      )}
      {open === 'refresh' && (
        <Confirm
          title={`Replace the data of ${environment}?`}
          submit="Replace its data"
          onConfirm={() => submitAndFollow(application, 'refresh', {})}
          onClose={close}
        >
          <p>
            All that {application.name} has stored is replaced with production’s newest backup, after the recipe’s scrub
            command if it has one.{' '}
            {project.settings.routeOut
              ? 'It keeps its route out, so it could reach real customers.'
              : 'It then has no route out, so it cannot reach real customers.'}
          </p>
        </Confirm>
      )}
    </>
  );
  const status = <ConditionStatus condition={application.condition} />;
  return (
    <MemberRow member={item} title={environment} status={status} actions={actions}>
      <dt>Set up</dt>
      <dd>
        {application.repositoryUrl && `Deploys ${branch ? plainText(branch) : 'the default branch'} · `}
        {server ?? 'No server yet'} · {describeMode(application)}
      </dd>
    </MemberRow>
  );
}
