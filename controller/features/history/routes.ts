import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { HistoryEvent } from '../../contract/ledger.ts';
import { historyRoutes } from '../../contract/routes/history.ts';
import { exportFormats } from '../../ledger/history/export.ts';
import { historyPage, wholeHistory } from '../../ledger/history/read.ts';
import { whyOf } from '../../ledger/history/why.ts';
import { reportOn } from '../../ledger/report/report.ts';
import type { Backend } from '../feature.ts';
import { applicationOf, handle } from '../feature.ts';
import { activity } from './activity.ts';

export const handlers = [
  handle(historyRoutes.page, async (request, backend) => {
    const filter = request.query();
    const page = await historyPage(backend.store, applicationOf(request, backend).id, filter);
    return { ...page, events: redacted(backend, page.events) };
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
    const { format, ...filter } = request.query();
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

/** An event cannot be rewritten, so a value that was stored as a secret only later is hidden on its way out. */
function redacted({ vault }: Backend, events: HistoryEvent[]): HistoryEvent[] {
  return events.map((event) => ({ ...event, summary: vault.redact(event.summary) }));
}
