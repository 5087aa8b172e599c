import { randomUUID } from 'node:crypto';
import { findEvent } from '../../ledger/history/log.ts';
import type { Services } from '../../operator/command.ts';
import type { Operator } from '../../operator/operator.ts';
import { investigateAsAsked, type Send } from './incidents/investigate.ts';
import { tellWebhook } from './incidents/notifications.ts';
import { awaitingApproval } from './queries/incidents.ts';
import { type Schedule, startChecks } from './schedule.ts';

/** Starts the checks, the investigation of their incidents, and the webhook’s notifications. */
export function startWatching(services: Services, operator: Operator): Schedule {
  const send: Send = (chat, message, { id, applicationId }) =>
    operator.send(chat, {
      message,
      requestKey: randomUUID(),
      delivery: 'next',
      origin: 'hallvi',
      causes: [findEvent(services.store, applicationId, 'incident', id)],
    });
  const waiting = () => awaitingApproval(services.store).filter((call) => operator.drives(call));
  const schedule = startChecks(services);
  const stops = [
    schedule.close,
    investigateAsAsked(services.store, send, services.log),
    tellWebhook({ ...services, waiting }),
  ];
  return {
    ...schedule,
    close() {
      for (const stop of stops) stop();
    },
  };
}
