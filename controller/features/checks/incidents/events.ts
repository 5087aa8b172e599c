/** Opening and closing an incident through here writes its event with it. */
import { dateAndTime } from '../../../contract/time.ts';
import type { Incident } from '../../../contract/watching.ts';
import { type Cause, findEvent, logEvent } from '../../../ledger/history/log.ts';
import type { Store } from '../../../store/store.ts';
import { type Closing, closeIncident, openIncident } from '../queries/incidents.ts';

const beginnings: Record<Incident['raisedBy'], (since: string) => string> = {
  checks: (since) => `The checks confirmed an incident, failing since ${since}: `,
  server: (since) => `The server raised an incident that began at ${since}: `,
  deployment: () => '',
};

const endings = {
  recovered: 'The incident is over',
  unwatched: 'What failed is no longer checked',
  superseded: 'The incident no longer applies',
};

export function beginIncident(
  store: Store,
  fields: Parameters<typeof openIncident>[1],
  causes: Cause[] = [],
): Incident {
  return store.write(() => {
    const incident = openIncident(store, fields);
    const { id, applicationId, title, startedAt, raisedBy } = incident;
    const summary = `${beginnings[raisedBy](dateAndTime(startedAt))}${title}.`;
    logEvent(store, applicationId, { kind: 'observe', topic: 'incident', subject: id, session: id, summary, causes });
    return incident;
  });
}

export function endIncident(store: Store, incident: Incident, closing: Closing): void {
  const { id, applicationId, title } = incident;
  store.write(() => {
    closeIncident(store, incident, closing);
    logEvent(store, applicationId, {
      kind: 'observe',
      topic: 'incident',
      subject: id,
      summary: `${endings[closing.ending]}${closing.at ? `, as of ${dateAndTime(closing.at)}` : ''}. The alert was “${title}”.`,
      causes: [findEvent(store, applicationId, 'incident', id)],
    });
  });
}
