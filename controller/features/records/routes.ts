import { recordRoutes } from '../../contract/routes/records.ts';
import { activeRecords } from '../../store/records.ts';
import { recordItem } from '../applications/views.ts';
import { applicationOf, handle } from '../feature.ts';

export const handlers = [
  handle(recordRoutes.list, (request, backend) => ({
    records: activeRecords(backend.store, applicationOf(request, backend).id).map((record) => ({
      ...recordItem(record),
      body: record.body,
      checks: record.checks,
    })),
  })),
];
