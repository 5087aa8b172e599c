import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { HistoryEvent } from '../../contract/ledger.ts';
import { historyRoutes } from '../../contract/routes/history.ts';
import { exportFormats } from '../../ledger/history/export.ts';
import { type HistoryFilter, historyPage, subjectOfEvent, wholeHistory } from '../../ledger/history/read.ts';
import { whyOf } from '../../ledger/history/why.ts';
import { reportOn } from '../../ledger/report/report.ts';
import type { Backend } from '../feature.ts';
import { applicationOf, handle } from '../feature.ts';
import { activity, activityItem, callOf, callText } from './activity.ts';

export const handlers = [
  handle(historyRoutes.page, async (request, backend) => {
    const filter = { ...request.query(), textOf: textOfCalls(backend) };
    const page = await historyPage(backend.store, applicationOf(request, backend).id, filter);
    const calls = page.events.flatMap(({ id }) => {
      const subject = subjectOfEvent(backend.store, id);
      const call = subject && callOf(backend, subject);
      return call ? [[id, activityItem(backend, call)] as const] : [];
    });
    return { ...page, events: redacted(backend, page.events), calls: Object.fromEntries(calls) };
  }),
  handle(historyRoutes.why, (request, backend) => {
    const why = whyOf(backend.store, applicationOf(request, backend).id, request.params.eventId);
    return { ...why, events: redacted(backend, why.events) };
  }),
  handle(historyRoutes.report, (request, backend) =>
    reportOn(backend.store, { agent: applicationOf(request, backend).id, session: '' }, request.signal),
  ),
  handle(historyRoutes.export, async (request, backend) => {
    const { ctx, signal } = request;
    const { format, ...given } = request.query();
    const filter = { ...given, textOf: textOfCalls(backend) };
    const { type, heading, line } = exportFormats[format];
    const batches = wholeHistory(backend.store, applicationOf(request, backend).id, filter, signal);
    async function* text() {
      yield heading;
      for await (const events of batches) yield redacted(backend, events).map(line).join('');
    }
    ctx.respond = false;
    // A failure breaks the connection, so that part of a history never passes for all of it.
    await pipeline(Readable.from(text(), { highWaterMark: 1 }), ctx.res.writeHead(200, { 'Content-Type': type })).catch(
      (error) => signal.aborted || backend.log('A history could not be exported', error),
    );
  }),
  handle(historyRoutes.activity, (request, backend) =>
    activity(backend, applicationOf(request, backend).id, request.query(), request.signal),
  ),
];

function textOfCalls(backend: Backend): HistoryFilter['textOf'] {
  return (event) => {
    const call = callOf(backend, event);
    return call ? callText(backend, call) : '';
  };
}

/** An event cannot be rewritten, so a value that was stored as a secret only later is hidden on its way out. */
function redacted({ vault }: Backend, events: HistoryEvent[]): HistoryEvent[] {
  return events.map((event) => ({ ...event, summary: vault.redact(event.summary) }));
}
