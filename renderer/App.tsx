import type { ReactNode } from 'react';
import { Redirect, Route, Switch, useRoute } from 'wouter';
import { AddApplicationScreen } from './add-application/AddApplicationScreen.tsx';
import { useLoadedOverview } from './api/overview.ts';
import { useSession } from './api/session.ts';
import { ApplicationLayout } from './application/ApplicationLayout.tsx';
import { HomeScreen } from './home/HomeScreen.tsx';
import { ApprovalScreen } from './phone/ApprovalScreen.tsx';
import { ProjectScreen } from './projects/ProjectScreen.tsx';
import { ReviewScreen } from './review/ReviewScreen.tsx';
import { ServersScreen } from './server/ServersScreen.tsx';
import { SettingsLayout } from './settings/SettingsLayout.tsx';
import { NotFound } from './shell/NotFound.tsx';
import { Shell } from './shell/Shell.tsx';
import { WithApplication } from './shell/WithApplication.tsx';
import { SignInScreen } from './sign-in/SignInScreen.tsx';

export function App(): ReactNode {
  const session = useSession();
  const loaded = useLoadedOverview(session.state === 'signed-in');
  const [, review] = useRoute('/review/:id');
  if (session.state === 'signed-out') return <SignInScreen setupLink={session.setupLink} problem={session.problem} />;
  if (session.state === 'starting' || !loaded) return null;
  if (review) return <ReviewScreen id={review.id} />;

  return (
    <Shell>
      <Switch>
        <Route path="/" component={HomeScreen} />
        <Route path="/welcome/model">
          <Redirect replace to="/settings/model" />
        </Route>
        <Route path="/applications/new/:id?" component={AddApplicationScreen} />
        <Route path="/applications/:id/approvals/:executionId">
          {({ id }) => <WithApplication id={id} screen={ApprovalScreen} />}
        </Route>
        <Route path="/applications/:id/*?">{({ id }) => <WithApplication id={id} screen={ApplicationLayout} />}</Route>
        <Route path="/projects/:id">{({ id }) => <ProjectScreen key={id} id={id} />}</Route>
        <Route path="/servers" component={ServersScreen} />
        <Route path="/settings/servers">
          <Redirect replace to="/servers" />
        </Route>
        <Route path="/settings/:section?" component={SettingsLayout} />
        <Route component={NotFound} />
      </Switch>
    </Shell>
  );
}
