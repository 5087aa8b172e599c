import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { releaseRoutes } from '../../controller/contract/routes/releases.ts';
import { setupRoutes } from '../../controller/contract/routes/setup.ts';
import { AdoptForm } from '../adoption/AdoptForm.tsx';
import { useDraft } from '../api/drafts.ts';
import { useRead } from '../api/useRead.ts';
import { Form } from '../components/Form.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { RecipeChoices } from '../deployments/RecipeChoices.tsx';
import { RepositoryToken } from '../secrets/RepositoryToken.tsx';
import { Adjustments } from './Adjustments.tsx';
import { Forecast } from './Forecast.tsx';
import { MissingValues } from './MissingValues.tsx';
import { adoptsDraft, deployFirst, readSetup, type StepProps, setupPath } from './steps.ts';

export function ReviewStep(props: StepProps): ReactNode {
  const { application, setup } = props;
  const [adopts, setAdopts] = useDraft(adoptsDraft(application.id), setup.adopts);
  const canDeployInstead = setup.source.kind !== 'none' && !setup.adopts;
  if (adopts) return <ReviewRunning {...props} onCancel={canDeployInstead ? () => setAdopts(false) : undefined} />;
  const adoptInstead = application.host && (
    <button type="button" className="button quiet" onClick={() => setAdopts(true)}>
      Adopt what already runs instead
    </button>
  );
  if (setup.source.kind !== 'none') return <ReviewSource {...props} adoptInstead={adoptInstead} />;
  return (
    <>
      <p>
        It has nothing to deploy yet. You can run commands on its server, or give it an address to watch in its
        Settings.
      </p>
      <div className="row wraps">
        <Link href={`/applications/${application.id}`} className="button primary">
          Open {application.name}
        </Link>
        {adoptInstead}
      </div>
    </>
  );
}

function ReviewRunning({ application, setup, go, onCancel }: StepProps & { onCancel?(): void }): ReactNode {
  if (!application.host)
    return (
      <Form submit="Choose a server" onSubmit={async () => go('where')}>
        <p>Hallvi lists what already runs once it knows the server.</p>
      </Form>
    );
  return (
    <AdoptForm
      application={application}
      requestKey={setup.nextRequestKey}
      onCancel={onCancel}
      onSent={() => readSetup(application.id).then(() => go('deploy'))}
    />
  );
}

function ReviewSource({ application, setup, go, adoptInstead }: StepProps & { adoptInstead: ReactNode }): ReactNode {
  const { id: applicationId, host, repositoryUrl } = application;
  const [round, setRound] = useState(0);
  const [hasUnsaved, setHasUnsaved] = useState(false);
  const { answer, problem } = useRead(setupRoutes.findings, { applicationId }, { dependsOn: round });
  const recipe = useRead(releaseRoutes.deployments, { applicationId }).answer?.recipe;
  if (!(answer || problem) || !recipe) return <Status tone="busy">Reading what it runs</Status>;

  const { missing = [], choices = [], release } = answer ?? {};
  const obstacle = problem ?? answer?.problem;
  const lacksValues = hasUnsaved || missing.some(({ required }) => required);
  async function deploy(): Promise<void> {
    await deployFirst({ application, setup, go });
    go('deploy');
  }

  return (
    <>
      {release && <Forecast release={release} isRepository={repositoryUrl !== null} />}
      {choices.length > 0 ? (
        <div className="stack">
          <p>{obstacle}</p>
          <RecipeChoices applicationId={applicationId} recipe={recipe} choices={choices} />
        </div>
      ) : (
        <Problem text={obstacle} />
      )}
      {obstacle && /access token/.test(obstacle) && <RepositoryToken applicationId={applicationId} />}
      {missing.length > 0 && (
        <MissingValues applicationId={applicationId} missing={missing} onUnsaved={setHasUnsaved} />
      )}
      <Adjustments application={application} recipe={recipe} />
      <Form
        submit={host ? 'Deploy' : 'Choose a server'}
        disabled={host !== null && (Boolean(obstacle) || lacksValues)}
        onSubmit={host ? deploy : async () => go('where')}
        actions={
          <>
            {repositoryUrl && (
              <button type="button" className="button" onClick={() => setRound(round + 1)}>
                Read it again
              </button>
            )}
            <Link href={setupPath(applicationId, 'what')} className="button">
              {setup.source.kind === 'compose' ? 'Edit the file' : `Change the ${setup.source.kind}`}
            </Link>
            {adoptInstead}
          </>
        }
      >
        {host && !obstacle && lacksValues && <p className="soft">Save the missing values first.</p>}
      </Form>
    </>
  );
}
