import type { ReactNode } from 'react';
import { appLink } from '../../controller/contract/app-link.ts';
import { settingsRoutes } from '../../controller/contract/routes/settings.ts';
import { useRead } from '../api/useRead.ts';

/** For a page that is not signed in. A headless Hallvi has no app, so there it shows nothing. */
export function ShowInApp(): ReactNode {
  const { answer } = useRead(settingsRoutes.isDesktopRunning);
  if (!answer?.running) return null;
  return (
    <p>
      <a className="button primary" href={appLink(location.pathname + location.search)}>
        Show this in the Hallvi app
      </a>
    </p>
  );
}
