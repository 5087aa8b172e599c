import type { ReactNode } from 'react';
import type { Topic } from '../../controller/contract/ledger.ts';
import { historyRoutes } from '../../controller/contract/routes/history.ts';
import { request } from '../api/call.ts';
import { saveFile } from '../api/save-file.ts';
import { Menu, MenuItem } from '../components/Menu.tsx';
import { Problem } from '../components/Problem.tsx';
import { useAction } from '../components/useAction.ts';

/** Saves every event that matches the filter, and not only the page on show. */
export function ExportMenu({
  applicationId,
  filter,
  name,
}: {
  applicationId: string;
  filter: { search: string; topic: Topic | undefined };
  name: string;
}): ReactNode {
  const { busy, problem, run } = useAction();

  async function save(format: 'jsonl' | 'csv'): Promise<void> {
    const response = await request(historyRoutes.export, { applicationId, query: { ...filter, format } });
    await saveFile(response, `${name}-history.${format}`);
  }
  const button = (
    <button type="button" className="button" aria-disabled={busy}>
      {busy ? 'Exporting…' : filter.search || filter.topic ? 'Export matches' : 'Export'}
    </button>
  );

  return (
    <>
      <Menu button={button} align="end">
        <MenuItem onSelect={() => run(() => save('jsonl'))}>JSON Lines</MenuItem>
        <MenuItem onSelect={() => run(() => save('csv'))}>CSV, for a spreadsheet</MenuItem>
      </Menu>
      <Problem text={problem} />
    </>
  );
}
