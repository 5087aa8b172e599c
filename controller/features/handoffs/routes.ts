import type { HandoffItem } from '../../contract/handoffs.ts';
import { Refusal } from '../../contract/refusal.ts';
import { handoffRoutes } from '../../contract/routes/handoffs.ts';
import type { Backend } from '../feature.ts';
import { applicationOf, handle } from '../feature.ts';
import { openHub } from './connection.ts';
import { inspectHandoff } from './inspect.ts';
import { decideHandoff } from './lifecycle.ts';
import { findHandoff, listHandoffs } from './queries.ts';
import { handoffItem, hubNotConnected } from './views.ts';

export const handlers = [
  handle(handoffRoutes.list, (request, backend) => ({
    handoffs: listHandoffs(backend.store, applicationOf(request, backend).id).map((each) => handoffItem(backend, each)),
  })),
  handle(handoffRoutes.decide, async (request, backend) => {
    const decision = await request.body();
    const handoff = handoffOf(request, backend);
    if (handoff.sending) throw new Refusal(409, 'This handoff is being sent. Decide once it has gone, or press Stop.');
    decideHandoff(backend, handoff, decision);
    return handoffOf(request, backend);
  }),
  handle(handoffRoutes.checkNow, async (request, backend) => {
    const handoff = handoffOf(request, backend);
    const absent = hubNotConnected(backend, handoff);
    if (absent) throw new Refusal(409, absent);
    if (handoff.sessionId) await inspectHandoff(backend, openHub(backend, request.signal), handoff.id, request.signal);
    return request.signal.aborted ? undefined : handoffOf(request, backend);
  }),
];

function handoffOf(request: { params: { applicationId: string; handoffId: string } }, backend: Backend): HandoffItem {
  const handoff = findHandoff(backend.store, request.params.handoffId);
  if (handoff?.applicationId !== applicationOf(request, backend).id)
    throw new Refusal(404, 'This application has no such handoff.');
  return handoffItem(backend, handoff);
}
