import type { ReactNode } from 'react';
import type { DesktopSettings } from '../../controller/contract/desktop.ts';
import { settingsRoutes } from '../../controller/contract/routes/settings.ts';
import { call } from '../api/call.ts';
import { useRead } from '../api/useRead.ts';
import { Empty } from '../components/Empty.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

export function DesktopSection(): ReactNode {
  const { answer, problem } = useRead(settingsRoutes.desktop);
  return (
    <Page title="Desktop" lead="Agents get answers only while Hallvi runs. Closing its window leaves it in the tray.">
      <Problem text={problem} />
      {answer?.settings && <Switches {...answer.settings} />}
      {answer?.settings === null && (
        <Empty title="This Hallvi runs headless">
          It has no tray and sends no notifications. <code>hallvi start</code> runs it in the background.
        </Empty>
      )}
    </Page>
  );
}

function Switches({ startAtLogin, notifications, notificationProblem }: DesktopSettings): ReactNode {
  const { problem, run } = useAction();
  const change = (changes: Partial<DesktopSettings>) =>
    run(() => call(settingsRoutes.changeDesktop, { body: changes }));
  return (
    <>
      <Problem text={problem} />
      <section className="panel stack">
        <h2>Starting</h2>
        <Switch on={startAtLogin} onChange={(on) => change({ startAtLogin: on })}>
          Start at login, in the tray
        </Switch>
      </section>
      <section className="panel stack">
        <h2>Notifications</h2>
        <Problem text={notificationProblem} />
        <Switch
          on={notifications.waiting}
          onChange={(waiting) => change({ notifications: { ...notifications, waiting } })}
        >
          When an approval, a question, a handoff or interrupted work waits for me
        </Switch>
        <Switch
          on={notifications.trouble}
          onChange={(trouble) => change({ notifications: { ...notifications, trouble } })}
        >
          When an application is in trouble
        </Switch>
        <p className="soft small">The tray icon shows both, whatever you choose here.</p>
      </section>
    </>
  );
}

function Switch({ on, onChange, children }: { on: boolean; onChange(on: boolean): void; children: string }): ReactNode {
  return (
    <label className="row">
      <input type="checkbox" checked={on} onChange={(event) => onChange(event.target.checked)} />
      {children}
    </label>
  );
}
