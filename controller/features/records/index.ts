import type { Feature } from '../feature.ts';
import { retireRecordCommand, saveRecordCommand, searchRecords } from './commands.ts';
import { handlers } from './routes.ts';

/** What Pi writes down for later. */
export const recordsFeature = {
  commands: [saveRecordCommand, searchRecords, retireRecordCommand],
  handlers,
} satisfies Feature;
