import type { ReactNode } from 'react';
import { useLocation } from 'wouter';
import { splitProgramText } from '../../controller/contract/program-text.ts';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { duration } from '../../controller/contract/time.ts';
import { type Incident, isNotice } from '../../controller/contract/watching.ts';
import { call } from '../api/call.ts';
import { Moment } from '../components/Moment.tsx';
import { Problem } from '../components/Problem.tsx';
import { Status } from '../components/Status.tsx';
import { useAction } from '../components/useAction.ts';
import { Findings } from './Findings.tsx';

const endings = { recovered: 'recovered', unwatched: 'no longer checked', superseded: 'ended' };

export function OpenIncident({ incident }: { incident: Incident }): ReactNode {
  const { kind, title, nextStep, startedAt } = incident;
  return (
    <section className={`${isNotice(incident) ? 'waiting' : 'incident'} panel stack`} aria-label="Incident">
      <header className="row">
        <Status tone={isNotice(incident) ? 'warning' : 'bad'}>{kind === 'outage' ? 'Outage' : 'Incident'}</Status>
        <span className="soft small">
          since <Moment at={startedAt} />
        </span>
      </header>
      <div>
        <h2>{splitProgramText(title).sentences}</h2>
        <p>{nextStep}</p>
      </div>
      <Investigate incident={incident} />
    </section>
  );
}

export function PastIncidents({ incidents }: { incidents: Incident[] }): ReactNode {
  if (incidents.length === 0) return null;
  return (
    <section className="stack" aria-label="Past incidents">
      <h2>Past incidents</h2>
      <div className="list past-incidents">
        {incidents.map((incident) => {
          const { id, title, startedAt, endedAt, ending, evidence } = incident;
          const lasted = duration(Date.parse(endedAt ?? startedAt) - Date.parse(startedAt));
          return (
            <details key={id}>
              <summary>
                {splitProgramText(title).sentences}
                <span className="soft small">
                  <Moment at={startedAt} /> · {ending && endings[ending]} after {lasted}
                </span>
              </summary>
              <div className="stack">
                <Findings findings={evidence} past />
                <Investigate incident={incident} />
              </div>
            </details>
          );
        })}
      </div>
    </section>
  );
}

function Investigate({ incident }: { incident: Incident }): ReactNode {
  const { id, applicationId, endedAt, investigatedAt } = incident;
  const { busy, problem, run } = useAction();
  const [, navigate] = useLocation();
  const conversation = `/applications/${applicationId}`;
  const hand = () =>
    call(checkRoutes.investigate, { applicationId, incidentId: id }).then(() => navigate(conversation));
  return (
    <>
      <Problem text={problem} />
      <div className="row">
        <button
          type="button"
          className={endedAt || investigatedAt ? 'button' : 'button primary'}
          disabled={busy}
          onClick={() => run(hand)}
        >
          Investigate
        </button>
        <span className="soft small">
          {investigatedAt ? (
            <>
              Handed to Pi at <Moment at={investigatedAt} />
            </>
          ) : (
            'Hands the incident and its evidence to Pi.'
          )}
        </span>
      </div>
    </>
  );
}
