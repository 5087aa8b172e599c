/** Opening and closing an incident through here writes its event with it. */
import type { Incident } from '../../../contract/watching.ts';
import { findEvent, logEvent } from '../../../ledger/history/log.ts';
import type { Store } from '../../../store/store.ts';
import { closeIncident, openIncident } from '../queries/incidents.ts';

export function beginIncident(store: Store, fields: Parameters<typeof openIncident>[1]): void {
  store.write(() => {
    const { id, applicationId, title, startedAt } = openIncident(store, fields);
    const summary = `The checks confirmed an incident, failing since ${startedAt}: ${title}.`;
    logEvent(store, applicationId, {
      kind: 'observe',
      topic: 'incident',
      subject: id,
      session: id,
      summary,
      causes: [],
    });
  });
}

export function endIncident(store: Store, incident: Incident, ending: NonNullable<Incident['ending']>): void {
  const { id, applicationId, title } = incident;
  store.write(() => {
    closeIncident(store, incident, ending);
    logEvent(store, applicationId, {
      kind: 'observe',
      topic: 'incident',
      subject: id,
      summary: `${ending === 'recovered' ? 'The checks hold again' : 'This is no longer checked'}: ${title}.`,
      causes: [findEvent(store, applicationId, 'incident', id)],
    });
  });
}
