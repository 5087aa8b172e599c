import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { checkRoutes } from '../../controller/contract/routes/checks.ts';
import { counted } from '../../controller/contract/text.ts';
import { useRead } from '../api/useRead.ts';
import { SettingRow } from '../application/SettingRow.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';
import type { ApplicationProps } from '../shell/WithApplication.tsx';
import { AlertsPanel } from './AlertsPanel.tsx';
import { EditChecks } from './EditChecks.tsx';

export function AlertsScreen({ application }: ApplicationProps): ReactNode {
  const { answer, problem } = useRead(checkRoutes.health, { applicationId: application.id, query: { span: '1h' } });
  const [editing, setEditing] = useState(false);
  const edit = (
    <button type="button" className="button" onClick={() => setEditing(true)}>
      Check settings
    </button>
  );
  const lead = (
    <>
      While Hallvi runs, it tells you of trouble on <Link href="/settings/desktop">the desktop</Link> and through{' '}
      <Link href="/settings/webhook">your webhook</Link>.
    </>
  );
  return (
    <Page title="Alerts" lead={lead} wide>
      <Problem text={problem} />
      {answer && (
        <ul className="list">
          <SettingRow label="Checks from this computer" control={edit}>
            Every {counted(answer.checkIntervalSeconds, 'second')}. Pi investigates an incident{' '}
            {answer.investigateIncidents ? 'by itself' : 'when you ask'}.
          </SettingRow>
        </ul>
      )}
      <AlertsPanel application={application} />
      {editing && answer && (
        <EditChecks application={application} settings={answer} onClose={() => setEditing(false)} />
      )}
    </Page>
  );
}
