import { randomUUID } from 'node:crypto';
import { Refusal } from '../../contract/refusal.ts';
import { checkRoutes } from '../../contract/routes/checks.ts';
import { findEvent } from '../../ledger/history/log.ts';
import { readSetting } from '../../store/settings.ts';
import { applicationOf, handle } from '../feature.ts';
import { health } from './health.ts';
import { saveAlerts, saveWebhook } from './incidents/destinations.ts';
import { investigate } from './incidents/investigate.ts';
import { type Message, post } from './incidents/webhook.ts';
import { findIncident } from './queries/incidents.ts';
import { uptime } from './uptime.ts';

const testMessage: Message = {
  event: 'test',
  kind: null,
  application: null,
  title: 'This is a test',
  text: 'Hallvi will tell you here of outages and waiting approvals',
  link: null,
};

export const handlers = [
  handle(checkRoutes.health, (request, backend) => {
    const { span } = request.query();
    return health(backend, applicationOf(request, backend), span);
  }),
  handle(checkRoutes.uptime, (_, { store }) => uptime(store)),
  handle(checkRoutes.investigate, (request, backend) => {
    const { store, operator } = backend;
    const incident = findIncident(store, applicationOf(request, backend).id, request.params.incidentId);
    if (!incident) throw new Refusal(404, 'This application has no such incident.');
    const requestKey = randomUUID();
    const causes = [findEvent(store, incident.applicationId, 'incident', incident.id)];
    investigate(store, incident, (chat, message) =>
      operator.send(chat, { message, requestKey, delivery: 'next', origin: 'owner', causes }),
    );
    return { requestKey };
  }),
  handle(checkRoutes.webhook, (_, { store }) => ({ webhook: readSetting(store, 'webhook') })),
  // It is kept only once a first message has got through.
  handle(checkRoutes.saveWebhook, async ({ body, signal }, backend) => {
    const destination = await body();
    const failure = await post(destination, testMessage, signal);
    if (failure) throw new Refusal(400, `The test message was not delivered: ${failure.problem}`);
    saveWebhook(backend, destination);
  }),
  handle(checkRoutes.removeWebhook, (_, backend) => saveWebhook(backend, null)),
  // The server tries these, at /watch on. This computer may have no way to them.
  handle(checkRoutes.saveAlerts, async (request, backend) =>
    saveAlerts(backend, applicationOf(request, backend).id, await request.body()),
  ),
  handle(checkRoutes.removeAlerts, (request, backend) => saveAlerts(backend, applicationOf(request, backend).id, null)),
];
