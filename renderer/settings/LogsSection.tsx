import type { ReactNode } from 'react';
import { settingsRoutes } from '../../controller/contract/routes/settings.ts';
import { useRead } from '../api/useRead.ts';
import { CopyButton } from '../components/CopyButton.tsx';
import { Output } from '../components/Output.tsx';
import { Page } from '../components/Page.tsx';
import { Problem } from '../components/Problem.tsx';

export function LogsSection(): ReactNode {
  const { answer, problem, readAgain } = useRead(settingsRoutes.log);
  const text = answer?.lines.join('\n');
  const refresh = (
    <button type="button" className="button" onClick={readAgain}>
      Refresh
    </button>
  );
  return (
    <Page title="Logs" lead="Hallvi’s own starts, stops and faults, with secrets redacted." wide actions={refresh}>
      <Problem text={problem} />
      {answer && (
        <div className="stack">
          <Output text={text || 'The log is empty.'} tall />
          <div className="row">
            <p className="grow soft small clip">
              The end of <code>{answer.file}</code>
            </p>
            {text && <CopyButton label="Copy" text={text} />}
          </div>
        </div>
      )}
    </Page>
  );
}
