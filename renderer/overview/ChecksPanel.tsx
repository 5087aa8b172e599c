import type { ReactNode } from 'react';
import { duration } from '../../controller/contract/time.ts';
import type { Health } from '../../controller/contract/watching.ts';
import { sendCommand } from '../api/send-command.ts';
import { Empty } from '../components/Empty.tsx';
import { Problem } from '../components/Problem.tsx';
import { ConditionStatus } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { Findings } from './Findings.tsx';

/** The answer to "is it well?", with the checks that it rests on. */
export function ChecksPanel({ application, health }: ApplicationProps & { health: Health }): ReactNode {
  const { condition, status, troubles } = application;
  const { watched, findings, incidents, stale, checkedAt, checkIntervalSeconds } = health;
  const { busy, problem, run } = useAction();
  if (!watched && findings.length === 0) {
    return (
      <Empty title="Nothing to check yet">
        Deploy it, choose a server, or give its address in Settings, General. Hallvi then checks it by itself.
      </Empty>
    );
  }
  const failedSince = troubles.some(({ kind, since }) => kind === 'outage' && (since ?? '') > (checkedAt ?? ''));
  const every = checkIntervalSeconds < 10 ? `${checkIntervalSeconds} s` : duration(checkIntervalSeconds * 1_000);
  return (
    <section className="checks-panel panel stack" aria-label="Checks">
      <header className="row">
        {incidents.some(({ endedAt }) => !endedAt) ? <h2>Checks</h2> : <ConditionStatus condition={condition} />}
        <span className="grow" />
        {watched && <span className="soft small">Checked every {every}</span>}
        <button
          type="button"
          className="button small"
          // Behind other work it would only wait in the queue.
          disabled={busy || status !== 'idle'}
          onClick={() => run(() => sendCommand(application, 'run_checks', {}))}
        >
          Check now
        </button>
      </header>
      <Problem text={problem} />
      {findings.length > 0 ? (
        <Findings findings={findings} past={stale || failedSince} />
      ) : (
        <p className="soft">Hallvi’s regular checks begin in a moment.</p>
      )}
    </section>
  );
}
