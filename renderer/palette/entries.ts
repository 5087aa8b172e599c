import type { Overview, OwnerApplication } from '../../controller/contract/owner.ts';
import { placesOf } from '../application/places.ts';
import { grouped, isPreview, projectPath } from '../projects/members.ts';
import { sections } from '../settings/sections.ts';
import type { Findable } from './search.ts';

export interface CommandEntry extends Findable {
  application: OwnerApplication;
}
export type Entry = CommandEntry | (Findable & { path: string });

/** All that the palette reaches. What is near comes first: `current` is the application on show. */
export function entriesOf({ applications, commands }: Overview, current: OwnerApplication | undefined): Entry[] {
  const others = applications.filter((each) => each !== current);
  const commandsOf = (application: OwnerApplication): Entry[] =>
    commands
      .filter(({ inPreviews }) => inPreviews || !isPreview(application))
      // Two commands can share their words, and differ by what follows.
      .filter(({ slash }, at, all) => all.findIndex((each) => each.slash === slash) === at)
      .map(({ slash, help }) => ({ title: slash, within: application.name, help, application }));
  const projects = grouped(applications).flatMap(([first]) => first?.project ?? []);
  return [
    ...(current ? screensOf(current) : []),
    ...applications.map(({ id, name }) => ({ title: name, within: 'Application', path: `/applications/${id}` })),
    ...projects.map(({ id, name }) => ({ title: name, within: 'Project', path: projectPath(id) })),
    { title: 'Home', within: 'Hallvi', path: '/' },
    { title: 'Servers', within: 'Hallvi', keywords: 'load disk costs clusters', path: '/servers' },
    { title: 'Add an application', within: 'Hallvi', keywords: 'new create', path: '/applications/new' },
    ...(current ? commandsOf(current) : []),
    ...sections.map(({ title, keywords, path }) => ({ title, keywords, within: 'Settings', path: `/settings${path}` })),
    ...others.flatMap(screensOf),
    ...others.flatMap(commandsOf),
  ];
}

function screensOf(application: OwnerApplication): Entry[] {
  return placesOf(application).flatMap((place) =>
    place.views.map(({ path, title = '', keywords }, at) => {
      const isPlace = at === 0 && !place.hasSideList;
      return {
        title: isPlace ? place.title : title,
        within: place.hasSideList ? `${application.name} › ${place.title}` : application.name,
        keywords: `${title} ${keywords ?? ''}`,
        path: `/applications/${application.id}${path}`,
      };
    }),
  );
}
