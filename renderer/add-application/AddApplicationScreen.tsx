import './add-application.css';
import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link, Redirect, useLocation, useParams, useSearchParams } from 'wouter';
import type { OwnerApplication } from '../../controller/contract/owner.ts';
import { setupRoutes } from '../../controller/contract/routes/setup.ts';
import { useOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { Form } from '../components/Form.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { SampleOffer } from '../first-run/SampleOffer.tsx';
import { type ApplicationProps, WithApplication } from '../shell/WithApplication.tsx';
import { DeployStep } from './DeployStep.tsx';
import { NextSteps } from './NextSteps.tsx';
import { isUnderWay, useOutcome } from './RequestProgress.tsx';
import { ReviewStep } from './ReviewStep.tsx';
import { openSteps, type Step, type StepProps, setupPath, steps } from './steps.ts';
import { useUnfinished } from './unfinished.ts';
import { NewSource, WhatStep } from './WhatStep.tsx';
import { WhereStep } from './WhereStep.tsx';

/** The guided path. The first step adds the application, and the others act on it, so leaving loses nothing. */
export function AddApplicationScreen(): ReactNode {
  const { id } = useParams<{ id?: string }>();
  const unfinished = useUnfinished(useOverview().applications);
  if (id) return <WithApplication id={id} screen={SetUp} />;
  return (
    <Page title="Add an application" lead="Nothing is installed or changed on a server until you approve it.">
      <StepList current="what" />
      {unfinished.length > 0 && (
        <p className="panel">
          Not deployed yet:{' '}
          {unfinished.map(({ id, name }, at) => (
            <span key={id}>
              {at > 0 && ', '}
              <Link href={setupPath(id)}>continue with {name}</Link>
            </span>
          ))}
          .
        </p>
      )}
      <NewSource />
      <SampleOffer />
    </Page>
  );
}

const screens = { what: WhatStep, where: WhereStep, review: ReviewStep, deploy: DeployStep, next: NextSteps };

function SetUp({ application }: ApplicationProps): ReactNode {
  const { id, name, host, approvals } = application;
  const [, navigate] = useLocation();
  const [search] = useSearchParams();
  const { answer: setup, problem } = useRead(setupRoutes.read, { applicationId: id });
  const release = useOutcome(application, setup?.releaseRequest ?? null);
  if (!setup) return <Problem text={problem} />;

  const open = openSteps(application, setup);
  const step = open.find((each) => each === search.get('step'));
  if (!step) {
    const needsServer = !host || approvals.some(({ tool }) => tool === 'install_docker' || tool === 'rent_server');
    return <Redirect replace href={setupPath(id, needsServer ? 'where' : open.at(-1))} />;
  }
  const Screen = isUnderWay(release) && step !== 'deploy' && step !== 'next' ? Releasing : screens[step];
  return (
    <Page key={step} title={`Add ${name}`} lead="You can leave at any step, and come back to it.">
      <StepList current={step} application={application} open={open} />
      <Screen application={application} setup={setup} go={(next) => navigate(setupPath(id, next))} />
    </Page>
  );
}

/** In place of the earlier steps, since a deployment keeps the source and the server that it was asked with. */
function Releasing({ go }: StepProps): ReactNode {
  return (
    <Form submit="See the deployment" onSubmit={async () => go('deploy')}>
      <p>A deployment has been asked for. Decline or stop it to change something first.</p>
    </Form>
  );
}

interface StepListProps {
  current: Step;
  application?: OwnerApplication;
  open?: Step[];
}

function StepList({ current, application, open = [] }: StepListProps): ReactNode {
  const { host, isReleased } = application ?? {};
  const done = {
    what: application,
    where: host,
    review: isReleased || open.includes('deploy'),
    deploy: isReleased,
    next: false,
  };
  return (
    <nav aria-label="Steps" className="setup-steps">
      <ol>
        {(Object.keys(steps) as Step[]).map((step, at) => (
          <li key={step} aria-current={step === current ? 'step' : undefined}>
            <span className="step-mark">
              {done[step] && step !== current ? <Check size={12} aria-label="Done" /> : at + 1}
            </span>
            {application && open.includes(step) && step !== current ? (
              <Link href={setupPath(application.id, step)}>{steps[step]}</Link>
            ) : (
              steps[step]
            )}
          </li>
        ))}
      </ol>
    </nav>
  );
}
