import './home.css';
import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { counted } from '../../controller/contract/text.ts';
import type { Uptime } from '../../controller/contract/watching.ts';
import { useOverview } from '../api/overview.ts';
import { useRead } from '../api/useRead.ts';
import { ApplicationMenu } from '../application/ApplicationMenu.tsx';
import { serverName } from '../application/server-name.ts';
import { Page } from '../components/Page.tsx';
import { ConditionStatus } from '../components/Status.tsx';
import { describeMode } from '../conversation/ModeButton.tsx';
import { Welcome } from '../first-run/Welcome.tsx';
import { grouped, isPreview, projectPath } from '../projects/members.ts';
import { LeftBehind } from '../server/LeftBehind.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { NeedsYou } from './NeedsYou.tsx';
import { UptimeBars } from './UptimeBars.tsx';

export function HomeScreen(): ReactNode {
  const { applications, alertProblems } = useOverview();
  const { answer: uptime } = useRead(checkRoutes.uptime, {}, { onFocus: true });
  if (applications.length === 0) return <Welcome />;
  const add = (
    <Link href="/applications/new" className="button">
      <Plus size={14} aria-hidden />
      Add application
    </Link>
  );
  return (
    <Page title="Home" wide actions={add}>
      <NeedsYou applications={applications} alertProblems={alertProblems} />
      <LeftBehind />
      <section className="stack" aria-label="Applications">
        <h2>Applications</h2>
        <ul className="list">
          {grouped(applications)
            .flat()
            .filter((each) => !isPreview(each))
            .map((application) => (
              <ApplicationRow key={application.id} application={application} uptime={uptime} />
            ))}
        </ul>
      </section>
    </Page>
  );
}

function ApplicationRow({ application, uptime }: ApplicationProps & { uptime: Uptime | null }): ReactNode {
  const { id, name, host, address, release, condition, permissionMode, project } = application;
  const previews = useOverview().applications.filter((each) => each.project?.parentId === id);
  const facts = [
    project?.environment,
    release && `Release ${release.number} (${release.commit.slice(0, 7)})`,
    serverName(host),
    permissionMode === 'bypass' && describeMode(application),
  ];
  return (
    <li className="home-row home-application row">
      <div className="grow">
        <Link href={`/applications/${id}`} className="home-link clip">
          {name}
        </Link>
        {address && (
          <p className="small clip">
            <a href={address} target="_blank" rel="noreferrer">
              {address.replace(/^https?:\/\/|\/$/g, '')}
            </a>
          </p>
        )}
        <p className="soft small">{facts.filter(Boolean).join(' · ')}</p>
        {project && previews.length > 0 && (
          <Link href={projectPath(project.id)} className="small">
            {counted(previews.length, 'preview')}
          </Link>
        )}
      </div>
      {/* With neither, only its server is checked, which says nothing of the application. */}
      {uptime && (address || release) && <UptimeBars uptime={uptime} applicationId={id} />}
      <ConditionStatus condition={condition} />
      <ApplicationMenu application={application} />
    </li>
  );
}
