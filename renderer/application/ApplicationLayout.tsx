import './application.css';
import { ArrowUpRight } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { Link, Redirect, useLocation, useSearch } from 'wouter';
import { SetupBar } from '../add-application/SetupBar.tsx';
import { ConditionStatus } from '../components/Status.tsx';
import { DowntimeBar } from '../downtime/DowntimeBar.tsx';
import { PreviewBar } from '../projects/PreviewBar.tsx';
import { NotFound } from '../shell/NotFound.tsx';
import { SideList } from '../shell/SideList.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { ApplicationMenu } from './ApplicationMenu.tsx';
import { type Place, placesOf, redirects, type View } from './places.ts';

export function ApplicationLayout({ application }: ApplicationProps): ReactNode {
  const [location] = useLocation();
  const search = useSearch();
  const base = `/applications/${application.id}`;
  const wanted = location.slice(base.length).replace(/\/$/, '');
  const moved = redirects.get(wanted);
  if (moved) return <Redirect replace to={base + moved + (search && (moved.includes('?') ? '&' : '?') + search)} />;

  const places = placesOf(application);
  const place = places.find(({ views }) => views.some(({ path }) => path === wanted));
  const view = place?.views.find(({ path }) => path === wanted);
  const screen = view ? <view.screen application={application} /> : <NotFound />;
  return (
    <>
      <header className="sheet-header">
        <div className="row">
          <h1 className="clip">{application.name}</h1>
          <ConditionStatus condition={application.condition} />
          <span className="grow" />
          {application.address && (
            <a
              href={application.address}
              title={application.address}
              target="_blank"
              rel="noreferrer"
              className="button quiet small"
            >
              Visit
              <ArrowUpRight size={13} aria-hidden />
            </a>
          )}
          <ApplicationMenu application={application} />
        </div>
        <Tabs base={base} places={places} place={place} view={view} />
      </header>
      {application.project?.parentId && <PreviewBar application={application} projectId={application.project.id} />}
      <DowntimeBar application={application} />
      {place?.title !== 'Deployments' && <SetupBar application={application} />}
      {place?.hasSideList ? (
        <SideList label={`Settings of ${application.name}`} base={base} groups={[place]} current={view}>
          {screen}
        </SideList>
      ) : (
        screen
      )}
    </>
  );
}

interface TabsProps {
  base: string;
  places: Place[];
  place: Place | undefined;
  view: View | undefined;
}

function Tabs({ base, places, place, view }: TabsProps): ReactNode {
  const row = useRef<HTMLElement>(null);
  const title = place?.title;
  useEffect(() => {
    if (title) row.current?.querySelector('[aria-current]')?.scrollIntoView({ block: 'nearest', inline: 'center' });
  }, [title]);
  return (
    <div className="tab-row">
      <nav ref={row} className="tabs" aria-label="Tabs">
        {places.map((each) => (
          <Link key={each.title} href={base + each.views[0]?.path} aria-current={each === place ? 'page' : undefined}>
            {each.title}
          </Link>
        ))}
      </nav>
      {place && !place.hasSideList && place.views.length > 1 && (
        <nav className="views" aria-label={`Views of ${place.title}`}>
          {place.views.map((each) => (
            <Link key={each.path} href={base + each.path} aria-current={each === view ? 'page' : undefined}>
              {each.title}
            </Link>
          ))}
        </nav>
      )}
    </div>
  );
}
